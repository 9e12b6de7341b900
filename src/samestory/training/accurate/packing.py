"""Lays short sequences end to end in rows, so that no work is spent on padding."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Packed(NamedTuple):
    """Each array has a row for each run of sequences, and a column for each token."""

    tokens: NDArray[np.int64]
    positions: NDArray[np.int64]
    owners: NDArray[np.int64]
    """The number of a token's sequence. Padding has the first number that no sequence has."""


def pack(sequences: Sequence[list[int]]) -> Packed:
    lengths = np.array([len(tokens) for tokens in sequences])
    width, starts, rows = int(lengths.max()), np.zeros(len(lengths), np.int64), 0
    waiting = deque(np.argsort(-lengths, kind="stable").tolist())
    while waiting:
        used = 0
        # The longest that fit go first, and the shortest fill what is left of the row.
        for end, take in ((0, waiting.popleft), (-1, waiting.pop)):
            while waiting and used + lengths[waiting[end]] <= width:
                number = take()
                starts[number] = rows * width + used
                used += lengths[number]
        rows += 1
    owners = np.repeat(np.arange(len(lengths)), lengths)
    positions = np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]
    packed = Packed(*(np.full((rows, width), fill, np.int64) for fill in (0, 0, len(lengths))))
    for array, values in zip(packed, (np.concatenate(sequences), positions, owners), strict=True):
        array.flat[starts[owners] + positions] = values
    return packed
