"""Publication dates as numbers."""

import numpy as np

from samestory.article import Article

_SECONDS_A_DAY = 86_400


def day_of(article: Article) -> float:
    """Since 1970, or NaN without a date."""
    return article.published.timestamp() / _SECONDS_A_DAY if article.published else np.nan
