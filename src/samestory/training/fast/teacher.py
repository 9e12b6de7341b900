"""Smooths the few, noisy ratings with models that overfit them less than a network does."""

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.svm import SVR

from samestory.models.fast.feature_names import CLASHES, COSINES, SHARED, VIEW
from samestory.models.outputs import OUTPUTS, OVERALL
from samestory.training.fast.datasets import Dataset

_BLENDS_A_PAIR = 6


def smoothed(rated: Dataset, rng: np.random.Generator) -> Dataset:
    """Blends of the rated pairs, labelled by a kernel machine and a forest fitted to them."""
    one, other = rng.integers(len(rated), size=(2, _BLENDS_A_PAIR * len(rated)))
    crossed = rng.random((len(one), rated.rows.shape[1])) < 0.15
    share = np.where(crossed, 1, rng.uniform(0, 0.5, (len(one), 1))).astype(np.float32)
    rows = np.concatenate([rated.rows, (1 - share) * rated.rows[one] + share * rated.rows[other]])

    inputs = _for_distances(rows, len(rated))
    teachers = (
        SVR(C=1 / 3, gamma=0.002, epsilon=0.1),
        ExtraTreesRegressor(100, min_samples_leaf=5, max_features=0.25, random_state=0),
    )
    verdicts = [
        teacher.fit(inputs[: len(rated)], rated.targets[:, OVERALL]).predict(inputs).clip(0, 1)
        for teacher in teachers
    ]
    targets = np.full((len(rows), OUTPUTS), np.nan, np.float32)
    targets[:, OVERALL] = np.average(verdicts, axis=0, weights=(2, 1))
    return Dataset(rows, targets, folds=np.full(len(rows), -1))


def _for_distances(rows: NDArray[np.float32], real: int) -> NDArray[np.float32]:
    """What both sides have counts for more than how they differ, and the cosines for most."""
    shared, lower, higher, clashes = np.hsplit(rows, np.cumsum([len(SHARED), len(VIEW), len(VIEW)]))
    inputs = np.hstack([shared, lower + higher, higher - lower, clashes])
    sizes = [len(COSINES), len(SHARED) - len(COSINES), len(VIEW), len(VIEW), len(CLASHES)]
    emphasis = np.repeat([4, 0.8, 1.3, 0.45, 0.5], sizes)
    scaled: NDArray[np.float32] = inputs * emphasis / (inputs[:real].std(0) + 0.02)
    return scaled
