"""Agenda setting: how much outlets or languages cover the same stories, and who is first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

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
    """In how many of those the row published before the column. Ties and no date count for none."""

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
                yield dict(
                    zip(COLUMNS, (*cells, self.earlier[i][j], self.earlier[j][i]), strict=True)
                )


def measure_coverage(
    names: Sequence[str], reports: Iterable[Sequence[tuple[int, float | None]]]
) -> Coverage:
    """`reports` has, for each name, its stories and when it first published on each."""
    tables = [np.array(own, np.float64).reshape(-1, 2) for own in reports]
    stories = [table[:, 0].astype(np.int64) for table in tables]
    shared, earlier = np.zeros((2, len(names), len(names)), np.int64)
    for row, own in enumerate(stories):
        covers = np.zeros(1 + max(other.max(initial=0) for other in stories), np.bool_)
        times = np.full(len(covers), np.nan)
        covers[own], times[own] = True, tables[row][:, 1]
        for column, other in enumerate(stories):
            shared[row, column] = covers[other].sum()
            earlier[row, column] = (times[other] < tables[column][:, 1]).sum()
    return Coverage(list(names), shared.diagonal().tolist(), shared.tolist(), earlier.tolist())
