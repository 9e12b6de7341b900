"""Periods, outlets, tables and the reader's language."""

import random
from collections import Counter, defaultdict
from datetime import datetime, time, timedelta

import numpy as np
import pytest

import samestory
from samestory import InputError
from samestory.store.browse.filters import ranked

FERRY = "Ferry to Skarvoy resumes after rudder repair"
REPORTS = [
    (FERRY, "Reuters", "2025-11-08T09:00Z"),
    (f"{FERRY}, says harbour master", "feeds.reuters.com", "2025-11-08T10:00Z"),
    ("Skarvoy ferry resumes after its rudder is repaired", "The Guardian", "2025-11-01T09:00Z"),
    ("Rudder repaired, ferry to Skarvoy resumes", "BBC News", "2025-11-01"),
    *[
        ("Chile's central bank cuts rates", f"{lang}.euronews.com", "2025-11-03")
        for lang in "abcde"
    ],
]


@pytest.fixture
def rows():
    fields = ("title", "source", "published")
    return [dict(zip(fields, report, strict=True), id=n) for n, report in enumerate(REPORTS)]


@pytest.fixture
def week(store, rows):
    store.add(rows)
    if (later := store.member(0).story) != (earlier := store.member(2).story):
        store.merge(earlier, later)
    return store


def on(day):
    return {"since": (start := datetime(2025, 11, day)), "until": datetime.combine(start, time.max)}


def test_a_period_counts_only_its_own_articles(week):
    assert week.stories(**on(5)).total == 0
    assert week.stories(source="Reuters", **on(1)).total == 0
    assert week.stories(source=["Reuters", "guardian"]).total == 1
    assert week.stories(source=["Reuters", "guardian"], **on(8)).total == 0
    [story] = week.stories(**on(1))
    assert (story.size, [*story.sources], story.last.day) == (2, ["BBC News", "The Guardian"], 1)
    assert story.lead.published.day == 1
    assert [row["story_size"] for row in week.rows(**on(1))] == [2, 2]
    assert week.coverage(**on(1)).names == ["BBC News", "The Guardian"]
    assert week.stories(since=datetime(2025, 11, 3, 18), until=datetime(2025, 11, 4)).total == 1
    with pytest.raises(InputError, match=r"ends .* before it begins"):
        week.stories(since=datetime(2025, 11, 2), until=datetime(2025, 11, 1))


def test_an_outlet_has_one_identity(week):
    for typed in ("guardian", "BBC", "reuters.com", "REUTERS"):
        assert [story.size for story in week.stories(source=typed)] == [4]
    assert [story.size for story in week.stories()] == [5, 4]
    assert [len(story.sources) for story in week.stories(order="outlets")] == [3, 1]


def test_independent_reports_are_those_of_cluster(store, rows):
    store.add(rows)
    counted = sorted((len(story), story.independent_reports) for story in samestory.cluster(rows))
    assert sorted((story.size, story.independent_reports) for story in store.stories()) == counted
    assert counted[-1] == (5, 1)


def test_a_table_of_outlets_filters_and_compares(week, tmp_path):
    table = tmp_path / "outlets.csv"
    table.write_text(
        "outlet,aliases,country\nBBC,BBC News,UK\nGuardian,,UK\nEuronews,euronews.com,FR\n"
    )
    with pytest.raises(InputError, match="no group"):
        week.stories(group="UK")
    week.set_outlets(table)
    assert [story.size for story in week.stories(group="country=uk")] == [4]
    assert not week.stories(group="UK", source="Reuters")
    found = week.coverage("country")
    assert (found.names, found.stories) == (["FR", "UK"], [1, 1])
    assert [story.size for story in week.missed_stories("country", "UK")] == [5]
    by_story = week.coverage_rows(names=["bbc", "Reuters", "Euronews"])
    assert [[*row.values()][2:] for row in by_story] == [[5, 0, 0, 5], [4, 1, 2, 0]]
    assert {row.get("outlet_country") for row in week.rows()} == {"UK", "FR", None}


def test_tables_follow_the_list(filled):
    for order in ("size", "outlets", "recent", "growth"):
        listed = [story.id for story in filled.stories(order=order, limit=3)]
        assert [row["story"] for row in filled.rows(per="story", order=order, limit=3)] == listed
        assert [*dict.fromkeys(row["story"] for row in filled.rows(order=order, limit=3))] == listed
    for per in ("story", "storyline", "day"):
        assert sum(row["articles"] for row in filled.rows(per=per)) == filled.totals().articles


def test_filters_agree_with_the_rows(filled):
    rng, rows = random.Random(0), [row for row in filled.rows() if row["story"]]
    for _ in range(60):
        since = datetime.fromisoformat("2025-05-12T00:00Z") + timedelta(hours=rng.randrange(96))
        until = since + timedelta(hours=rng.randrange(60))
        languages = rng.sample(["en", "en", "de", "es", "ru"], rng.randrange(3))
        inside = defaultdict(Counter)
        for row in rows:
            if since <= datetime.fromisoformat(row["published"]) <= until:
                inside[row["story"]][row["lang"]] += 1
        found = filled.stories(since=since, until=until, lang=languages, limit=99)
        expected = {story: own for story, own in inside.items() if own.keys() >= {*languages}}
        assert {story.id: story.languages for story in found} == expected


def test_the_first_of_a_ranking_are_those_of_a_full_sort():
    rng = np.random.default_rng(0)
    for most in range(40):
        stories, ranking = rng.random(50) < 0.7, [*rng.integers(0, 3, (2, 50))]
        assert ranked(stories, ranking, most).tolist() == ranked(stories, ranking)[:most].tolist()


def test_headlines_follow_the_reader(filled, store):
    for story in filled.stories(reader="de", limit=99):
        shown = story.shown or story.lead
        assert (shown.lang == "de") == ("de" in story.languages)
    title = "Vulkanausbruch auf Island zwingt Tausende zur Flucht"
    store.add([{"id": "own", "title": title, "title_fr": "Éruption en Islande"}])
    id_ = store.member("own").story
    assert store.story(id_, reader="fr").headline == "Éruption en Islande"
    assert store.story(id_, reader="en").note.startswith("Gloss: ")
    assert (store.story(id_).note, store.story(id_, reader="de").note) == (None, None)
