import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.evaluation.metrics import js_divergence, pearson, pearson_interval, score_pairs


def scores(*values):
    return np.array(values, dtype=float)


def test_a_worked_example():
    result = score_pairs(scores(1, 1.5, 2.4, 2.5, 4, 1.2), scores(1, 1, 2, 2, 4, 3.5))
    assert result.confusion == [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0], [1, 0, 0, 1]]
    assert result.accuracy == result.micro_f1 == 0.5
    assert result.macro_f1 == pytest.approx((1 / 2 + 1 / 2 + 0 + 2 / 3) / 4)
    assert result.f1_same == 0.5
    assert result.f1_same_or_close == 0.75


def test_classes_that_neither_side_has_do_not_count():
    result = score_pairs(scores(3, 4), scores(3, 4))
    assert result.macro_f1 == 1
    assert result.f1_same is result.f1_same_or_close is None


def test_divergence_is_in_bits():
    assert js_divergence(np.array([2, 6]), np.array([1, 3])) == 0
    assert js_divergence(np.array([5, 0]), np.array([0, 1])) == 1
    assert js_divergence(np.array([1, 0]), np.array([1, 1])) == pytest.approx(0.311278, abs=1e-6)


def test_constant_scores_have_no_correlation():
    result = score_pairs(np.full(30, 2.69), np.linspace(1, 4, 30))
    assert result.pearson is result.pearson_interval is None


def test_two_pairs_have_no_interval():
    assert pearson_interval(scores(1, 4), scores(1, 3)) is None


def test_huge_scores_do_not_overflow():
    assert pearson(scores(1e200, 2e200, 3e200), scores(1, 2, 3)) == pytest.approx(1)


def test_the_interval_agrees_with_fishers_in_any_row_order():
    random = np.random.default_rng(1)
    gold = random.normal(size=1000)
    predicted = gold + random.normal(size=1000)
    interval = pearson_interval(predicted, gold)
    fisher = np.tanh(np.arctanh(pearson(predicted, gold)) + scores(-1.96, 1.96) / 997**0.5)
    assert interval == pytest.approx(tuple(fisher), abs=0.008)
    assert pearson_interval(predicted[::-1], gold[::-1]) == interval


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(10, 40), st.integers(10, 40)), min_size=1))
def test_pearson_agrees_with_the_standard_library(rows):
    predicted, gold = np.array(rows).T / 10
    if len(set(predicted)) == 1 or len(set(gold)) == 1:
        assert pearson(predicted, gold) is None
    else:
        expected = statistics.correlation(predicted, gold)
        assert pearson(predicted, gold) == pytest.approx(expected, abs=1e-9)
