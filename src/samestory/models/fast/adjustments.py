"""What the networks cannot learn from their training pairs: dates, and pairs unlike any of them."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.dates import weigh_dates
from samestory.models.fast.encoding import GIST
from samestory.models.fast.features import ELSEWHERE, ramp
from samestory.models.outputs import FIRST_DIMENSION, LINK, OVERALL
from samestory.models.scale import DIMENSIONS

_FAINT_COSINE = 0.33
_FAINTNESS_PENALTY = 20
_TOO_FEW_TERMS = 2
_HEADLINE_WORDS = 25
_GEOGRAPHY = FIRST_DIMENSION + DIMENSIONS.index("geography")
_CLASH_PENALTY, _LOOK_ALIKE_PENALTY = 0.3, 3.7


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
    headlines = np.maximum(a["words"], b["words"]) <= _HEADLINE_WORDS
    weigh_dates(adjusted, np.abs(a["day"] - b["day"]), headlines)
    return adjusted


@kernel
def weigh_countries(logits: NDArray[np.float32], rows: NDArray[np.float32]) -> None:
    """Rated pairs that tell the same happening nearly always share their place, so the networks
    read the place off the happening. Where the countries clash, that is taken back."""
    for pair, row in enumerate(rows):
        penalty = _CLASH_PENALTY + _LOOK_ALIKE_PENALTY * ramp(row[GIST], 0.5, 0.75)
        logits[pair, _GEOGRAPHY] -= penalty * ramp(row[ELSEWHERE], 0.3, 0.9)
