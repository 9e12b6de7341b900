import json
import random
from datetime import UTC, date, datetime

import polars as pl
import pyarrow.parquet as pq
import pytest

import samestory
from samestory.article import Article
from samestory.stories import tables
from samestory.stories.members import Placement, Story

QUAKE = [
    ("Earthquake near Izmir kills three people and injures 120", "Reuters", "2025-05-12 06:00"),
    (
        "Three killed and 120 injured in earthquake near Izmir",
        "feeds.reuters.com",
        "2025-05-13 09:00",
    ),
    ("Izmir earthquake kills three and injures 120 people", "Daily Print", "2025-05-12"),
    ("Izmir: 120 injured and three dead after earthquake", "Beta", None),
    ("Omaha nurses end 17-day strike with 14% raise", "Beta", "2025-05-15"),
]
ROWS = [dict(zip(("title", "source", "published"), row, strict=True)) for row in QUAKE]


@pytest.fixture(scope="module")
def stories():
    return samestory.cluster([*ROWS, {"id": "empty"}])


def test_an_articles_row(stories):
    rows = list(stories.rows())
    assert [row["lang"] for row in rows] == [*["en"] * 5, None]
    assert [row["story_headline"] for row in rows] == [
        *[stories[0].headline] * 4,
        QUAKE[4][0],
        None,
    ]
    assert rows[0]["storyline"] not in (None, rows[4]["storyline"]) and rows[5]["storyline"] is None
    assert [row["published"] for row in rows[1:3]] == ["2025-05-13T09:00:00+00:00", "2025-05-12"]


def test_a_storys_row_counts_an_outlet_once_and_invents_no_time(stories):
    quake, strike = stories.rows("story")
    assert (quake["articles"], quake["outlets"], quake["independent_reports"]) == (4, 3, 3)
    assert (quake["first"], quake["last"]) == (
        date(2025, 5, 12),
        datetime(2025, 5, 13, 9, tzinfo=UTC),
    )
    assert {"izmir", "earthquake"} <= set(quake["keywords"].lower().split(", "))
    assert strike["first"] == strike["last"] == date(2025, 5, 15)


def test_days_add_up_to_the_story(stories):
    days = [(row["story"], row["day"], row["articles"]) for row in stories.rows("day")]
    assert days[:3] == [(1, date(2025, 5, 12), 2), (1, date(2025, 5, 13), 1), (1, None, 1)]


def test_a_storylines_row_joins_its_stories():
    def story(number, storyline, *titles):
        members = [
            Article(title, title, lang="en", source=f"{n}") for n, title in enumerate(titles)
        ]
        return Story(number, [Placement(a, number, storyline=storyline) for a in members])

    found = [
        story(7, 3, "Inquiry opens into the Skarvik ferry grounding"),
        story(2, 3, "Ferry runs aground off Skarvik", "Skarvik ferry is aground"),
        story(5, 1, "Chess final ends in a draw"),
    ]
    ferry, chess = tables.table_rows(found, "storyline", samestory.load_model())
    assert [ferry[n] for n in ("storyline", "stories", "articles", "outlets")] == [3, 2, 3, 2]
    assert ferry["headline"] == "Ferry runs aground off Skarvik"
    assert "inquiry" in ferry["keywords"].lower() and chess["stories"] == 1


def test_stories_are_read_a_few_at_a_time(stories, monkeypatch):
    monkeypatch.setattr(tables, "_ARTICLES_AT_ONCE", 4)
    remaining = iter([stories[0]] * 100)
    next(tables.table_rows(remaining, "story", samestory.load_model()))
    assert len(list(remaining)) > 95


@pytest.mark.parametrize("per", ["story", "storyline", "day"])
def test_tables_do_not_depend_on_row_order(example_rows, per):
    shuffled = random.Random(1).sample(example_rows, len(example_rows))
    one, other = (list(samestory.cluster(r).rows(per, "en")) for r in (example_rows, shuffled))
    assert one == other and sum(row["articles"] for row in one) == len(example_rows)


def test_frames_have_real_types(stories):
    assert str(stories.to_frame("story")["first"].dtype).startswith("datetime64")
    assert samestory.cluster(pl.DataFrame(ROWS)).to_frame("day").schema["day"] == pl.Date
    assert "keywords" in samestory.cluster([]).to_frame("storyline")
    with pytest.raises(samestory.InputError, match="not per 'week'"):
        stories.rows("week")


def test_the_command_writes_stories_with_a_table_of_outlets(tmp_path, run_command):
    (news := tmp_path / "news.json").write_text(json.dumps(ROWS))
    (outlets := tmp_path / "outlets.csv").write_text(
        "outlet,aliases,country\nBeta,Daily Print,NO\n"
    )
    output = tmp_path / "stories.parquet"
    run_command("cluster", news, "--outlets", outlets, "--per", "story", "-o", output)
    table = pq.read_table(output)
    assert table["outlet_names"].to_pylist() == ["Beta; Reuters", "Beta"]
    made_by = json.loads(table.schema.metadata[b"samestory"])
    assert made_by.items() >= {"model": "fast", "strictness": 0.5, "per": "story"}.items()
    row = list(samestory.cluster(ROWS, outlets=outlets).rows())[2]
    assert (row["source"], row["outlet"], row["outlet_country"]) == ("Daily Print", "Beta", "NO")


def test_the_command_spares_a_file_in_its_input_folder(tmp_path, run_command):
    (news := tmp_path / "news.json").write_text(json.dumps(ROWS))
    assert run_command("cluster", tmp_path, "-o", news).returncode == 1
    assert json.loads(news.read_text()) == ROWS


def test_a_tiny_story_does_not_name_a_large_storyline():
    quake = [Placement(Article(n, QUAKE[0][0], lang="en"), 1, storyline=1) for n in range(20)]
    stray = [Placement(Article(20, "Zanzibar mourns Okonkwo", lang="en"), 2, storyline=1)]
    [row] = tables.table_rows(
        [Story(1, quake), Story(2, stray)], "storyline", samestory.load_model()
    )
    assert "Izmir" in row["keywords"] and "Zanzibar" not in row["keywords"]
