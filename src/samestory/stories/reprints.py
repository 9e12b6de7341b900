"""Finds articles that repeat each other's wording."""

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.stories.candidates import distinct_pairs
from samestory.stories.details import NO_OUTLET, OPENING, Details
from samestory.stories.linkage import components
from samestory.stories.shards import Linker

_LEAST_SHARED_WORDING = 0.5
_BAND = 4
_BRIEF = 250
"""A text of fewer characters can come about twice by chance."""
_DAYS_OF_A_BRIEF = 3
_DAYS_OF_AN_OWN_BRIEF = 0.75


def likely_copies(sketches: NDArray[np.uint16], order: Rows) -> tuple[Rows, Rows]:
    """Pairs that agree on a band of their sketches, as places in `order`.

    Each article is paired with the first in its bucket only, so many copies make few pairs.
    """
    lefts, rights = [], []
    for start in range(0, sketches.shape[1], _BAND):
        band = np.ascontiguousarray(sketches[order, start : start + _BAND]).view(np.uint64).ravel()
        _, first, bucket = np.unique(band, return_index=True, return_inverse=True)
        later = np.flatnonzero(first[bucket] != np.arange(len(order)))
        lefts.append(first[bucket[later]])
        rights.append(later)
    return distinct_pairs(np.concatenate(lefts), np.concatenate(rights))


def are_copies(encoded: Linker, details: Details, left: Rows, right: Rows) -> NDArray[np.bool_]:
    """Whether each pair shares its wording, and not as a routine brief does with an earlier one."""
    gaps = np.abs(encoded.days[left] - encoded.days[right])
    own = (details.outlets[left] == details.outlets[right]) & (details.outlets[left] != NO_OUTLET)
    late = gaps > np.where(own, _DAYS_OF_AN_OWN_BRIEF, _DAYS_OF_A_BRIEF)
    brief = np.maximum(details.lengths[left], details.lengths[right]) < _BRIEF
    return _share_wording(encoded.sketches, left, right) & ~(late & brief)


def _share_wording(sketches: NDArray[np.uint16], left: Rows, right: Rows) -> NDArray[np.bool_]:
    """Whether half or more of the two articles' word triples are common to both."""
    least = _LEAST_SHARED_WORDING * sketches.shape[1]
    shared: NDArray[np.bool_] = _equal_hashes(sketches, left, right) >= least
    return shared


def join_cut_copies(
    reprints: Rows, story: Rows, details: Details, sketches: NDArray[np.uint16], order: Rows
) -> Rows:
    """The labels of reprints, with each copy that was cut short joined to the longest one.

    Such a copy has too little in common for the sketches alone. It opens with the same words,
    and about half of its own triples, or more, are in the longer text. All but `sketches` follow
    `order`.
    """
    lengths = details.lengths
    cut = np.flatnonzero((lengths >= OPENING) & (np.bincount(story)[story] > 1))
    cut = cut[np.argsort(-lengths[cut], kind="stable")]
    openings = story[cut] << 32 | details.openings[cut]
    _, longest, opening = np.unique(openings, return_index=True, return_inverse=True)
    full = cut[longest[opening]]
    # A sketch's share of equal hashes is that of the common triples among those of both texts.
    common = _LEAST_SHARED_WORDING * lengths[cut]
    least = np.floor(sketches.shape[1] * common / (lengths[full] + lengths[cut] - common))
    is_copy = _equal_hashes(sketches, order[full], order[cut]) >= least
    is_copy &= lengths[cut] < lengths[full]
    return components(len(order), reprints[full[is_copy]], reprints[cut[is_copy]])[reprints]


def _equal_hashes(sketches: NDArray[np.uint16], left: Rows, right: Rows) -> NDArray[np.uint8]:
    equal = np.zeros(len(left), np.uint8)
    for column in sketches.T:
        equal += column[left] == column[right]
    return equal
