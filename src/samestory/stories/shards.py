"""Encodings that are too many for memory. Each step loads only the rows that it needs.

Grouping is the same wherever they lie: in memory, in a temporary file, or on the nodes of Ray.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Encoded, PairFilter, Rows
from samestory.stories.windows import Days

Result = TypeVar("Result")
Links = NDArray[np.float32]
Task = tuple[Rows, *tuple[Any, ...]]
"""The rows to load, and the further arguments of the step."""


class Shards(Protocol):
    """Runs a step for each task, on the vectors or the encodings of its rows, in their order."""

    @property
    def size(self) -> int:
        """How many rows, neighbours in time, are cheap to load together."""

    @property
    def ranks(self) -> Rows:
        """Each row's place in the order of time."""

    def map_vectors(
        self, step: Callable[..., Result], tasks: Iterable[Task]
    ) -> Iterator[Result]: ...

    def map_encoded(
        self, step: Callable[..., Result], tasks: Iterable[Task]
    ) -> Iterator[Result]: ...


Vectors = NDArray[np.int8] | Shards


class Linker(Protocol):
    """The part of `Encoded` that grouping needs."""

    @property
    def vectors(self) -> Vectors: ...

    @property
    def sketches(self) -> NDArray[np.uint16]: ...

    @property
    def days(self) -> Days: ...

    @property
    def fast(self) -> "Linker": ...

    def reranking(self, wanted: PairFilter) -> "Linker": ...

    def link(self, left: Rows, right: Rows) -> Links: ...


@dataclass(frozen=True, eq=False)
class Sharded:
    """A `Linker` over shards."""

    vectors: Shards
    sketches: NDArray[np.uint16]
    days: Days
    has_reranker: bool
    wanted: PairFilter | None = None

    @property
    def fast(self) -> Self:
        return replace(self, has_reranker=False, wanted=None) if self.has_reranker else self

    def reranking(self, wanted: PairFilter) -> Self:
        return replace(self, wanted=wanted) if self.has_reranker else self

    def link(self, left: Rows, right: Rows) -> Links:
        shards = self.vectors
        links = map_pairs(shards, shards.map_encoded, _fast_links, left, right)
        if self.wanted:
            asked = self.wanted(left, right, links)
            links[asked] = map_pairs(
                shards, shards.map_encoded, _reranked_links, left[asked], right[asked]
            )
        return links


def _fast_links(encoded: Encoded, left: Rows, right: Rows) -> Links:
    return encoded.fast.link(left, right)


def _reranked_links(encoded: Encoded, left: Rows, right: Rows) -> Links:
    return encoded.reranking(lambda _, __, links: np.ones(len(links), bool)).link(left, right)


def map_vectors(
    vectors: Vectors, step: Callable[..., Result], tasks: Iterable[Task]
) -> Iterator[Result]:
    if isinstance(vectors, np.ndarray):
        return (step(vectors[rows], *arguments) for rows, *arguments in tasks)
    return vectors.map_vectors(step, tasks)


def map_pairs(
    shards: Shards,
    run: Callable[[Callable[..., Links], Iterable[Task]], Iterator[Links]],
    step: Callable[[Any, Rows, Rows], Links],
    left: Rows,
    right: Rows,
) -> Links:
    """A value for each pair, from tasks that each load at most twice the shards' size."""
    ranks = shards.ranks
    shard = np.minimum(ranks[left], ranks[right]) // shards.size
    keys = shard << 32 | np.maximum(ranks[left], ranks[right])
    order = np.argsort(keys, kind="stable")
    # A task takes the pairs of one shard, up to as many distinct partners as a shard has rows.
    partners = np.cumsum(np.diff(keys[order], prepend=-1) != 0)
    partners -= partners[np.searchsorted(shard[order], shard[order])]
    cuts = np.flatnonzero(np.diff(shard[order] << 32 | partners // shards.size)) + 1
    batches = np.split(order, cuts) if len(order) else []

    def task(batch: Rows) -> Task:
        rows, places = np.unique(np.concatenate([left[batch], right[batch]]), return_inverse=True)
        return rows, places[: len(batch)], places[len(batch) :]

    values = np.empty(len(left), np.float32)
    for batch, found in zip(batches, run(step, map(task, batches)), strict=True):
        values[batch] = found
    return values


def map_runs(
    shards: Shards,
    run: Callable[[Callable[..., Result], Iterable[Task]], Iterator[Result]],
    step: Callable[[Any, Rows, Rows, Rows], Result],
    members: Rows,
    starts: Rows,
    sizes: Rows,
) -> Iterator[tuple[Rows, Result]]:
    """Batches of whole runs of members, such as stories: their numbers, and the step's result.

    The step gets the members, starts and sizes of its batch.
    """
    by_time = np.argsort(shards.ranks[members[starts]])
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes[by_time]) // shards.size)) + 1
    batches = np.split(by_time, cuts)

    def task(runs: Rows) -> Task:
        rows = rows_of_runs(members, starts[runs], sizes[runs])
        return rows, np.arange(len(rows)), np.cumsum(sizes[runs]) - sizes[runs], sizes[runs]

    return zip(batches, run(step, map(task, batches)), strict=True)


def rows_of_runs(members: Rows, starts: Rows, sizes: Rows) -> Rows:
    places: Rows = np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
    return members[places]


def time_ranks(days: Days) -> Rows:
    return np.argsort(np.argsort(days, kind="stable"))
