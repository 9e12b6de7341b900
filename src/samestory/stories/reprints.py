"""Finds articles that repeat each other's wording."""

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.stories.candidates import distinct_pairs
from samestory.stories.linkage import components

_LEAST_SHARED_WORDING = 0.5
_BAND = 4
_OPENING = 120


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
    least = _LEAST_SHARED_WORDING * sketches.shape[1]
    shared: NDArray[np.bool_] = _equal_hashes(sketches, left, right) >= least
    return shared


def with_cut_copies(
    reprints: Rows,
    story: Rows,
    texts: list[str],
    lengths: Rows,
    sketches: NDArray[np.uint16],
    order: Rows,
) -> Rows:
    """The labels of reprints, with each copy that was cut short joined to the longest one.

    Such a copy has too little in common for the sketches alone. It opens with the same words,
    and about half of its own triples, or more, are in the longer text. All but `sketches` follow
    `order`, and `texts` need only their start.
    """
    cut = np.flatnonzero((lengths >= _OPENING) & (np.bincount(story)[story] > 1))
    cut = cut[np.argsort(-lengths[cut], kind="stable")]
    longest: dict[tuple[int, str], int] = {}
    found = zip(cut.tolist(), story[cut].tolist(), strict=True)
    firsts = [longest.setdefault((number, texts[at][:_OPENING]), at) for at, number in found]
    full = np.array(firsts, np.int64)
    # A sketch's share of equal hashes is that of the common triples among those of both texts.
    common = _LEAST_SHARED_WORDING * lengths[cut]
    least = np.floor(sketches.shape[1] * common / (lengths[full] + lengths[cut] - common))
    is_copy = _equal_hashes(sketches, order[full], order[cut]) >= least
    return components(len(order), reprints[full[is_copy]], reprints[cut[is_copy]])[reprints]


def _equal_hashes(sketches: NDArray[np.uint16], left: Rows, right: Rows) -> NDArray[np.uint8]:
    equal = np.zeros(len(left), np.uint8)
    for column in np.ascontiguousarray(sketches.T):
        equal += column[left] == column[right]
    return equal
