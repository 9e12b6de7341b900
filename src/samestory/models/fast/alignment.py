"""Finds for each term of one article the nearest term of another."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import count_bits, kernel
from samestory.models.fast.encoding import MOST_TERMS
from samestory.models.fast.lexicon import BITS, BLOCKS
from samestory.models.fast.terms import sign_block

# The share of differing signs estimates the angle between two vectors.
COSINE = np.cos(np.pi * np.arange(BITS + 1) / BITS).astype(np.float32)
PARTNER_BITS = 8
_NONE = 1 << 16


@kernel
def workspace() -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """Room for `align`: one side's vectors, sounds and stems by column, and both sides' matches."""
    return np.zeros((BLOCKS + 2, MOST_TERMS), np.uint64), np.zeros((2, MOST_TERMS), np.int32)


@kernel
def align(
    left: NDArray[np.void],
    right: NDArray[np.void],
    signs: NDArray[np.uint64],
    columns: NDArray[np.uint64],
    matches: NDArray[np.int32],
) -> None:
    """Fill `matches[0]` for the left terms and `matches[1]` for the right; see `unpack`."""
    no_match = BITS // 2 << PARTNER_BITS
    for j in range(len(right)):
        for block in range(BLOCKS):
            columns[block, j] = sign_block(right[j], signs, block)
        columns[BLOCKS, j] = right[j]["sound"]
        columns[BLOCKS + 1, j] = right[j]["stem"]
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
            eighths = (
                4 if columns[BLOCKS, j] == sound else 5 if columns[BLOCKS + 1, j] == stem else 8
            )
            distance = np.int32(np.int32(differing) * np.int32(eighths) >> 3)
            best = min(best, np.int32(distance << PARTNER_BITS | j))
            matches[1, j] = min(matches[1, j], np.int32(distance << PARTNER_BITS | i))
        matches[0, i] = best


@kernel
def unpack(match: int) -> tuple[int, float]:
    """The partner's place on the other side, and its similarity from 0 to 1."""
    return match & ((1 << PARTNER_BITS) - 1), COSINE[match >> PARTNER_BITS]
