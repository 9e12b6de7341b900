"""What the networks cannot learn from their training pairs: dates, and pairs unlike any of them."""

import numpy as np
from numpy.typing import NDArray

from samestory.models.fast.head import FIRST_DIMENSION, LINK, OVERALL
from samestory.models.scale import DIMENSIONS

_FAINT_COSINE = 0.33
_FAINTNESS_PENALTY = 20
_TOO_FEW_TERMS = 2
_FREE_DAYS = 2
_DATE_PENALTY = 0.7
_MOST_DATE_PENALTY = 2.5
_CLEAR_MATCH = 3.0
_HEADLINE_WORDS = 25


def adjust(
    logits: NDArray[np.float32],
    cosines: NDArray[np.float32],
    a: NDArray[np.void],
    b: NDArray[np.void],
) -> NDArray[np.float64]:
    """`a` and `b` are the summaries of each pair's articles, and `cosines` those of their leads."""
    adjusted = logits.astype(np.float64)
    # A stream has millions of pairs with hardly a word in common, so rare mistakes there add up.
    adjusted[:, LINK] -= _FAINTNESS_PENALTY * np.maximum(_FAINT_COSINE - cosines, 0)
    # A word or two tell no story, unless the other side says the very same.
    terse = np.minimum(a["terms"], b["terms"]) <= _TOO_FEW_TERMS
    ceiling = np.where(terse, 25 * np.maximum(cosines - 0.8, 0) - 0.7, np.inf)
    for output in (OVERALL, LINK):
        adjusted[:, output] = np.minimum(adjusted[:, output], ceiling)
    _weigh_dates(adjusted, a, b)
    return adjusted


def _weigh_dates(logits: NDArray[np.float64], a: NDArray[np.void], b: NDArray[np.void]) -> None:
    """Days between two reports count against a doubtful match, and not against a clear one."""
    beyond = np.log(np.fmax(np.abs(a["day"] - b["day"]), _FREE_DAYS) / _FREE_DAYS)
    penalty = np.minimum(_DATE_PENALTY * beyond, _MOST_DATE_PENALTY)
    # Two headlines can name one thing for months, so they must agree more to be a clear link.
    headlines = np.maximum(a["words"], b["words"]) <= _HEADLINE_WORDS
    clear_link = _CLEAR_MATCH * np.where(headlines, 2, 1)
    # People rate a later stage as close, but it is a story of its own, so the link loses more.
    for output, share, clear in ((OVERALL, 1, _CLEAR_MATCH), (LINK, 2, clear_link)):
        logits[:, output] -= share * penalty * np.clip(1 - logits[:, output] / clear, 0, 1)
    logits[:, FIRST_DIMENSION + DIMENSIONS.index("time")] -= 1.5 * penalty
