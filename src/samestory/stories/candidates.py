"""Finds the few articles that each might share a story with."""

import faiss
import numpy as np
from numpy.typing import NDArray

from samestory.compiled import dot, kernel, map_on_cores
from samestory.models.protocol import Rows
from samestory.progress import track

NEIGHBOURS = 20
LEAST_COSINE = 0.27
_SHORTLIST = 64
# The index is searched in this many cells of this size, so a search costs the same at any scale.
_CELL_SIZE = 256
_CELLS_SEARCHED = 48
_QUERIES_WITHOUT_CELLS = 8192  # so few are compared with everything sooner than cells are made
_QUERIES_IN_A_BATCH = 1024


def near_pairs(vectors: NDArray[np.int8], items: Rows, queries: Rows) -> tuple[Rows, Rows]:
    """Pair each query with its nearest items. Both are rows of `vectors`.

    An index over the vectors' signs makes a shortlist, and the exact cosine picks from it.
    """
    if len(items) < 2 or len(queries) == 0:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    index = _build_index(_signs(vectors, items), len(queries))
    norms = _norms(vectors)

    def search(start: int) -> tuple[Rows, Rows]:
        faiss.omp_set_num_threads(1)  # holds for this worker thread alone
        batch = queries[start : start + _QUERIES_IN_A_BATCH]
        _, found = index.search(_signs(vectors, batch), _SHORTLIST)
        found = np.where(found >= 0, items[found], batch[:, None])
        cosines = _cosines(vectors, norms, batch, found)
        best = np.argsort(-cosines, axis=1, kind="stable")[:, :NEIGHBOURS]
        close = np.take_along_axis(cosines, best, 1) >= LEAST_COSINE
        return np.repeat(batch, close.sum(1)), np.take_along_axis(found, best, 1)[close]

    starts = range(0, len(queries), _QUERIES_IN_A_BATCH)
    left, right = zip(
        *track(map_on_cores(search, starts), "Finding candidates", len(starts)), strict=True
    )
    return np.concatenate(left), np.concatenate(right)


def distinct_pairs(left: Rows, right: Rows) -> tuple[Rows, Rows]:
    """Each pair of two different rows once, the lower first, in order."""
    keys = np.sort((np.minimum(left, right) << 32 | np.maximum(left, right))[left != right])
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return keys >> 32, keys & 0xFFFFFFFF


def _signs(vectors: NDArray[np.int8], rows: Rows) -> NDArray[np.uint8]:
    parts = np.array_split(rows, 1 + len(rows) // 20_000)
    return np.concatenate([np.packbits(vectors[part] > 0, axis=1) for part in parts])


def _build_index(codes: NDArray[np.uint8], queries: int) -> faiss.IndexBinary:
    cells = len(codes) // _CELL_SIZE
    index: faiss.IndexBinary = faiss.IndexBinaryFlat(8 * codes.shape[1])
    if cells > _CELLS_SEARCHED and queries > _QUERIES_WITHOUT_CELLS:
        index = by_cell = faiss.IndexBinaryIVF(index, index.d, cells)
        by_cell.nprobe = _CELLS_SEARCHED
        by_cell.cp.niter, by_cell.cp.max_points_per_centroid = 6, 48
        by_cell.train(codes)
    index.add(codes)
    return index


def _norms(vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)
    norms: NDArray[np.float32] = np.sqrt(np.maximum(squares, 1), dtype=np.float32)
    return norms


@kernel
def _cosines(
    vectors: NDArray[np.int8], norms: NDArray[np.float32], queries: Rows, found: Rows
) -> NDArray[np.float32]:
    cosines = np.zeros(found.shape, np.float32)
    for row in range(len(queries)):
        query = queries[row]
        for column in range(found.shape[1]):
            item = found[row, column]
            total = dot(vectors[query], vectors[item])
            cosines[row, column] = (item != query) * total / (norms[query] * norms[item])
    return cosines
