"""Finds the few articles that each might share a story with."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import dot, kernel, map_on_cores
from samestory.models.protocol import Rows
from samestory.stories import index
from samestory.stories.shards import Vectors, map_pairs, map_vectors
from samestory.stories.windows import Days, windows

NEIGHBOURS = 20
LEAST_COSINE = 0.27
_SHORTLIST = 64
_CELL_SIZE = 256
_CELLS_SEARCHED = 48  # so that a search costs the same at any scale
_QUERIES_WITHOUT_CELLS = 256  # so few are compared with everything sooner than cells are made
_QUERIES_IN_A_BATCH = 512

Cosines = NDArray[np.float32]


class Neighbours(NamedTuple):
    """Each query's nearest items, side by side and the nearest first."""

    queries: Rows
    items: Rows
    cosines: Cosines


def neighbours_by_window(
    vectors: Vectors, rows: Rows, days: Days, wanted: NDArray[np.bool_] | None = None
) -> Iterator[Neighbours]:
    """The neighbours of the wanted `rows` among all of them, as places in `rows`."""
    chosen = [
        (items, queries if wanted is None else queries[wanted[queries]])
        for items, queries in windows(days)
    ]
    chosen = [(items, queries) for items, queries in chosen if len(queries) or wanted is None]
    tasks = ((rows[items], np.searchsorted(items, queries)) for items, queries in chosen)
    for (items, _), found in zip(chosen, map_vectors(vectors, nearest, tasks), strict=True):
        yield Neighbours(items[found.queries], items[found.items], found.cosines)


def nearest(vectors: NDArray[np.int8], queries: Rows, items: Rows | None = None) -> Neighbours:
    """An index over the vectors' signs makes a shortlist, and the exact cosine picks from it."""
    items = np.arange(len(vectors)) if items is None else items
    if len(items) < 2 or len(queries) == 0:
        return Neighbours(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))
    codes, norms = index.signs(vectors), _norms(vectors)
    centres = codes[:1]
    if len(items) > _CELLS_SEARCHED * _CELL_SIZE and len(queries) > _QUERIES_WITHOUT_CELLS:
        centres = index.train_centres(codes[items], len(items) // _CELL_SIZE)
    cells = index.nearest_centres(centres, codes)
    # Queries of one cell read the same cells, which then stay in the processor's cache.
    items, queries = (rows[np.argsort(cells[rows], kind="stable")] for rows in (items, queries))
    starts, by_cell = np.searchsorted(cells[items], np.arange(len(centres) + 1)), codes[items]

    def search(start: int) -> Neighbours:
        batch = queries[start : start + _QUERIES_IN_A_BATCH]
        _, probed = index.search(centres, codes[batch], min(_CELLS_SEARCHED, len(centres)))
        _, found = index.search_cells(by_cell, starts, probed, codes[batch], _SHORTLIST)
        own = np.broadcast_to(batch[:, None], found.shape)
        found = np.where(found >= 0, items[found], own)
        cosines = _cosines(vectors, norms, own.flatten(), found.ravel()).reshape(found.shape)
        cosines[found == own] = 0
        best = np.argsort(-cosines, axis=1, kind="stable")[:, :NEIGHBOURS]
        found, cosines = np.take_along_axis(found, best, 1), np.take_along_axis(cosines, best, 1)
        close = cosines >= LEAST_COSINE
        return Neighbours(np.repeat(batch, close.sum(1)), found[close], cosines[close])

    batches = map_on_cores(search, range(0, len(queries), _QUERIES_IN_A_BATCH))
    return Neighbours(*map(np.concatenate, zip(*batches, strict=True)))


def pair_keys(left: Rows, right: Rows) -> Rows:
    """One number for each pair, whichever of the two comes first."""
    keys: Rows = np.minimum(left, right) << 32 | np.maximum(left, right)
    return keys


def distinct_pairs(left: Rows, right: Rows) -> tuple[Rows, Rows]:
    """Each pair of two different rows once, the lower first, in order."""
    keys = np.sort(pair_keys(left, right)[left != right])
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return keys >> 32, keys & 0xFFFFFFFF


def pair_cosines(vectors: Vectors, left: Rows, right: Rows) -> Cosines:
    if not isinstance(vectors, np.ndarray):
        return map_pairs(vectors, vectors.map_vectors, pair_cosines, left, right)
    return _cosines(vectors, _norms(vectors), left, right)


def _norms(vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)
    norms: NDArray[np.float32] = np.sqrt(np.maximum(squares, 1), dtype=np.float32)
    return norms


@kernel
def _cosines(
    vectors: NDArray[np.int8], norms: NDArray[np.float32], left: Rows, right: Rows
) -> Cosines:
    cosines = np.empty(len(left), np.float32)
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        cosines[pair] = dot(vectors[a], vectors[b]) / (norms[a] * norms[b])
    return cosines
