"""Who was first, and what was read."""

from datetime import UTC, datetime

import pytest
from browsing import visit
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from samestory.article import Article
from samestory.web.spread import Spread

TITLES = (
    "Earthquake near Oaxaca kills twelve people and injures 300",
    "Zwölf Tote und 300 Verletzte bei einem Erdbeben nahe Oaxaca",
    "Un terremoto cerca de Oaxaca deja doce muertos y 300 heridos",
)


@pytest.mark.parametrize(
    ("times", "order", "heading", "labels"),
    [
        (("T06:00", "T09:00", "T11:00"), "certain", "", ["first", "+3 hr", "+5 hr"]),
        (("T06:00", "T06:00", "T11:00"), "tie", ": a tie", ["tie", "tie", "+5 hr"]),
        (
            ("T06:00", "T09:00", ""),
            "unknown",
            ": order unknown",
            ["order unknown", "later", "order unknown"],
        ),
    ],
)
def test_a_bare_date_is_never_first(page, serve, times, order, heading, labels):
    client = serve(
        {"id": n, "title": title, "source": f"Outlet {n}", "published": f"2025-03-02{time}"}
        for n, (title, time) in enumerate(zip(TITLES, times, strict=True))
    )
    visit(page, client, "stories/1")
    expect(page.locator(".first h2")).to_have_text(f"First reported{heading}")
    expect(page.locator(".first bdi").first).not_to_have_text("Outlet 2")
    expect(page.locator(".spread .wait")).to_have_text(labels)
    found = client.get("/api/stories/1").json()
    published = [member["article"]["published"] for member in found["members"]]
    assert found["first_order"] == order
    assert published[2] == "2025-03-02" + (times[2] and f"{times[2]}:00Z")


@settings(derandomize=True)
@given(
    st.lists(
        st.tuples(st.integers(1, 28), st.sampled_from([0, 0, 1, 13, 23]), st.sampled_from("ab")),
        min_size=1,
    )
)
def test_the_chart_shows_each_article_once_and_within_its_axis(reports):
    reports.sort(key=lambda report: (report[0], report[1] or 24))
    articles = [
        Article(lang=lang, published=datetime(2025, 2, day, hour, tzinfo=UTC))
        for day, hour, lang in reports
    ]
    if spread := Spread.of(articles):
        bands = [band for strip in spread.strips for band in strip.days]
        assert sum(spread.counts) + sum(band[3] for band in bands) == len(articles)
        assert all(0 <= slot < slot + slots <= spread.axis.slots for _, slot, slots, _ in bands)
        assert spread.strips[0].first


def test_a_story_is_headed_in_the_readers_language(shared_server):
    story = shared_server.store.member("a01").story
    text = shared_server.get(f"/stories/{story}", headers={"Accept-Language": "de"}).text
    assert 'lang="de"' in text.partition("<h1")[2].partition(">")[0]


def test_an_article_shows_what_cleaning_left_out(serve):
    promo = "Sign up for our newsletter to get the latest news in your inbox."
    body = "The Skarvoy ferry sailed again on Tuesday, nine days after its rudder jammed."
    client = serve(
        [
            {"id": 1, "title": "Ferry to Skarvoy resumes", "text": f"{body}\n\n{promo}"},
            {
                "id": 2,
                "title": TITLES[0],
                "text": "Rescuers searched the rubble through the night.",
            },
        ]
    )
    counted, _, as_read = client.get("/article?id=1").text.partition("As it was read")
    assert (promo in counted, promo in as_read) == (False, True)
    assert "As it was read" not in client.get("/article?id=2").text


@pytest.mark.parametrize(("reader", "is_glossed"), [("en", True), ("ru", False)])
def test_evidence_that_the_reader_cannot_read_is_glossed(serve, reader, is_glossed):
    titles = (
        "Землетрясение в Оахаке: погибли 12 человек, 300 ранены",
        "В Оахаке произошло землетрясение, 12 человек погибли и 300 ранены",
    )
    client = serve({"id": n, "title": title} for n, title in enumerate(titles))
    for path in ("/stories/1", "/compare?a=0&b=1"):
        html = client.get(path, headers={"Accept-Language": reader}).text
        assert ('title="Gloss">(earthquake)' in html) == is_glossed
