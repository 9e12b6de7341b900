"""Average linkage over a sparse graph."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.protocol import Rows

Nodes = NDArray[np.int32]
"""Half the size of `Rows`: the edges are the largest arrays of a large collection."""


def average_linkage(
    sizes: Rows, left: Rows | Nodes, right: Rows | Nodes, links: NDArray[np.floating], least: float
) -> Rows:
    """Merge nodes while the mean link between two groups reaches `least`.

    A node stands for `sizes` articles, and a pair without an edge counts as 0, so one article that
    is linked to two stories cannot join them. Returns the lowest node of each node's group.

    Each round merges all groups that are each other's best match. For average linkage that gives
    the same groups as merging the single best pair each time.
    """
    parent, weights = np.arange(len(sizes)), sizes.astype(np.float64)
    one, other = np.minimum(left, right, dtype=np.int32), np.maximum(left, right, dtype=np.int32)
    means, count = links.astype(np.float32), len(links)
    while count:
        count = _merge_best(parent, weights, one[:count], other[:count], means[:count], least)
    return roots(parent)


@kernel
def _merge_best(
    parent: Rows,
    weights: NDArray[np.float64],
    one: Nodes,
    other: Nodes,
    means: NDArray[np.float32],
    least: float,
) -> int:
    """One round. The edges between the new groups overwrite the old, and their count returns."""
    best, chosen = np.zeros(len(parent), np.float32), np.full(len(parent), -1)
    for edge in range(len(one)):
        for node in (one[edge], other[edge]):
            # Among equal edges a scattered order lets many merge in one round.
            if means[edge] > best[node] or (
                means[edge] == best[node] and _scatter(edge) < _scatter(chosen[node])
            ):
                best[node], chosen[node] = means[edge], edge
    shares = np.ones(len(parent))  # of each old group in its new one
    for edge in range(len(one)):
        a, b = one[edge], other[edge]
        if chosen[a] == edge and chosen[b] == edge and means[edge] >= least:
            parent[b], total = a, weights[a] + weights[b]
            shares[a], shares[b], weights[a] = weights[a] / total, weights[b] / total, total

    # Edges that now join the same two groups are added up. Each lower node lists its edges.
    heads, following = np.full(len(parent), -1, np.int32), np.empty(len(one), np.int32)
    for edge in range(len(one)):
        a, b = one[edge], other[edge]
        # A mean never rises above the best of its parts, so some groups are final.
        if parent[a] == parent[b] or min(best[a], best[b]) < least:
            one[edge] = -1
            continue
        means[edge] *= shares[a] * shares[b]
        one[edge], other[edge] = min(parent[a], parent[b]), max(parent[a], parent[b])
        following[edge], heads[one[edge]] = heads[one[edge]], edge
    chosen[:] = -1
    for node in range(len(parent)):
        edge = heads[node]
        while edge >= 0:
            twin = chosen[other[edge]]
            if twin >= 0 and one[twin] == node:
                means[twin] += means[edge]
                one[edge] = -1
            else:
                chosen[other[edge]] = edge
            edge = following[edge]
    count = 0
    for edge in range(len(one)):
        if one[edge] >= 0:
            one[count], other[count], means[count] = one[edge], other[edge], means[edge]
            count += 1
    return count


@kernel
def _scatter(edge: int) -> int:
    return edge * 0x9E3779B1 & 0xFFFFFFFF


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
