from collections import defaultdict

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.distributed.bundles import Links, bundle_rows
from samestory.distributed.partitions import lay_out, partitions_of
from samestory.stories.linkage import components

VECTORS = np.random.default_rng(0).integers(-100, 100, (2000, 64)).astype(np.int8)


def homes(periods, vectors, days):
    found = defaultdict(set)
    for key, rows in partitions_of(periods, vectors, np.array(days, float)):
        for row in rows.tolist():
            found[row].add(key)
    return [found[row] for row in range(len(vectors))]


def test_undated_articles_are_spread_over_partitions_of_about_the_size():
    days = np.full(2000, np.nan)
    periods = lay_out(VECTORS[::4], days[::4], 2000, 400)
    assert all(homes(periods, VECTORS, days))
    assert max(len(rows) for _, rows in partitions_of(periods, VECTORS, days)) < 800


def test_articles_two_days_apart_meet_whatever_they_say():
    days = np.linspace(0, 200, 2000)
    periods = lay_out(VECTORS[::4], days[::4], 2000, 400)
    found = homes(periods, VECTORS, days)
    assert len(periods) > 5
    assert all(found[row] & found[row + 20] for row in range(1980))


def test_a_copy_meets_its_original_years_later_or_without_a_date():
    periods = lay_out(VECTORS[::4], np.linspace(0, 200, 500), 2000, 400)
    original, late, undated = homes(periods, VECTORS[[7, 7, 7]], [3, 2000, np.nan])
    assert original & late
    assert original & undated


def test_an_empty_sample_gives_one_partition():
    periods = lay_out(VECTORS[:0], np.empty(0), 100, 10)
    assert homes(periods, VECTORS[:2], [1, np.nan]) == [{0}, {0}]


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 39))), st.integers(1, 40))
def test_linked_rows_share_a_bundle_unless_it_would_be_too_large(links, size):
    left, right = np.array(links, np.int64).reshape(-1, 2).T.copy()
    whole = bundle_rows(40, lambda: [Links(left, right)], size, 40)
    assert (whole == whole[components(40, left, right)]).all()
    assert np.bincount(bundle_rows(40, lambda: [Links(left, right)], size, size)).max() <= size


def test_a_chain_is_cut_between_stories():
    stories = np.arange(60) // 10 * 10
    links = [Links(stories[::10][:-1] + 5, stories[::10][1:] + 3), Links(stories, np.arange(60))]
    bundles = bundle_rows(60, lambda: links[::-1], 10, 25)
    assert (bundles == bundles[stories]).all()
    assert np.bincount(bundles).max() == 20


def test_a_story_larger_than_any_bundle_stays_whole_and_takes_in_its_stragglers():
    story = Links(np.zeros(49, np.int64), np.arange(1, 50), binding=True)
    bundles = bundle_rows(60, lambda: [story, Links(np.array([7]), np.array([55]))], 5, 20)
    assert np.flatnonzero(bundles == bundles[0]).tolist() == [*range(50), 55]
