from datetime import UTC, datetime
from itertools import product

import pytest

from samestory import InputError
from samestory.store.browse.filters import Filter
from samestory.store.browse.samples import samples
from samestory.stories.headlines import headline_of

QUAKES = {"izmir-earthquake", "oaxaca-earthquake"}


def names(stories):
    return [getattr(story, "story", story).lead.extra["story"] for story in stories]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Erdbeben", QUAKES),
        ("地震", QUAKES),
        ("землетрясение", QUAKES),
        ("karabulak", {"izmir-earthquake"}),
        ("cocoa fire", {"rotterdam-warehouse-fire"}),
        ("ajedrez", {"tbilisi-chess"}),
        ("成都", {"chengdu-blood-drones"}),
        ("tennis", set()),
        ("cocoa chess", set()),
        ("?!", set()),
    ],
)
def test_words_find_stories_in_all_languages(filled, query, expected):
    assert set(names(filled.search(query, loose=False))) == expected


def test_an_article_finds_its_story_and_no_unrelated_one(store, examples):
    query = examples.pop("a05")
    assert store.search(query) == []
    store.add(examples.values())
    hits = store.search(query)
    assert (names(hits)[0], hits[0].match) == ("izmir-earthquake", "same")
    assert set(names(hits)) <= QUAKES
    assert store.search("The choir won a national prize in Cardiff, beating eleven others.") == []
    with pytest.raises(InputError, match="nothing to search for"):
        store.search("We use cookies to improve your experience. By continuing you accept them.")


def test_search_takes_filters(filled):
    assert names(filled.search("Erdbeben", lang="es", loose=False)) == ["oaxaca-earthquake"]
    assert names(filled.search("Erdbeben", until=datetime(2025, 5, 13))) == ["izmir-earthquake"]
    assert len(filled.search("Erdbeben", limit=1)) == 1


def test_filters(filled):
    assert set(names(filled.stories(source="ledgerline"))) == {
        "kisaragi-earnings",
        "veltrano-earnings",
    }
    assert names(filled.stories(lang=["Turkish", "de"])) == ["izmir-earthquake"]
    assert names(filled.stories(since=datetime(2025, 5, 15, 12, tzinfo=UTC))) == ["tbilisi-chess"]
    assert filled.stories(until=datetime(2025, 5, 12, 23)).total == 2
    assert {story.size for story in filled.stories(min_size=3, max_size=4)} == {3, 4}
    assert filled.stories(source="' OR 1 --").total == 0


def test_orders_and_paging(filled):
    everything = filled.stories(limit=100)
    assert [story.size for story in everything] == sorted(s.size for s in everything)[::-1]
    paged = [story.id for at in range(0, 20, 5) for story in filled.stories(limit=5, offset=at)]
    assert paged == [story.id for story in everything]
    assert names(filled.stories(order="recent"))[0] == "tbilisi-chess"
    assert "izmir-earthquake" not in names(filled.stories(order="growth", limit=8))


@pytest.mark.parametrize("order", ["size", "growth", "recent"])
def test_a_filtered_page_is_a_slice_of_the_whole_list(filled, order):
    everything = filled.stories(order=order, limit=100)
    for lang, least, offset in product((["en"], ["de"], ["es", "en"], ["xx"]), (1, 4), range(4)):
        wanted = [s for s in everything if s.languages.keys() >= {*lang} and s.size >= least]
        page = filled.stories(order=order, lang=lang, min_size=least, limit=2, offset=offset)
        assert (page.items, page.total) == (wanted[offset : offset + 2], len(wanted))


def test_a_story_knows_its_history(filled):
    story = filled.story(filled.member("a32").story)
    assert [member.article.id for member in story.members] == ["a31", "a32", "a34", "a36"]
    assert story.first_report.article.source == "Northsea Wire"
    assert (story.languages, story.independent_reports) == ({"en": 2, "nl": 1, "pl": 1}, 3)
    assert (story.timeline[0], story.timeline[-1], sum(story.timeline), story.recent) == (
        1,
        1,
        4,
        4,
    )
    assert all(0.5 < member.link <= 1 for member in story.members)
    other = filled.detach("a32").other
    assert [hit.story.id for hit in filled.story(other).related][:1] == [story.id]


def test_coverage(filled):
    found = filled.coverage("lang", names=["de", "ru"])
    assert (found.stories, found.shared[0][1]) == ([3, 3], 2)
    assert (found.earlier, found.overlap(0, 1)) == ([[0, 1], [1, 0]], 0.5)
    assert set(names(filled.shared_stories("lang", "de", "ru"))) == {
        "izmir-earthquake",
        "gdansk-shipwreck",
    }
    missed = filled.missed_stories("lang", "de")
    assert missed[0].size == 4
    assert not any("de" in story.languages for story in missed)
    assert filled.coverage("lang", top=1).names == ["en"]
    assert filled.coverage("lang", names=["de", "ru"], since=datetime(2025, 5, 15)).stories == [
        0,
        1,
    ]
    filled.remove("a05")
    assert filled.coverage("lang", names=["de", "ru"]).shared[0][1] == 1
    with pytest.raises(InputError, match="Ledgerlin"):
        filled.missed_stories("source", "Ledgerlin")


def test_undated_articles_count_only_in_a_story_without_dates(store):
    title = "Storm closes the port of Bergen"
    store.add([{"id": "undated", "title": title}, {"title": "Chile's central bank cuts rates"}])
    assert store.totals().last.year > 2020
    dates = ["2020-03-01T08:00:00+00:00", "2020-03-01T13:00:00+00:00"]
    store.add({"id": date, "title": title, "published": date} for date in dates)
    story, undated = store.stories()
    for span in (story, store.totals()):
        assert [span.first.isoformat(), span.last.isoformat()] == dates
    assert (story.size, story.recent, story.timeline) == (3, 2, [1, *[0] * 22, 1])
    assert (undated.first.year > 2020, sum(undated.timeline)) == (True, 1)

    later = {"title": "Volcano erupts near Catania", "published": "2020-03-09T08:00:00Z"}
    store.add([later])
    assert [found.id for found in store.stories(order="growth")][-1] == story.id


def test_samples_spread_over_outlets_and_give_a_text_without_a_title_its_opening(store):
    title = "Ferry to Skarvoy resumes after rudder repair"
    rows = [{"id": n, "title": title, "source": "Isles Post"} for n in range(8)]
    store.add([*rows, {"id": "last", "text": title, "source": "Coast Radio"}])
    [story] = store.stories()
    with store.database.reading() as db:
        [(_, found)] = samples(db, [story], Filter())
    assert len(found) == 6
    assert {(a.source, headline_of(a)) for a in found[:2]} == {
        ("Isles Post", title),
        ("Coast Radio", title),
    }
