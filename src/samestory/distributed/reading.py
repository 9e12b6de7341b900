"""Reads files on the nodes, in chunks, and numbers their rows."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from typing import Generic, TypeVar

from samestory.distributed.parcels import Parcels
from samestory.sources.options import Notice, ReadCounts

Item = TypeVar("Item")

_CHUNK_BITS = 32


@dataclass(frozen=True)
class Chunks(Generic[Item]):
    parcels: Parcels[list[Item]]
    """Each is keyed by the number of its first row."""
    rows: int
    count: int


def read_chunks(
    pieces: list[list[Path]],
    read: Callable[[list[Path], ReadCounts], Iterable[Item]],
    size: int,
    counts: ReadCounts,
) -> Chunks[Item]:
    def read_piece(
        piece: int, paths: list[Path]
    ) -> Iterator[tuple[int, tuple[list[Item], ReadCounts | None]]]:
        tally, key = ReadCounts(), piece << _CHUNK_BITS
        items = iter(read(paths, tally))
        while chunk := list(islice(items, size)):
            yield key, (chunk, None)
            key += 1
        yield key, ([], tally)

    chunks = Parcels.numbered(pieces).map(read_piece).kept()
    lengths = {}
    for key, (length, tally) in chunks.map(lambda key, got: [(key, (len(got[0]), got[1]))]):
        if tally:
            _add(counts, tally)
        else:
            lengths[key] = length
    keys = sorted(lengths)
    starts = dict(zip(keys, accumulate(map(lengths.__getitem__, keys), initial=0), strict=False))
    numbered = chunks.map(lambda key, got: [(starts[key], got[0])] if got[0] else [])
    return Chunks(numbered, sum(lengths.values()), len(keys))


def announce(step: str) -> None:
    logging.getLogger("samestory").info("%s...", step)


def _add(counts: ReadCounts, more: ReadCounts) -> None:
    counts.rows += more.rows
    counts.empty_rows += more.empty_rows
    counts.problems += more.problems
    for kind, notice in more.notices.items():
        counts.notices.setdefault(kind, Notice(notice.first)).count += notice.count
