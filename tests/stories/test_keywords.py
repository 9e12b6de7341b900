from samestory.article import Article
from samestory.models.protocol import KeyTerm, TermKind
from samestory.stories.keywords import Read, gloss_of, profile_of, with_names_spelt_out


def gloss(title, lang, senses, text=""):
    """`senses` stands in for the lexicon: each word's English, the weightiest first."""
    terms = [
        KeyTerm(number, word, english, TermKind.WORD, 1 / (number + 1), word in title)
        for number, (word, english) in enumerate(senses.items())
    ]
    members = with_names_spelt_out([Read(Article(1, title, text=text, lang=lang), terms)])
    return gloss_of(members[0], members, profile_of(members))


def test_a_gloss_follows_the_headline_and_then_the_story():
    senses = {"gempa": "earthquake", "tsunami": "tsunami", "panik": "panic", "akibat": None}
    assert (
        gloss("warga panik akibat gempa", "id", senses, "tsunami") == "panic, earthquake; tsunami"
    )


def test_a_name_is_spelt_out_and_not_translated():
    senses = {"Суд": "court", "отпустил": "release", "Мороза": "frost", "Твери": None}
    found = gloss("Суд отпустил Мороза домой в Твери", "ru", senses)
    assert found == "court, release, Moroza, Tveri"


def test_capitals_that_mark_no_name_change_nothing():
    assert gloss("Heute ist die Brücke zu", "de", {"Brücke": "bridge"}) == "bridge"
    assert gloss("Warga Panik Akibat Gempa", "id", {"Gempa": "earthquake"}) == "earthquake"


def test_numbers_alone_are_no_gloss():
    assert gloss("96 إصابة", "ar", {"96": "96", "إصابة": None}) is None
