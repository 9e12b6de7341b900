"""From a model's verdict on a pair to the chance that people rate it below 2.5."""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from samestory.models.outputs import sigmoid
from samestory.models.scale import CUTS

# An earlier curve counts as one rated pair at each of these logits.
_REMEMBERED = np.linspace(-4, 4, 150)


def calibrate(
    verdicts: NDArray[np.floating],
    ratings: NDArray[np.floating],
    start: NDArray[np.float32] | None = None,
) -> tuple[float, float]:
    """Platt's scaling: the slope and intercept from a held-aside verdict to the log-odds.

    Its soft targets keep the curve finite when the ratings are few or one-sided. Those say nothing
    of the rest of the curve, so an adapted model's stays near the one that it had at the `start`.
    """
    similar = ratings < CUTS[1]
    targets = np.where(similar, 1 - 1 / (similar.sum() + 2), 1 / ((~similar).sum() + 2))
    if start is not None:
        verdicts = np.concatenate([verdicts, _REMEMBERED])
        targets = np.concatenate([targets, sigmoid(start[0] * _REMEMBERED + start[1])])
    curve = LogisticRegression(C=np.inf).fit(
        np.tile(verdicts, 2)[:, None],
        np.repeat([True, False], len(targets)),
        sample_weight=np.concatenate([targets, 1 - targets]),
    )
    return float(curve.coef_[0, 0]), float(curve.intercept_[0])
