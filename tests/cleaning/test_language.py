import pytest

from samestory.article import Article
from samestory.cleaning import detector
from samestory.cleaning.language import detect_in_collection, detect_language


@pytest.fixture(autouse=True, params=["CLD2", "py3langid"])
def each_detector(request, monkeypatch):
    if request.param == "py3langid":
        monkeypatch.setattr(detector, "pycld2", None)
    detector.known_languages.cache_clear()
    yield
    detector.known_languages.cache_clear()


@pytest.mark.parametrize(
    ("title", "language"),
    [
        ("Council closes the swimming pool after nine years", "en"),
        ("Stadtrat schließt das Schwimmbad nach neun Jahren", "de"),
        ("El ayuntamiento cierra la piscina tras nueve años", "es"),
        ("Городской совет закрыл бассейн спустя девять лет", "ru"),
        ("Belediye yüzme havuzunu dokuz yıl sonra kapattı", "tr"),
        ("市议会决定关闭游泳池", "zh"),
    ],
)
def test_detects_headlines_in_either_case(title, language):
    assert detect_language(Article(title=title)) == language
    assert detect_language(Article(title=title.upper())) == language


def test_the_hint_decides_only_what_the_text_leaves_open():
    german = "Der Stadtrat hat am Montag beschlossen, das Schwimmbad zu schließen."
    assert detect_language(Article(text=german, lang="en")) == "de"
    assert detect_language(Article(title="Hotel Europa", lang="pt-BR")) == "pt"
    assert detect_language(Article(title="2:1", lang="it")) == "it"
    assert detect_language(Article(title="2:1")) is None


def test_traditional_chinese_is_not_japanese():
    title = "市議會決定關閉游泳池"
    assert {detect_language(Article(title=title, lang=hint)) for hint in (None, "zh")} == {"zh"}
    assert detect_language(Article(title="市議会がプールの閉鎖を決めた")) == "ja"


@pytest.mark.parametrize("odd", ["\x00", "\x85", "\ud83d", "\ufffe", "\U0001ffff"])
def test_any_character_can_be_read(odd):
    assert detect_language(Article(text=f"The council closes{odd} the swimming pool")) == "en"


def test_names_give_an_english_collection_no_other_languages():
    names = ["Zachary Nowak weds Kaya", "Giulia Rossi, Marco Bellini", "Sanna Virtanen: Ikea"]
    foreign = "Stadtrat schließt das Schwimmbad nach neun Jahren, weil das Geld dafür fehlt"
    titles = ["Council closes the swimming pool after nine years"] * 2000 + [*names, foreign]
    articles = [Article(title=title) for title in titles]
    assert any(detect_language(article) != "en" for article in articles[-4:-1])
    assert detect_in_collection(articles)[-4:] == ["en", "en", "en", "de"]


def test_russian_about_its_neighbours_is_russian():
    text = (
        "Президент Азербайджана принял министра Узбекистана. В Омске открыли казахскую школу. "
        "Об этом сообщили в пресс-службе, подробности пока неизвестны."
    )
    assert detect_language(Article(text=text)) == "ru"
