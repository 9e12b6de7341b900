"""What the networks cannot learn from their training pairs: dates, and pairs unlike any of them."""

import numpy as np
from numpy.typing import NDArray

from samestory.models.dates import weigh_dates
from samestory.models.fast.encoding import GIST, LEAD
from samestory.models.fast.features import ELSEWHERE
from samestory.models.outputs import FIRST_DIMENSION, LINK, OVERALL
from samestory.models.scale import DIMENSIONS

_FAINT_COSINE = 0.33
_FAINTNESS_PENALTY = 20
_TOO_FEW_TERMS = 2
_HEADLINE_WORDS = 25
_GEOGRAPHY = FIRST_DIMENSION + DIMENSIONS.index("geography")
_CLASH_PENALTY_BY_GIST = ((0.5, 0.75), (0.3, 4.0))


def adjust(
    logits: NDArray[np.float32],
    features: NDArray[np.float32],
    a: NDArray[np.void],
    b: NDArray[np.void],
) -> NDArray[np.float64]:
    """`a` and `b` are the summaries of each pair's articles."""
    adjusted, cosines = logits.astype(np.float64), features[:, LEAD]
    # A stream has millions of pairs with hardly a word in common, so rare mistakes there add up.
    adjusted[:, LINK] -= _FAINTNESS_PENALTY * np.maximum(_FAINT_COSINE - cosines, 0)
    # A word or two tell no story, unless the other side says the very same.
    terse = np.minimum(a["terms"], b["terms"]) <= _TOO_FEW_TERMS
    ceiling = np.where(terse, 25 * np.maximum(cosines - 0.8, 0) - 0.7, np.inf)
    for output in (OVERALL, LINK):
        adjusted[:, output] = np.minimum(adjusted[:, output], ceiling)
    # Rated pairs of one happening nearly always share their place, so the networks read the place
    # off the happening. Where the countries clash, that is taken back.
    penalty = np.interp(features[:, GIST], *_CLASH_PENALTY_BY_GIST)
    adjusted[:, _GEOGRAPHY] -= penalty * np.interp(features[:, ELSEWHERE], (0.3, 0.9), (0, 1))
    headlines = np.maximum(a["words"], b["words"]) <= _HEADLINE_WORDS
    weigh_dates(adjusted, np.abs(a["day"] - b["day"]), headlines)
    return adjusted
