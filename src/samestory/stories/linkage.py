"""Average linkage over a sparse graph."""

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows


def average_linkage(
    sizes: Rows, left: Rows, right: Rows, links: NDArray[np.floating], threshold: float
) -> Rows:
    """Merge nodes while the mean link between two groups reaches the threshold.

    A node stands for `sizes` articles, and a pair without an edge counts as 0, so one article that
    is linked to two stories cannot join them. Returns the lowest node of each node's group.

    Each round merges all groups that are each other's best match. For average linkage that gives
    the same groups as merging the single best pair each time.
    """
    parent = np.arange(len(sizes))
    weights = sizes.astype(np.float64)
    totals = links * weights[left] * weights[right]
    while len(left):
        means = totals / (weights[left] * weights[right])
        best = np.zeros(len(sizes))
        np.maximum.at(best, left, means)
        np.maximum.at(best, right, means)
        # A mean never rises above the best of its parts, so these groups are final.
        alive = (best[left] >= threshold) & (best[right] >= threshold)
        tied = np.flatnonzero(alive & (means == best[left]) & (means == best[right]))
        # Among equal edges a scattered order lets many merge in one round.
        ranks = (left[tied] * 0x9E3779B1 + right[tied] * 0x85EBCA6B) % (1 << 31) << 32 | tied
        first = np.full(len(sizes), np.iinfo(np.int64).max)
        np.minimum.at(first, left[tied], ranks)
        np.minimum.at(first, right[tied], ranks)
        merged = tied[(first[left[tied]] == ranks) & (first[right[tied]] == ranks)]
        parent[right[merged]] = left[merged]
        weights[left[merged]] += weights[right[merged]]
        left, right, totals = _sum_edges(parent[left[alive]], parent[right[alive]], totals[alive])
    return roots(parent)


def roots(parent: Rows) -> Rows:
    while not np.array_equal(parent, grandparent := parent[parent]):
        parent = grandparent
    return parent


def components(count: int, left: Rows, right: Rows) -> Rows:
    """The lowest node that each node is connected to."""
    parent = np.arange(count)
    while len(left):
        np.minimum.at(parent, np.maximum(left, right), np.minimum(left, right))
        parent = roots(parent)
        apart = parent[left] != parent[right]
        left, right = parent[left[apart]], parent[right[apart]]
    return parent


def _sum_edges(
    left: Rows, right: Rows, totals: NDArray[np.float64]
) -> tuple[Rows, Rows, NDArray[np.float64]]:
    apart = left != right
    keys = (np.minimum(left, right) << 32 | np.maximum(left, right))[apart]
    keys, edge = np.unique(keys, return_inverse=True)
    return keys >> 32, keys & 0xFFFFFFFF, np.bincount(edge, totals[apart]).astype(np.float64)
