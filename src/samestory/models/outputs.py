"""The logits that the built-in models give for a pair, and the scores that follow from them."""

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Scores
from samestory.models.scale import DIMENSIONS

OVERALL, LINK, FIRST_DIMENSION = range(3)
OUTPUTS = FIRST_DIMENSION + len(DIMENSIONS)
"""Each output is a logit, high where the two articles agree."""

_LEAST_SHARE = 1e-5


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(logits.astype(np.float64) / 2)


def logit(shares: NDArray[np.floating]) -> NDArray[np.float64]:
    bounded = shares.astype(np.float64).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
    return np.asarray(np.log(bounded / (1 - bounded)))


def to_scale(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return 4 - 3 * sigmoid(logits)


def from_scale(scores: NDArray[np.floating]) -> NDArray[np.float64]:
    return logit((4 - scores) / 3)


def to_scores(logits: NDArray[np.float64], calibration: NDArray[np.float32]) -> Scores:
    slope, intercept = calibration
    return Scores(
        overall=to_scale(logits[:, OVERALL]),
        probability=sigmoid(slope * logits[:, OVERALL] + intercept),
        dimensions=to_scale(logits[:, FIRST_DIMENSION:]),
    )
