import shutil

import pytest

import samestory
from samestory.article import Article
from samestory.stories.headlines import headlines_for

RUSSIAN = Article("ru", "В турецком Измире при землетрясении погибли три человека", lang="ru")
GERMAN = Article("de", "Die Brücke ist seit gestern geschlossen.", lang="de")
ENGLISH = Article("en", "Earthquake in the Turkish city of Izmir kills three people", lang="en")
TEASER = Article("teaser", "What we know so far", "An earthquake struck Izmir.", lang="en")


def headline(members, reader):
    [found] = headlines_for([members], samestory.load_model(), reader)
    return found


def test_the_member_that_states_the_news_in_the_readers_language_is_chosen():
    found = headline([RUSSIAN, TEASER, ENGLISH], "en-GB")
    assert (found.text, found.lang, found.note) == (ENGLISH.title, "en", None)
    assert "Izmir" in found.keywords
    assert headline([RUSSIAN, TEASER, ENGLISH], None).text == RUSSIAN.title


def test_one_member_in_the_readers_language_is_found_among_many():
    crowd = [Article(n, f"{RUSSIAN.title} {n}", lang="ru") for n in range(200)]
    assert headline([*crowd, ENGLISH], "English").article is ENGLISH


@pytest.mark.parametrize(("cell", "lang"), [("Erdbeben in Izmir", "de"), (float("nan"), "ru")])
def test_a_title_that_the_user_supplied_is_used(cell, lang):
    found = headline([Article(1, RUSSIAN.title, lang="ru", extra={"Title_DE": cell})], "de")
    assert (found.lang, found.text) == (lang, cell if lang == "de" else RUSSIAN.title)


def test_an_english_headline_needs_no_gloss():
    assert headline([ENGLISH], "de").note is None


def test_an_unknown_language_is_refused():
    with pytest.raises(samestory.InputError, match="not a language"):
        headline([ENGLISH], "Elvish")


def test_an_installed_translator_is_used(tiny_translator, monkeypatch):
    monkeypatch.setenv("SAMESTORY_TRANSLATOR", str(tiny_translator.parent / "{lang}-en"))
    found = headline([GERMAN], "en")
    assert (found.text, found.note) == (
        GERMAN.title,
        "Machine translation: The bridge closed yesterday.",
    )
    assert headline([RUSSIAN], "en").translation is None


def test_opus_mt_is_used_only_if_it_was_downloaded_before(tiny_translator, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert headline([GERMAN], "en").translation is None and list(tmp_path.iterdir()) == []
    cached = tmp_path / "models--Helsinki-NLP--opus-mt-de-en"
    shutil.copytree(tiny_translator, cached / "snapshots" / "abc")
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("abc")
    assert headline([GERMAN], "en").translation == "The bridge closed yesterday."


@pytest.mark.parametrize(
    ("title", "lang", "name"),
    [
        ("Angela Merkel opens a bridge in Skarvik", "en", "Angela Merkel"),
        ("盧秀燕今天宣布參選", "zh", "盧秀燕"),
    ],
)
def test_a_name_is_one_keyword(title, lang, name):
    assert name in headline([Article(1, title, lang=lang)], None).keywords


def test_keywords_that_a_member_has_in_the_readers_language_come_first(example_rows):
    for story in samestory.cluster(example_rows)[:6]:
        english = " ".join(
            f"{a.title} {a.text or a.description}" for a in story.articles if a.lang == "en"
        )
        keywords = headline([p.article for p in story.lead_first], "en").keywords
        is_written = [word.split()[0] in english for word in keywords[:4]]
        assert all(is_written), keywords


def test_a_gloss_has_numbers_in_western_digits():
    assert "1500" in headline([Article(1, "قیمت بنزین ۱۵۰۰ تومان شد", lang="fa")], "en").gloss
