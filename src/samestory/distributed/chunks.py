"""Rows that lie in Ray's object store, as Arrow tables end to end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import ray

from samestory.distributed.tasks import Reference, fetch, results, start_stream
from samestory.models.protocol import Rows
from samestory.sources.options import Notice, ReadCounts

Item = TypeVar("Item")


class Selection(NamedTuple):
    """Some rows of some tables. A task that is given it fetches those tables alone."""

    tables: list[Reference]
    places: list[Rows]
    order: Rows

    def load(self, *names: str) -> pa.Table:
        """The named columns, or all."""
        parts = []
        for reference, places in zip(self.tables, self.places, strict=True):
            table = fetch(reference)
            parts.append((table.select(names) if names else table).take(places))
        return pa.concat_tables(parts).take(self.order)


@dataclass(frozen=True)
class Chunks:
    tables: list[Reference]
    starts: Rows
    """The first row of each table, and then the number of rows."""

    @classmethod
    def of(cls, tables: list[Reference], sizes: Iterable[int]) -> "Chunks":
        return cls(tables, np.cumsum([0, *sizes]))

    @property
    def rows(self) -> int:
        return int(self.starts[-1])

    def select(self, rows: Rows) -> Selection:
        chunk = np.searchsorted(self.starts, rows, "right") - 1
        by_chunk = np.argsort(chunk, kind="stable")
        used, firsts = np.unique(chunk[by_chunk], return_index=True)
        places = np.split((rows - self.starts[chunk])[by_chunk], firsts[1:])
        return Selection(
            [self.tables[at] for at in used.tolist() or [0]], places, np.argsort(by_chunk)
        )


def read_chunks(
    pieces: list[list[Path]],
    read: Callable[[list[Path], ReadCounts], Iterable[Item]],
    to_table: Callable[[Sequence[Item]], pa.Table],
    size: int,
    counts: ReadCounts,
) -> Chunks:
    """One task reads each piece. There is always a table, if only an empty one."""

    def read_piece(paths: list[Path]) -> Iterator[pa.Table | ReadCounts]:
        tally = ReadCounts()
        items = iter(read(paths, tally))
        while chunk := list(islice(items, size)):
            yield to_table(chunk)
        yield tally

    tables = []
    for stream in [start_stream(read_piece, paths) for paths in pieces]:
        *chunks, tally = stream
        _add(counts, fetch(tally))
        tables += chunks
    tables = tables or [ray.put(to_table([]))]
    return Chunks.of(tables, results(len, zip(tables)))


def _add(counts: ReadCounts, more: ReadCounts) -> None:
    counts.rows += more.rows
    counts.empty_rows += more.empty_rows
    counts.problems += more.problems
    for kind, notice in more.notices.items():
        counts.notices.setdefault(kind, Notice(notice.first)).count += notice.count
