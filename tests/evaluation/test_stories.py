from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.errors import InputError
from samestory.evaluation.stories import Agreement, score_stories

story = st.none() | st.integers(0, 4)


def members(stories):
    return [
        {i} if own is None else {j for j, other in enumerate(stories) if other == own}
        for i, own in enumerate(stories)
    ]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(story, story), min_size=1, max_size=30))
def test_scores_follow_the_definitions_article_by_article(rows):
    predicted, gold = zip(*rows, strict=True)
    result = score_stories(predicted, gold)
    sides = list(zip(members(predicted), members(gold), strict=True))
    assert result.bcubed.precision == pytest.approx(mean(len(p & g) / len(p) for p, g in sides))
    assert result.bcubed.recall == pytest.approx(mean(len(p & g) / len(g) for p, g in sides))
    right = sum(len(p & g) - 1 for p, g in sides)
    assert result.pairwise.precision * sum(len(p) - 1 for p, _ in sides) == pytest.approx(right)
    assert result.pairwise.recall * sum(len(g) - 1 for _, g in sides) == pytest.approx(right)


def test_null_stories_are_never_joined():
    nan = float("nan")
    result = score_stories([None, None, nan, nan], "aaaa")
    assert result.predicted_stories == 4
    assert result.bcubed == Agreement(1, 0.25, 0.4)
    assert result.pairwise == Agreement(1, 0, 0)


def test_one_huge_story_needs_no_list_of_its_pairs():
    size = 200_000
    result = score_stories([0] * size, [i % 2 for i in range(size)])
    assert result.bcubed.precision == 0.5
    assert result.pairwise.recall == 1


@pytest.mark.parametrize(("predicted", "gold"), [([], []), ([1], [1, 2])])
def test_empty_or_unequal_lists_are_refused(predicted, gold):
    with pytest.raises(InputError):
        score_stories(predicted, gold)
