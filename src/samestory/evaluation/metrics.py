"""Measures of predicted scores against people's scores. One that is undefined is None."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.models.scale import CUTS, LABELS

Scores = NDArray[np.float64]
Counts = NDArray[np.int64]

RESAMPLES = 1000
# A smaller variance is the rounding error of scores that are all equal.
_LEAST_VARIANCE = 1e-12


@dataclass(frozen=True, slots=True)
class PairScores:
    pairs: int
    pearson: float | None
    pearson_interval: tuple[float, float] | None
    accuracy: float
    micro_f1: float
    macro_f1: float
    f1_same: float | None
    """`same` against the other three classes."""
    f1_same_or_close: float | None
    """`same` and `close` against the other two."""
    js_divergence: float
    confusion: list[list[int]]
    """Rows are gold classes and columns are predicted ones, in the order of `LABELS`."""


def score_pairs(predicted: Scores, gold: Scores) -> PairScores:
    """Every measure, over at least one pair."""
    matrix = confusion_matrix(predicted, gold)
    gold_counts, predicted_counts = matrix.sum(axis=1), matrix.sum(axis=0)
    totals = gold_counts + predicted_counts
    accuracy = float(matrix.trace() / len(gold))
    return PairScores(
        pairs=len(gold),
        pearson=pearson(predicted, gold),
        pearson_interval=pearson_interval(predicted, gold),
        accuracy=accuracy,
        micro_f1=accuracy,  # The two are equal when each pair has exactly one class.
        macro_f1=float(np.mean(2 * matrix.diagonal()[totals > 0] / totals[totals > 0])),
        f1_same=_binary_f1(matrix, positive_classes=1),
        f1_same_or_close=_binary_f1(matrix, positive_classes=2),
        js_divergence=js_divergence(predicted_counts, gold_counts),
        confusion=matrix.tolist(),
    )


def pearson(predicted: Scores, gold: Scores) -> float | None:
    return _correlation(_moments(predicted, gold).mean(axis=1))


def pearson_interval(predicted: Scores, gold: Scores) -> tuple[float, float] | None:
    """The 95% percentile bootstrap interval, the same on every run and in any row order."""
    order = np.lexsort((predicted, gold))
    moments, size = _moments(predicted[order], gold[order]), len(gold)
    random = np.random.default_rng(0)
    values = []
    for _ in range(RESAMPLES):
        shares = np.bincount(random.integers(size, size=size), minlength=size) / size
        if (value := _correlation(np.einsum("mp,p->m", moments, shares))) is not None:
            values.append(value)
    # With a handful of pairs many resamples are constant, and the rest would feign certainty.
    if len(values) < 0.975 * RESAMPLES:
        return None
    low, high = np.percentile(values, (2.5, 97.5))
    return float(low), float(high)


def confusion_matrix(predicted: Scores, gold: Scores) -> Counts:
    matrix = np.zeros((len(LABELS), len(LABELS)), dtype=np.int64)
    np.add.at(matrix, (np.digitize(gold, CUTS), np.digitize(predicted, CUTS)), 1)
    return matrix


def js_divergence(first: Counts, second: Counts) -> float:
    """The Jensen-Shannon divergence of two tallies, in bits: 0 when alike, 1 when disjoint."""
    p, q = first / first.sum(), second / second.sum()
    return max(0.0, _entropy((p + q) / 2) - (_entropy(p) + _entropy(q)) / 2)


def _entropy(shares: Scores) -> float:
    present = shares[shares > 0]
    return float(-(present * np.log2(present)).sum())


def _binary_f1(matrix: Counts, positive_classes: int) -> float | None:
    positive = slice(positive_classes)
    total = matrix[positive].sum() + matrix[:, positive].sum()
    return float(2 * matrix[positive, positive].sum() / total) if total else None


def _moments(predicted: Scores, gold: Scores) -> Scores:
    x, y = predicted - predicted.mean(), gold - gold.mean()
    x /= max(1.0, np.abs(x).max())  # Huge scores would overflow when squared.
    return np.stack([x, y, x * x, y * y, x * y])


def _correlation(mean_moments: Scores) -> float | None:
    x, y, xx, yy, xy = mean_moments.tolist()
    variance_x, variance_y = xx - x * x, yy - y * y
    if min(variance_x, variance_y) < _LEAST_VARIANCE:
        return None
    return float(min(1.0, max(-1.0, (xy - x * y) / (variance_x * variance_y) ** 0.5)))


def calibration_error(probability: NDArray[np.float64], happened: NDArray[np.bool_]) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum((10 * probability).astype(int), 9)
    return float(np.abs(np.bincount(bins, probability - happened)).sum() / len(bins))
