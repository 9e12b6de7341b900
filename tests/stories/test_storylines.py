import random
from math import nan

import affairs
import numpy as np
import pytest

import samestory
from samestory.cleaning.articles import clean
from samestory.sources.objects import to_articles
from samestory.stories.storylines.linking import Linker
from samestory.stories.storylines.profiles import count_frequencies, merge_profiles, profile_stories
from samestory.stories.storylines.timeline import TURNING_POINTS, fragments, turning_points


def profiles_of(rows):
    encoded = samestory.load_model("fast").encode(map(clean, to_articles(rows)))
    profiles = profile_stories(encoded, np.arange(len(rows)), np.arange(len(rows)))
    count_frequencies(profiles)
    return profiles


def test_an_affair_is_one_storyline_across_stories_and_languages():
    given = affairs.articles()
    rows = list(samestory.cluster(given).rows())
    assert affairs.groups(rows, "storyline") == affairs.groups(given, "affair")
    assert len({row["story"] for row in rows if row["storyline"] == 1}) >= 5


def test_a_collection_of_one_affair_is_one_storyline():
    given = [row for row in affairs.articles() if row["affair"] == "ferry"]
    assert {row["storyline"] for row in samestory.cluster(given).rows()} == {1}


def test_a_shared_place_or_template_makes_no_storyline(example_rows):
    rows = list(samestory.cluster(example_rows).rows())
    assert affairs.groups(rows, "storyline") == affairs.groups(rows, "story")


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_rows_does_not_matter(example_rows, seed):
    def numbers(given):
        return {row["id"]: row["storyline"] for row in samestory.cluster(given).rows()}

    given = affairs.articles() + example_rows
    assert numbers(random.Random(seed).sample(given, len(given))) == numbers(given)


@pytest.mark.parametrize("seed", range(5))
def test_rows_that_are_kept_apart_never_meet(seed):
    profiles = profiles_of(affairs.articles())
    count, everything = len(profiles), lambda features: np.ones(len(features), np.float32)
    left, right = np.random.default_rng(seed).permutation(count)[:8].reshape(2, -1)
    holder = Linker(profiles, count, everything).run(apart=(left, right))
    assert (holder[left] != holder[right]).all()
    assert len(set(holder)) < count / 2


def test_only_fresh_rows_start_a_merge():
    profiles = profiles_of(affairs.articles())
    holder = Linker(profiles, len(profiles)).run(fresh=np.empty(0, np.int64))
    assert holder.tolist() == list(range(len(profiles)))


def test_merging_in_steps_gives_the_same_profile():
    profiles = profiles_of([row for row in affairs.articles() if row["affair"] == "ferry"][:3])
    [whole] = merge_profiles(profiles, np.array([0, 0, 0]))
    [stepwise] = merge_profiles(merge_profiles(profiles, np.array([0, 1, 0])), np.array([0, 0]))
    assert (whole["stories"], whole["last"] - whole["first"], whole["counts"].max()) == (3, 8, 3)
    for name in ("ids", "counts", "frequencies", "weights", "middle"):
        assert whole[name] == pytest.approx(stepwise[name], rel=1e-5)


def test_turning_points_begin_at_the_start_and_spread_over_time():
    days = [0, 50, *[100] * 40, 200, *range(201, 300)]
    sizes = [1, 30, *[60] * 40, 40, *[1] * 99]
    chosen = turning_points(days, sizes, [f"{at:03}x" for at in range(len(days))])
    assert chosen[0] == 1
    assert 42 in chosen
    assert sum(days[at] == 100 for at in chosen) <= 4
    assert len(chosen) <= TURNING_POINTS


@pytest.mark.parametrize("count", range(4))
def test_a_few_undated_stories_have_turning_points(count):
    chosen = turning_points([nan] * count, [1] * count, [""] * count)
    assert min(count, 2) <= len(chosen) <= count


def test_fragments_are_alike_and_close_in_time():
    rows = [
        {"published": day, "title": title}
        for day, title in (
            ("2025-02-01", "Ferry Skarvoy sinks off Norway"),
            ("2025-02-01", "Shares of shipping lines fall in Oslo"),
            ("2025-02-02", "Skarvoy ferry sinks near Norway"),
            ("2025-06-01", "Shares of shipping lines fall in Oslo"),
        )
    ]
    assert fragments(profiles_of(rows)) == [(0, 2)]
