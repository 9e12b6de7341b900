"""Finds for each term of one article the nearest term of another."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import count_bits, kernel
from samestory.models.fast.encoding import MOST_TERMS
from samestory.models.fast.lexicon import BITS, BLOCKS, FULL_REACH, PLACE, Lexicon
from samestory.models.fast.terms import sign_block

# The share of differing signs estimates the angle between two vectors.
COSINE = np.cos(np.pi * np.arange(BITS + 1) / BITS).astype(np.float32)
PARTNER_BITS = 8
_NONE = 1 << 16
_SOUND, _STEM, _COUNTRY = range(BLOCKS, BLOCKS + 3)
_LEAST_DISTANCE_ABROAD = BITS // 3  # a similarity of 0.5


@kernel
def workspace() -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """Room for `align`: one side's terms by column, and both sides' matches."""
    return np.zeros((_COUNTRY + 1, MOST_TERMS), np.uint64), np.zeros((2, MOST_TERMS), np.int32)


@kernel
def align(
    left: NDArray[np.void],
    right: NDArray[np.void],
    lexicon: Lexicon,
    columns: NDArray[np.uint64],
    matches: NDArray[np.int32],
) -> None:
    """Fill `matches[0]` for the left terms and `matches[1]` for the right; see `unpack`."""
    signs, details, reaches = lexicon.signs, lexicon.detail, lexicon.reach
    no_match = BITS // 2 << PARTNER_BITS
    for j in range(len(right)):
        for block in range(BLOCKS):
            columns[block, j] = sign_block(right[j], signs, block)
        columns[_SOUND, j], columns[_STEM, j] = right[j]["sound"], right[j]["stem"]
        columns[_COUNTRY, j] = _country(right[j], details, reaches)
        matches[1, j] = no_match
    own = np.empty(BLOCKS, np.uint64)
    for i in range(len(left)):
        for block in range(BLOCKS):
            own[block] = sign_block(left[i], signs, block)
        sound, stem = np.uint64(left[i]["sound"] or _NONE), np.uint64(left[i]["stem"] or _NONE)
        country, best = _country(left[i], details, reaches), np.int32(no_match)
        least_abroad = np.int32(_LEAST_DISTANCE_ABROAD if country else 0)
        for j in range(len(right)):
            differing = np.uint64(0)
            for block in range(BLOCKS):
                differing += count_bits(own[block] ^ columns[block, j])
            # Names with the same consonants, and words that start alike, are drawn nearer.
            eighths = 4 if columns[_SOUND, j] == sound else 5 if columns[_STEM, j] == stem else 8
            distance = np.int32(np.int32(differing) * np.int32(eighths) >> 3)
            # Austria is not Australia, however alike the two sound.
            abroad = (columns[_COUNTRY, j] != 0) & (columns[_COUNTRY, j] != country)
            distance = max(distance, least_abroad if abroad else np.int32(0))
            best = min(best, np.int32(distance << PARTNER_BITS | j))
            matches[1, j] = min(matches[1, j], np.int32(distance << PARTNER_BITS | i))
        matches[0, i] = best


@kernel
def _country(term: np.void, details: NDArray[np.uint8], reaches: NDArray[np.uint8]) -> np.uint64:
    """0 where the term is no place, or its country is a guess from a part or a near word."""
    is_sure = term["kind"] == PLACE and term["blur"] == 0 and reaches[term["concept"]] == FULL_REACH
    return np.uint64(details[term["concept"]] if is_sure else 0)


@kernel
def unpack(match: int) -> tuple[int, float]:
    """The partner's place on the other side, and its similarity from 0 to 1."""
    return match & ((1 << PARTNER_BITS) - 1), COSINE[match >> PARTNER_BITS]
