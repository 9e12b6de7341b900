"""Nearest neighbours by Hamming distance between the signs of vectors.

Codes are sorted into cells by k-means, and a search reads only the cells nearest to its query.
`cluster` keeps the cells in memory, and a store keeps them in SQLite.
"""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import count_bits, kernel, map_on_cores
from samestory.models.protocol import Rows

Codes = NDArray[np.uint64]
Distances = NDArray[np.int32]

BITS = 512
_WORDS = BITS // 64
_QUERIES_IN_A_BATCH = 512
_ROWS_AT_ONCE = 16_384
_TRAINING_CODES_A_CELL = 48
_TRAINING_ROUNDS = 6


def signs(vectors: NDArray[np.int8]) -> Codes:
    codes = np.zeros((len(vectors), _WORDS), np.uint64)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        packed = np.packbits(vectors[start : start + _ROWS_AT_ONCE, :BITS] > 0, axis=1)
        codes.view(np.uint8)[start : start + _ROWS_AT_ONCE, : packed.shape[1]] = packed
    return codes


def search(codes: Codes, queries: Codes, count: int) -> tuple[Distances, Rows]:
    """The distances and rows of each query's nearest codes, nearest first. -1 stands for none."""
    everything = np.zeros((len(queries), 1), np.int64)
    return search_cells(codes, np.array([0, len(codes)]), everything, queries, count)


def search_cells(
    codes: Codes, starts: Rows, cells: Rows, queries: Codes, count: int
) -> tuple[Distances, Rows]:
    """Like `search`, in each query's row of `cells`. Cell `n` begins at row `starts[n]`."""
    distances = np.zeros((len(queries), count), np.int32)
    found = np.full((len(queries), count), -1)
    # Numba compiles again for read-only or strided arrays.
    codes, queries = (np.require(each, requirements=["C", "W"]) for each in (codes, queries))
    cells = np.ascontiguousarray(cells)

    def fill(start: int) -> None:
        part = slice(start, start + _QUERIES_IN_A_BATCH)
        _search(codes, starts, cells[part], queries[part], distances[part], found[part])

    batches = range(0, len(queries), _QUERIES_IN_A_BATCH)
    list(map_on_cores(fill, batches) if len(batches) > 1 else map(fill, batches))
    return distances, found


def nearest_centres(centres: Codes, codes: Codes) -> Rows:
    return search(centres, codes, 1)[1][:, 0]


def train_centres(codes: Codes, count: int) -> Codes:
    """By k-means on an even sample."""
    sample = codes[:: max(len(codes) // (count * _TRAINING_CODES_A_CELL), 1)].copy()
    centres = sample[:: len(sample) // count][:count].copy()
    for _ in range(_TRAINING_ROUNDS):
        cells = nearest_centres(centres, sample)
        order = np.argsort(cells, kind="stable")
        used, starts = np.unique(cells[order], return_index=True)
        for cell, members in zip(used, np.split(sample[order], starts[1:]), strict=True):
            centres[cell] = centre_of(members)
    return centres


def centre_of(codes: Codes) -> Codes:
    """The code whose every bit is that of the majority."""
    ones = np.unpackbits(codes.view(np.uint8), axis=1).sum(0, dtype=np.int32)
    return np.packbits(2 * ones > len(codes)).view(np.uint64)


@kernel
def _search(
    codes: Codes, starts: Rows, cells: Rows, queries: Codes, distances: Distances, found: Rows
) -> None:
    count = found.shape[1]
    for row in range(len(queries)):
        nearest, rows = distances[row], found[row]
        query = queries[row]
        nearest[:] = limit = BITS + 1
        for cell in cells[row]:
            words = codes[starts[cell] : starts[cell + 1]].reshape(-1)
            for item in range(len(words) // _WORDS):
                distance = np.int64(0)
                for word in range(_WORDS):
                    distance += np.int64(count_bits(words[_WORDS * item + word] ^ query[word]))
                if distance < limit:
                    place = count - 1
                    while place and nearest[place - 1] > distance:
                        nearest[place], rows[place] = nearest[place - 1], rows[place - 1]
                        place -= 1
                    nearest[place], rows[place] = distance, starts[cell] + item
                    limit = nearest[count - 1]
