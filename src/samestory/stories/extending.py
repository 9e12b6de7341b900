"""Lets new articles join stories that exist, without taking any of those apart."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.stories.candidates import distinct_pairs
from samestory.stories.grouping import join_parts, mean_links
from samestory.stories.shards import Linker

_SMALL_PART = 4
_FRAGMENT = 5
_YOUNG_STORY = 8
_ODDS_TO_MERGE = 2.0
_ODDS_WHILE_YOUNG = 1.5


@dataclass(frozen=True)
class Groups:
    """The rows of each label, end to end."""

    labels: Rows
    members: Rows
    starts: Rows
    sizes: Rows

    @classmethod
    def of(cls, labels: Rows) -> "Groups":
        present, sizes = np.unique(labels, return_counts=True)
        return cls(present, np.argsort(labels, kind="stable"), np.cumsum(sizes) - sizes, sizes)

    def links(self, encoded: Linker, one: Rows, other: Rows, least: float) -> NDArray[np.float64]:
        """The mean link between each two labels."""
        one, other = np.searchsorted(self.labels, one), np.searchsorted(self.labels, other)
        return mean_links(encoded, self.members, self.starts, self.sizes, one, other, least)


def extend(
    encoded: Linker,
    parts: Rows,
    stored: NDArray[np.bool_],
    new: Rows,
    known: Rows,
    among_new: tuple[Rows, Rows],
    apart: Collection[tuple[int, int]],
    strictness: float,
) -> Rows:
    """Join parts, which are groups of new articles and samples of known stories.

    Each row's label in `parts` is a row of its part, and `stored` marks the samples. `new` and
    `known` are pairs of rows that may belong together, and `among_new` has such pairs of two new
    rows. The pairs of labels in `apart` never end up in one story.
    """
    linked = np.isin(parts, parts[new])
    # The articles of a small part may each fit a known story better than they fit each other.
    rows = np.arange(len(parts))
    loose = linked & (np.bincount(parts)[parts] <= _SMALL_PART) & ~np.isin(parts, parts[known])
    freed = loose[among_new[0]] & (parts[among_new[0]] == parts[among_new[1]])
    left = np.concatenate([new, among_new[0][freed], rows[loose]])
    right = np.concatenate([known, among_new[1][freed], parts[loose]])
    parts = np.where(loose, rows, parts)
    caution = partial(_caution, stored)
    stories = join_parts(encoded, rows, parts, left, right, strictness, linked, caution)
    for story in {stories[a] for a, b in apart if stories[a] == stories[b]}:
        rows = np.flatnonzero(stories == story)
        stories[rows] = _join_except(encoded, parts, parts[rows], apart, strictness)
    return stories


def _caution(
    stored: NDArray[np.bool_], labels: Rows, one: Rows, other: Rows
) -> NDArray[np.float64]:
    """How many times the usual odds each two groups need, since a join is for good.

    Stored stories are compared again and again, so two of like size need more; a fragment still
    joins a large story as usual. A young story needs more too: what nearly fits it is often the
    first article of a look-alike story, whose others are yet to come.
    """
    sizes, is_stored = np.bincount(labels), np.bincount(labels, stored) > 0
    alike = (sizes[one] <= _FRAGMENT) == (sizes[other] <= _FRAGMENT)
    merging = is_stored[one] & is_stored[other] & alike
    larger = np.maximum(sizes[one], sizes[other])
    young = (is_stored[one] | is_stored[other]) & (larger > 1) & (larger <= _YOUNG_STORY)
    return np.where(merging, _ODDS_TO_MERGE, 1.0) * np.where(young, _ODDS_WHILE_YOUNG, 1.0)


def _join_except(
    encoded: Linker,
    parts: Rows,
    chosen: Rows,
    apart: Collection[tuple[int, int]],
    strictness: float,
) -> Rows:
    """Join the chosen parts again, best link first, skipping each join that is ruled out."""
    labels = np.unique(chosen)
    ruled = np.intersect1d(labels, list(apart))
    one, other = distinct_pairs(np.repeat(ruled, len(labels)), np.tile(labels, len(ruled)))
    links = Groups.of(parts).links(encoded, one, other, strictness)
    story = {label: label for label in labels.tolist()}
    rules = [(a, b) for a, b in apart if a in story and b in story]
    for edge in np.argsort(-links, kind="stable")[: (links >= strictness).sum()]:
        ends = {story[one[edge]], story[other[edge]]}
        if not any({story[a], story[b]} == ends for a, b in rules):
            story = {label: min(ends) if at in ends else at for label, at in story.items()}
    return np.array([story[label] for label in chosen.tolist()], np.int64)
