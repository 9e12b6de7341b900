"""From a model's verdict on a pair to the chance that people rate it below 2.5."""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from samestory.models.scale import CUTS


def calibrate(verdicts: NDArray[np.floating], ratings: NDArray[np.floating]) -> tuple[float, float]:
    """Platt's scaling: the slope and intercept from a held-aside verdict to the log-odds.

    Its soft targets keep the curve finite when the ratings are few or one-sided.
    """
    similar = ratings < CUTS[1]
    targets = np.where(similar, 1 - 1 / (similar.sum() + 2), 1 / ((~similar).sum() + 2))
    curve = LogisticRegression(C=np.inf).fit(
        np.tile(verdicts, 2)[:, None],
        np.repeat([True, False], len(ratings)),
        sample_weight=np.concatenate([targets, 1 - targets]),
    )
    return float(curve.coef_[0, 0]), float(curve.intercept_[0])
