"""Finds for each term of one article the nearest term of another."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import count_bits, kernel
from samestory.models.fast.clashes import nearness
from samestory.models.fast.encoding import MOST_TERMS
from samestory.models.fast.lexicon import BITS, BLOCKS, COUNTRY, PLACE
from samestory.models.fast.terms import sign_block

# The share of differing signs estimates the angle between two vectors.
COSINE = np.cos(np.pi * np.arange(BITS + 1) / BITS).astype(np.float32)
PARTNER_BITS = 8
_NONE = 1 << 16
_NEARBY, _ELSEWHERE = BITS * 2 // 9, BITS // 3  # similarities of 0.77 and 0.5
_SOUND, _STEM = range(BLOCKS, BLOCKS + 2)

Atlas = tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.int32], NDArray[np.void]]
"""The lexicon's `extent`, `detail`, `point_starts` and `points`."""


@kernel
def workspace() -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """Room for `align`: one side's terms by column, and both sides' matches."""
    return np.zeros((_STEM + 1, MOST_TERMS), np.uint64), np.zeros((2, MOST_TERMS), np.int32)


@kernel
def align(
    left: NDArray[np.void],
    right: NDArray[np.void],
    signs: NDArray[np.uint64],
    atlas: Atlas,
    columns: NDArray[np.uint64],
    matches: NDArray[np.int32],
) -> None:
    """Fill `matches[0]` for the left terms and `matches[1]` for the right; see `unpack`."""
    no_match = BITS // 2 << PARTNER_BITS
    for j in range(len(right)):
        for block in range(BLOCKS):
            columns[block, j] = sign_block(right[j], signs, block)
        columns[_SOUND, j], columns[_STEM, j] = right[j]["sound"], right[j]["stem"]
        matches[1, j] = no_match
    own = np.empty(BLOCKS, np.uint64)
    for i in range(len(left)):
        for block in range(BLOCKS):
            own[block] = sign_block(left[i], signs, block)
        sound, stem = np.uint64(left[i]["sound"] or _NONE), np.uint64(left[i]["stem"] or _NONE)
        best = np.int32(no_match)
        for j in range(len(right)):
            differing = np.uint64(0)
            for block in range(BLOCKS):
                differing += count_bits(own[block] ^ columns[block, j])
            # Names with the same consonants, and words that start alike, are drawn nearer.
            eighths = 4 if columns[_SOUND, j] == sound else 5 if columns[_STEM, j] == stem else 8
            distance = np.int32(np.int32(differing) * np.int32(eighths) >> 3)
            best = min(best, np.int32(distance << PARTNER_BITS | j))
            matches[1, j] = min(matches[1, j], np.int32(distance << PARTNER_BITS | i))
        matches[0, i] = best
    _align_places(left, right, atlas, matches[0])
    _align_places(right, left, atlas, matches[1])


@kernel
def _align_places(
    own: NDArray[np.void], other: NDArray[np.void], atlas: Atlas, matches: NDArray[np.int32]
) -> None:
    """Places are as alike as they are near: Salford is Manchester, and Austria not Australia."""
    extents, countries, point_starts, points = atlas
    other_is_local = False
    for term in other:
        other_is_local |= term["kind"] == PLACE and 0 < extents[term["concept"]] < COUNTRY
    for i in range(len(own)):
        one = own[i]["concept"]
        if own[i]["kind"] != PLACE or not extents[one]:
            continue
        for j in range(len(other)):
            another = other[j]["concept"]
            if other[j]["kind"] != PLACE or not extents[another] or one == another:
                continue
            if max(extents[one], extents[another]) < COUNTRY:
                overlap = is_match = nearness(one, another, point_starts, points) > 0.5
            else:
                overlap = countries[one] == countries[another]
                # A country stands for a town only where its article names none.
                is_match = overlap and (extents[one] == COUNTRY or not other_is_local)
            if is_match:
                matches[i] = min(matches[i], _NEARBY << PARTNER_BITS | j)
            elif not overlap and unpack(matches[i])[0] == j:
                matches[i] = max(matches[i], _ELSEWHERE << PARTNER_BITS | j)


@kernel
def unpack(match: int) -> tuple[int, float]:
    """The partner's place on the other side, and its similarity from 0 to 1."""
    return match & ((1 << PARTNER_BITS) - 1), COSINE[match >> PARTNER_BITS]
