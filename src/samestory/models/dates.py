"""What the days between two reports count for. Too few rated pairs have dates to learn that."""

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.outputs import FIRST_DIMENSION, LINK, OVERALL
from samestory.models.scale import DIMENSIONS

_SECONDS_A_DAY = 86_400
_FREE_DAYS = 2
_DATE_PENALTY = 0.7
_MOST_DATE_PENALTY = 2.5
_CLEAR_MATCH = 3.0


def day_of(article: Article) -> float:
    """Since 1970, or NaN without a date."""
    return article.published.timestamp() / _SECONDS_A_DAY if article.published else np.nan


def weigh_dates(
    logits: NDArray[np.float64], days_apart: NDArray[np.float64], headlines: NDArray[np.bool_]
) -> None:
    """Days between two reports count against a doubtful match, and not against a clear one."""
    beyond = np.log(np.fmax(days_apart, _FREE_DAYS) / _FREE_DAYS)
    penalty = np.minimum(_DATE_PENALTY * beyond, _MOST_DATE_PENALTY)
    # Two headlines can name one thing for months, so they must agree more to be a clear link.
    clear_link = _CLEAR_MATCH * np.where(headlines, 2, 1)
    # People rate a later stage as close, but it is a story of its own, so the link loses more.
    for output, share, clear in ((OVERALL, 1, _CLEAR_MATCH), (LINK, 2, clear_link)):
        logits[:, output] -= share * penalty * np.clip(1 - logits[:, output] / clear, 0, 1)
    logits[:, FIRST_DIMENSION + DIMENSIONS.index("time")] -= 1.5 * penalty
