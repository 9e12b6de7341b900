"""Agenda setting: how much outlets or languages cover the same stories, and who is first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

COLUMNS = (
    "a",
    "b",
    "a_stories",
    "b_stories",
    "shared",
    "share_of_a",
    "overlap",
    "a_first",
    "b_first",
    "ties",
    "order_unknown",
)


@dataclass(frozen=True)
class Coverage:
    """Each list, and each row and column of a matrix, follows `names`."""

    names: list[str]
    stories: list[int]
    """How many stories each covers."""
    shared: list[list[int]]
    """How many stories both cover."""
    earlier: list[list[int]]
    """In how many of those the row surely published before the column."""
    ties: list[list[int]]
    """In how many of those both have the same time."""

    def unknown(self, row: int, column: int) -> int:
        """In how many shared stories a missing date, or a date without a time, hides the order."""
        known = self.earlier[row][column] + self.earlier[column][row] + self.ties[row][column]
        return self.shared[row][column] - known

    def share(self, row: int, column: int) -> float:
        """The part of the row's stories that the column covers too."""
        return self.shared[row][column] / max(self.stories[row], 1)

    def overlap(self, row: int, column: int) -> float:
        """Of the stories that either covers, the part that both do (Jaccard's index)."""
        both = self.shared[row][column]
        return both / max(self.stories[row] + self.stories[column] - both, 1)

    def rows(self) -> Iterator[dict[str, Any]]:
        """A row for each ordered pair of names."""
        for i, j in np.ndindex(len(self.names), len(self.names)):
            if i != j:
                counts = (self.stories[i], self.stories[j], self.shared[i][j])
                parts = (round(self.share(i, j), 4), round(self.overlap(i, j), 4))
                cells = (self.names[i], self.names[j], *counts, *parts)
                order = self.earlier[i][j], self.earlier[j][i], self.ties[i][j], self.unknown(i, j)
                yield dict(zip(COLUMNS, (*cells, *order), strict=True))


def measure_coverage(names: Sequence[str], reports: Iterable[ArrayLike]) -> Coverage:
    """`reports` has for each name a row a story: its id, and the span of its first report."""
    tables = [np.array(own, np.float64).reshape(-1, 3) for own in reports]
    stories = [table[:, 0].astype(np.int64) for table in tables]
    shared, earlier, ties = np.zeros((3, len(names), len(names)), np.int64)
    for row, own in enumerate(stories):
        covers = np.zeros(1 + max(other.max(initial=0) for other in stories), np.bool_)
        spans = np.full((len(covers), 2), np.nan)
        covers[own], spans[own] = True, tables[row][:, 1:]
        for column, other in enumerate(stories):
            (start, end), (other_start, other_end) = spans[other].T, tables[column][:, 1:].T
            shared[row, column] = covers[other].sum()
            earlier[row, column] = (end < other_start).sum()
            ties[row, column] = ((end == other_start) & (start == other_end)).sum()
    counts = shared.diagonal(), shared, earlier, ties
    return Coverage(list(names), *(matrix.tolist() for matrix in counts))
