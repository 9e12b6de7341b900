import random

import pytest

from samestory.article import Article
from samestory.cleaning import collection
from samestory.cleaning.collection import Boilerplate, clean_collection

BODIES = [
    "A lorry shed its load of apples on the bypass on Monday, closing it for six hours.",
    "The choir won a national prize in Cardiff, beating eleven others from across the land.",
    "Councillors voted to close the swimming pool, which has lost money for nine years.",
    "A rare heron has nested by the reservoir, drawing birdwatchers from three counties.",
]
FOOTER = "Printed in the valley since 1902 by the Ashby family."


def outlet(title="", separator="\n", source="Vale"):
    return [
        Article(number, title or body[:30], text=body + separator + FOOTER, source=source)
        for number, body in enumerate(BODIES)
    ]


@pytest.mark.parametrize("separator", ["\n", "\n\n", " "])
def test_strips_a_repeated_footer(separator):
    assert [article.text for article in clean_collection(outlet(separator=separator))] == BODIES


def test_strips_a_footer_that_outweighs_a_brief():
    footer = " ".join([FOOTER] * 4)
    titles = [f"Surprise for whole county over {w}" for w in ("lorry", "choir", "pool", "heron")]
    articles = [Article(0, t, text=f"{b}\n{footer}") for t, b in zip(titles, BODIES, strict=True)]
    assert [article.text for article in clean_collection(articles)] == BODIES


def test_two_sightings_are_not_enough():
    assert list(clean_collection(outlet()[:2])) == outlet()[:2]


def test_replaces_a_constant_title_and_drops_a_constant_description():
    articles = outlet(title="Voice of the Valley")
    for article in articles:
        article.description = "Independent reporting, every morning"
    cleaned = list(clean_collection(articles))
    assert [article.title for article in cleaned] == BODIES
    assert not any(article.description for article in cleaned)


def test_identical_articles_keep_everything():
    articles = [Article(n, "Odd day out", text="\n".join(BODIES)) for n in range(200)]
    assert list(clean_collection(articles)) == articles


@pytest.mark.parametrize(
    "title", ["Lorry sheds apples", "You will never guess what happened on Monday"]
)
def test_reprints_under_their_own_first_lines_keep_body_and_headline(title):
    articles = [
        Article(n, title, text="\n".join([f"Readers in district {n} may be late.", *BODIES]))
        for n in range(5)
    ]
    assert list(clean_collection(articles)) == articles


def test_order_and_chunks_do_not_matter():
    articles = outlet(title="Voice of the Valley") + outlet(source="Hill")[:2]
    expected = list(clean_collection(articles))
    boilerplate = Boilerplate()
    for article in random.Random(0).sample(articles, len(articles)):
        boilerplate.observe([article])
        boilerplate.strip(article)
    assert [boilerplate.strip(article) for article in articles] == expected


def test_spooling_to_disk_changes_nothing(monkeypatch):
    articles = [*outlet(), Article("empty")]
    expected = list(clean_collection(articles))
    monkeypatch.setattr(collection, "_CHARACTERS_IN_MEMORY", 200)
    assert list(clean_collection(articles)) == expected
    assert articles[:4] == outlet()


def test_no_articles():
    assert list(clean_collection([])) == []


HEADLINES = [
    "Lorry sheds its apples on the bypass",
    "Choir wins a national prize in Cardiff",
    "Councillors vote to close the pool",
    "Rare heron nests by the reservoir",
    "Bridge reopens after a year of repairs",
]


@pytest.mark.parametrize("frame", ["{} | Valley Life", "{} | Ida Holm | Views", "[Video] {}"])
def test_strips_the_labels_that_an_outlet_puts_on_its_headlines(frame):
    articles = [Article(title=frame.format(title), source="Vale") for title in HEADLINES]
    assert [article.title for article in clean_collection(articles)] == HEADLINES
    assert list(clean_collection(articles[:4])) == articles[:4]


@pytest.mark.parametrize(
    "frame", ["{:.3} United - Chelsea", "Cardiff: {}", "{} - Mayor", "《山谷》{}"]
)
def test_keeps_a_repeated_name_that_is_part_of_the_news(frame):
    articles = [Article(title=frame.format(title), source="Vale") for title in HEADLINES]
    assert list(clean_collection(articles)) == articles


@pytest.mark.parametrize(("text", "stays"), [("So the mayor said.", True), ("So it was.", False)])
def test_a_name_after_a_dash_stays_if_the_body_has_it(text, stays):
    articles = [Article(title=f"{title} - Mayor", text=text, source="Vale") for title in HEADLINES]
    assert {article.title.endswith("Mayor") for article in clean_collection(articles)} == {stays}
