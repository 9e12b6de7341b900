import json
import random
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import pytest

from samestory import Store

EXAMPLES = Path(__file__).parents[2] / "examples/articles.jsonl"


@pytest.fixture
def examples():
    """The example articles by id, each with its true `story`."""
    rows = map(json.loads, EXAMPLES.read_text(encoding="utf-8").splitlines())
    return {row["id"]: row for row in rows}


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "news.db") as opened:
        yield opened


@pytest.fixture
def filled(store, examples):
    store.add(examples.values())
    return store


@pytest.fixture(scope="session")
def groups():
    def of(rows):
        found = defaultdict(set)
        for row in rows:
            found[row["story"]].add(row["id"])
        return sorted(map(sorted, found.values()))

    return of


@pytest.fixture(scope="session")
def check():
    """Asserts that all that a store keeps about its stories agrees with its articles."""

    def consistent(store):
        outlets = {source: outlet.name for source, outlet in store.outlets().items()}
        rows = [
            row | {"source": outlets.get(row["source"])} for row in store.rows() if row["story"]
        ]
        members = defaultdict(list)
        for row in rows:
            members[row["story"]].append(row)
        stories = store.stories(limit=10**6)
        assert {story.id for story in stories} == members.keys()
        assert (store.totals().articles, stories.total) == (len(rows), len(members))
        for story in stories:
            own = members[story.id]
            originals = [row["id"] for row in own if row["copy_of"] is None]
            reports = [row["source"] for row in own if row["copy_of"] is None]
            reports = len(set(filter(None, reports))) + reports.count(None)
            assert (story.size, story.independent_reports) == (len(own), reports)
            assert [row["id"] for row in own if row["lead"]] == [story.lead.id]
            assert {row["copy_of"] for row in own} <= {None, *originals}
            assert story.lead.id in originals
            assert 0 < sum(story.timeline) <= story.size
            assert story.languages == Counter(row["lang"] for row in own if row.get("lang"))
            assert story.sources == Counter(row["source"] for row in own if row["source"])
        for by in ("lang", "source"):
            tallies = {tally.name: tally.articles for tally in store.tallies(by, limit=10**6)}
            assert tallies == Counter(row[by] for row in rows if row.get(by))
        story_of = {row.get("ref", row["id"]): row["story"] for row in rows}
        for doubt in store.review(limit=10**6):
            assert story_of[doubt.a.ref] == doubt.story.id
            assert story_of[doubt.b.ref] == (doubt.other or doubt.story).id
            assert doubt.a.ref != doubt.b.ref
        with closing(sqlite3.connect(store.path)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            for count in ("total(size) FROM centres", "count(*) FROM encodings"):
                assert db.execute(f"SELECT {count}").fetchone()[0] == len(rows)

    return consistent


@pytest.fixture(scope="session")
def headlines():
    """Many invented headlines: each of them twice."""

    def make(count, start=0):
        def name(number):
            letters = random.Random(number).choices
            pairs = zip(letters("bdfgklmnprstvz", k=4), letters("aeiou", k=4), strict=True)
            return "".join(map("".join, pairs)).title()

        return [
            {"id": n, "title": " ".join(name(n // 2 * 5 + k) for k in range(5))}
            for n in range(start, start + count)
        ]

    return make
