"""Joins the stories that overlapping partitions found, and packs them into bundles."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from samestory.compiled import kernel
from samestory.models.protocol import Rows

_SMALLER_SIDES = (1, 8, 64)


class Links(NamedTuple):
    """Pairs of rows that a partition put in one story."""

    left: Rows
    right: Rows
    binding: bool = False
    """Their story fills so much of the partition that it may be larger than any bundle."""


def bundle_rows(rows: int, links: Callable[[], Iterable[Links]], size: int, largest: int) -> Rows:
    """Each row's bundle, of about `size` rows. Linked rows share one, up to `largest` of them.

    In dense news, links chain most stories together. Small sets are therefore joined first, so
    that a chain which has to be cut is cut between stories, and not inside one. Binding links
    are never cut: a bundle grows to hold their story, which counts as `size` rows at most.
    """
    parent, sizes = np.arange(rows), np.ones(rows, np.int64)
    for left, right, binding in links():
        if binding:
            _unite(parent, sizes, left, right, rows, rows)
    np.minimum(sizes, size, out=sizes)
    for smaller in (*_SMALLER_SIDES, largest):
        for left, right, _ in links():
            _unite(parent, sizes, left, right, smaller, largest)
    _number_bundles(parent, sizes, size)
    return sizes


@kernel
def _unite(parent: Rows, sizes: Rows, left: Rows, right: Rows, smaller: int, largest: int) -> None:
    """The lowest row of a set is its root."""
    for link in range(len(left)):
        a, b = _root(parent, left[link]), _root(parent, right[link])
        if a != b and min(sizes[a], sizes[b]) <= smaller and sizes[a] + sizes[b] <= largest:
            parent[max(a, b)] = min(a, b)
            sizes[min(a, b)] = sizes[a] + sizes[b]


@kernel
def _root(parent: Rows, row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row


@kernel
def _number_bundles(parent: Rows, sizes: Rows, size: int) -> None:
    """Overwrites each row's size with its bundle, since these are the largest arrays of a job."""
    bundle, filled = 0, 0
    for row in range(len(parent)):
        if parent[row] != row:
            sizes[row] = sizes[parent[row]]
            continue
        if filled and filled + sizes[row] > size:
            bundle, filled = bundle + 1, 0
        filled += sizes[row]
        sizes[row] = bundle
