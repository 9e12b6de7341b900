"""Smooths the few, noisy ratings with models that overfit them less than a network does."""

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.svm import SVR

from samestory.models.fast.features import COSINES, SHARED, SIDE
from samestory.models.outputs import OUTPUTS, OVERALL
from samestory.training.fast.lessons import Lesson

_BLENDS_A_PAIR = 6


def smoothed(rated: Lesson, rng: np.random.Generator) -> Lesson:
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
    return Lesson(rows, targets, folds=np.full(len(rows), -1))


def _for_distances(rows: NDArray[np.float32], real: int) -> NDArray[np.float32]:
    """What both sides have counts for more than how they differ, and the cosines for most."""
    lower, higher = rows[:, SHARED : SHARED + SIDE], rows[:, SHARED + SIDE :]
    inputs = np.hstack([rows[:, :SHARED], lower + higher, higher - lower])
    emphasis = np.repeat([4, 1, 1.4, 0.5], [COSINES, SHARED - COSINES, SIDE, SIDE])
    scaled: NDArray[np.float32] = inputs * emphasis / (inputs[:real].std(0) + 1e-3)
    return scaled
