"""Overlapping partitions, laid out from a sample so that likely matches meet in one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import faiss
import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows

Days = NDArray[np.float64]
"""Since 1970, and NaN where there is no date."""

_SHORTEST_PERIOD = 7
_OVERLAP_DAYS = 3
_MOST_UNDATED = 0.01
_CELLS_BESIDE_A_PERIOD = 2
_FEWEST_VISITS, _MOST_VISITS = 2, 10
_SAMPLED_FOR_A_CELL = 64
_LARGEST_SAMPLE = 400_000


@dataclass(frozen=True)
class Period:
    """A span of time, cut into vector cells. Each article in it goes to its nearest few."""

    start: float
    end: float
    centres: NDArray[np.float32]
    visits: int

    def holds(self, days: Days) -> NDArray[np.bool_]:
        return _within(days, self.start, self.end)


def sampled_share(articles: int, size: int) -> float:
    cells = _visits(articles / size) * articles / size
    return min(_SAMPLED_FOR_A_CELL * cells, _LARGEST_SAMPLE, articles / 4) / articles


def lay_out(vectors: NDArray[np.int8], days: Days, articles: int, size: int) -> list[Period]:
    """From a sample of that many articles, partitions of about `size`.

    Beside the periods there is always one that holds every article, dated or not, since the
    model joins a clear match however far apart the dates are.
    """
    fill = articles / max(len(days), 1) / size
    periods = []
    if np.isnan(days).sum() <= _MOST_UNDATED * len(days) and (cuts := _cuts(days, 1 / fill)):
        for start, end in pairwise([-math.inf, *cuts, math.inf]):
            inside = _within(days, start, end + _OVERLAP_DAYS)
            periods.append(_period(start, end + _OVERLAP_DAYS, vectors[inside], fill))
    return [*periods, _period(-math.inf, math.inf, vectors, fill, bool(periods))]


def partitions_of(
    periods: list[Period], vectors: NDArray[np.int8], days: Days
) -> Iterator[tuple[int, Rows]]:
    """The number of each partition that some of these articles go to, and which they are."""
    first = 0
    for period in periods:
        inside = np.flatnonzero(period.holds(days))
        if len(inside):
            closeness = vectors[inside].astype(np.float32) @ period.centres.T
            cells = np.argpartition(-closeness, period.visits - 1)[:, : period.visits].ravel()
            order = np.argsort(cells, kind="stable")
            used, starts = np.unique(cells[order], return_index=True)
            members = np.split(inside[order // period.visits], starts[1:])
            yield from zip((first + used).tolist(), members, strict=True)
        first += len(period.centres)


def _within(days: Days, start: float, end: float) -> NDArray[np.bool_]:
    if start == -math.inf and end == math.inf:
        return np.ones(len(days), bool)
    return (days >= start) & (days < end)


def _cuts(days: Days, room: float) -> list[float]:
    """The borders of periods that each last a week or more and fill at least half a partition."""
    ordered = np.sort(days[~np.isnan(days)])
    cuts, at = [], 0
    while at < len(ordered):
        cuts.append(float(ordered[at]))
        week_later = int(np.searchsorted(ordered, ordered[at] + _SHORTEST_PERIOD))
        at = max(at + math.ceil(room / 2), week_later)
    return cuts[1:]


def _visits(loads: float) -> int:
    """The more cells there are, the more of them two matches need in order to share one."""
    return min(_FEWEST_VISITS + math.ceil(math.log2(max(loads, 1))), _MOST_VISITS)


def _period(
    start: float, end: float, vectors: NDArray[np.int8], fill: float, is_spare: bool = False
) -> Period:
    loads = len(vectors) * fill
    visits = _CELLS_BESIDE_A_PERIOD if is_spare else _visits(loads)
    cells = min(math.ceil(loads * visits), len(vectors))
    if loads <= 1 or cells <= visits:
        return Period(start, end, np.zeros((1, vectors.shape[1]), np.float32), 1)
    points = vectors.astype(np.float32)
    faiss.normalize_L2(points)
    means = faiss.Kmeans(points.shape[1], cells, niter=8, spherical=True, min_points_per_centroid=1)
    means.train(points)
    return Period(start, end, np.asarray(means.centroids), visits)
