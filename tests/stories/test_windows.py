import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samestory
from samestory.stories import index, spill, windows

EXAMPLES = Path(__file__).parents[2] / "examples/articles.jsonl"


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.one_of(st.just(np.nan), st.floats(0, 60)), min_size=1, max_size=80))
def test_each_row_is_a_query_once_and_meets_its_days(days):
    days = np.array(days)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "_QUERIES", 6)
        found = list(windows.windows(days))
    assert sorted(row for window in found for row in window.queries) == list(range(len(days)))
    for items, queries in found:
        for query in queries:
            near = (np.abs(days - days[query]) <= 3.9) | np.isnan(days)
            assert set(np.flatnonzero(near)) <= set(items)


def test_a_window_does_not_grow_with_the_months():
    largest = [
        max(len(window.items) for window in windows.windows(np.linspace(0, days, 5000 * days)))
        for days in (30, 120)
    ]
    assert largest[1] <= 1.01 * largest[0]


def test_the_index_finds_the_nearest_codes():
    vectors = np.random.default_rng(0).integers(-99, 99, (700, 512)).astype(np.int8)
    codes = index.signs(vectors)
    exact = ((vectors[:600, None] > 0) != (vectors[None] > 0)).sum(2)
    distances, found = index.search(codes, codes[:600], 5)
    assert (distances == np.sort(exact)[:, :5]).all()
    assert (np.take_along_axis(exact, found, 1) == distances).all()
    assert index.search(codes[:2], codes[:1], 3)[1].tolist() == [[0, 1, -1]]


def results(rows):
    return sorted(samestory.cluster(rows).rows(), key=lambda row: row["id"])


@pytest.fixture
def news():
    """The examples, and a reprint of each long one a year later."""
    rows = list(map(json.loads, EXAMPLES.read_text(encoding="utf-8").splitlines()))
    long = [row for row in rows if row.get("published") and len(row.get("text") or "") > 300]
    late = [
        r | {"id": f"late-{r['id']}", "published": "2030-01-01", "source": "Echo"} for r in long
    ]
    return [*rows, *late, {"id": "empty"}]


def keep_on_disk(monkeypatch):
    for name, value in (("_IN_MEMORY", 8), ("SHARD_SIZE", 7), ("_RECORDS_AT_ONCE", 5)):
        monkeypatch.setattr(spill, name, value)


def test_encodings_on_disk_change_nothing(news, monkeypatch):
    expected = results(news)
    keep_on_disk(monkeypatch)
    assert results(news) == expected


def test_windows_join_late_reprints_and_ignore_row_order(news, monkeypatch):
    keep_on_disk(monkeypatch)
    monkeypatch.setattr(windows, "_QUERIES", 8)
    found = results(news)
    late = [row for row in found if row["id"].startswith("late-")]
    assert len(late) > 5
    assert all(row["copy_of"] and not row["copy_of"].startswith("late-") for row in late)
    assert results(random.Random(0).sample(news, len(news))) == found
