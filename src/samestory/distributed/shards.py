"""Encodings in Ray's object store, in the order of time, for the grouping of the local path."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from samestory.distributed.chunks import Chunks, Selection
from samestory.distributed.job import Job
from samestory.distributed.tasks import results, start
from samestory.models.protocol import Rows
from samestory.stories.shards import Result, Task, time_ranks
from samestory.stories.windows import Days


@dataclass(frozen=True)
class RayShards:
    job: Job
    shards: Chunks
    size: int
    ranks: Rows

    @classmethod
    def of(cls, job: Job, encodings: Chunks, days: Days, size: int) -> Self:
        """Most pairs are close in time, so a task then needs few shards from other nodes."""
        ranks = time_ranks(days)
        parts = np.split(np.argsort(ranks), range(size, len(ranks), size))
        tables = [
            start(Selection.load, encodings.select(rows), "record", "vector") for rows in parts
        ]
        return cls(job, Chunks.of(tables, map(len, parts)), size, ranks)

    def map_vectors(self, step: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        return results(_on_vectors, ((step, self._select(rows), *more) for rows, *more in tasks))

    def map_encoded(self, step: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        calls = ((step, self.job, self._select(rows), *more) for rows, *more in tasks)
        return results(_on_encoded, calls)

    def _select(self, rows: Rows) -> Selection:
        return self.shards.select(self.ranks[rows])


def _on_vectors(step: Callable[..., Result], rows: Selection, *arguments: Any) -> Result:
    column = rows.load("vector")["vector"].combine_chunks()
    vectors = column.flatten().to_numpy().reshape(-1, column.type.list_size)
    return step(*_writable(vectors, *arguments))


def _on_encoded(step: Callable[..., Result], job: Job, rows: Selection, *arguments: Any) -> Result:
    return step(job.model.decode(rows.load("record")["record"].to_pylist()), *_writable(*arguments))


def _writable(*arrays: Any) -> list[Any]:
    """Ray's arrays are read-only, for which Numba would compile each kernel again."""
    return [np.array(array) for array in arrays]
