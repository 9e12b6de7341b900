"""Finds articles that repeat each other's wording."""

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.stories.candidates import distinct_pairs

_LEAST_SHARED_WORDING = 0.5
_BAND = 4


def likely_copies(sketches: NDArray[np.uint16], order: Rows) -> tuple[Rows, Rows]:
    """Pairs that agree on a band of their sketches, as places in `order`.

    Each article is paired with the first in its bucket only, so many copies make few pairs.
    """
    firsts = []
    for start in range(0, sketches.shape[1], _BAND):
        band = np.ascontiguousarray(sketches[order, start : start + _BAND]).view(np.uint64).ravel()
        _, first, bucket = np.unique(band, return_index=True, return_inverse=True)
        firsts.append(first[bucket])
    left, right = distinct_pairs(
        np.concatenate(firsts), np.tile(np.arange(len(order)), len(firsts))
    )
    copies = share_wording(sketches, order[left], order[right])
    return left[copies], right[copies]


def share_wording(sketches: NDArray[np.uint16], left: Rows, right: Rows) -> NDArray[np.bool_]:
    """Whether half or more of the two articles' word triples are common to both."""
    equal = np.zeros(len(left), np.uint8)
    for column in np.ascontiguousarray(sketches.T):
        equal += column[left] == column[right]
    shared: NDArray[np.bool_] = equal >= _LEAST_SHARED_WORDING * sketches.shape[1]
    return shared
