"""Cuts a dated collection into windows, so that a search holds only the articles of some days."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows

Days = NDArray[np.float64]
"""Since 1970, and NaN where there is no date."""

_QUERIES = 32_768
_MARGIN_DAYS = 4
_ITEMS_FOR_A_QUERY = 8  # at most, or indexing the items would cost more than searching them


class Window(NamedTuple):
    items: Rows
    queries: Rows
    """Those of the items whose neighbours are sought here. Each row is a query once."""


def windows(days: Days) -> Iterator[Window]:
    """In the order of time, and with the rows of each in ascending order.

    A query meets all that is undated or within four days of it. In a thin collection it meets
    more, since a window also reaches half its number of queries to each side.
    """
    if len(days) <= _QUERIES:
        yield Window(np.arange(len(days)), np.arange(len(days)))
        return
    by_time, dated = np.argsort(days, kind="stable"), int(np.isfinite(days).sum())
    ordered, undated = days[by_time[:dated]], by_time[dated:]

    def around(start: int, end: int) -> Rows:
        if start >= dated:
            return undated
        first = np.searchsorted(ordered, ordered[start] - _MARGIN_DAYS)
        last = np.searchsorted(ordered, ordered[end - 1] + _MARGIN_DAYS, "right")
        first, last = min(first, start - _QUERIES // 2), max(last, end + _QUERIES // 2)
        return np.concatenate([by_time[max(first, 0) : min(last, dated)], undated])

    start = 0
    while start < len(days):
        count = max(_QUERIES, len(around(start, start + 1)) // _ITEMS_FOR_A_QUERY)
        end = min(start + count, dated if start < dated else len(days))
        yield Window(np.sort(around(start, end)), np.sort(by_time[start:end]))
        start = end
