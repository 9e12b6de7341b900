import pytest

from samestory.article import Article
from samestory.cleaning.language import detect_language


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
