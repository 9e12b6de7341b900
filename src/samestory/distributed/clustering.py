"""`cluster` on Ray.

Overlapping partitions are each grouped, a little loosely. Groups that share an article then go to
one bundle, whichever partitions they came from, and the local path's grouping decides there.
"""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from samestory.distributed.bundles import Links, bundle_rows
from samestory.distributed.encoding import Entry, encode_collection
from samestory.distributed.job import Job
from samestory.distributed.parcels import Parcels, Shared, by_key
from samestory.distributed.partitions import Days, Period, lay_out, partitions_of, sampled_share
from samestory.distributed.reading import Chunks, announce
from samestory.distributed.writing import ROWS_IN_A_PART, write_parts
from samestory.models.dates import day_of
from samestory.models.protocol import Rows
from samestory.sources.options import ReadCounts
from samestory.sources.tables.columns import Row
from samestory.stories.clustering import place_articles
from samestory.stories.grouping import group
from samestory.stories.results import COLUMNS, DETAILS, Placement

_LOOSENESS = 0.7
_PARTITIONS_IN_THE_LARGEST_BUNDLE = 4
_BINDING_SHARE = 0.25

Member = tuple[int, bytes]
"""A row and its record."""
Placed = list[tuple[int, Placement]]


def cluster_on_ray(
    job: Job, output: Path, strictness: float, size: int, counts: ReadCounts
) -> Rows:
    """Write a row for each article, and return the stories' sizes."""
    entries = encode_collection(job, counts)
    bundles = Shared(_bundles(job, entries, strictness, size))

    def to_bundles(start: int, chunk: list[Entry]) -> Iterator[tuple[int, list[Entry]]]:
        keys = bundles.get()[start : start + len(chunk)].tolist()
        yield from by_key(zip(keys, chunk, strict=True))

    def place(bundle: int, parts: list[list[Entry]]) -> Iterator[tuple[int, Placed]]:
        members = sorted((entry for part in parts for entry in part), key=lambda entry: entry.row)
        if readable := [entry for entry in members if entry.record]:
            encoded = job.model.decode(entry.record for entry in readable)
            place_articles([entry.placement for entry in readable], encoded, strictness)
        yield bundle, [(entry.row, entry.placement) for entry in members]

    announce("Settling the stories")
    placed = entries.parcels.map(to_bundles).gather(1 + entries.rows // size, place).kept()
    sizes, numbers = _rank_stories(placed)

    def to_rows(bundle: int, members: Placed) -> Iterator[tuple[int, list[tuple[int, Row]]]]:
        number = numbers.get()[bundle]
        for _, placement in members:
            placement.story = placement.story and int(number[placement.story - 1])
        yield from by_key((row // ROWS_IN_A_PART, (row, p.to_dict())) for row, p in members)

    announce("Writing")
    parts = placed.map(to_rows).gather(
        1 + entries.rows // ROWS_IN_A_PART,
        lambda key, lists: [(key, [row for _, row in sorted(r for rows in lists for r in rows)])],
    )
    write_parts(parts, output, (*COLUMNS, *DETAILS))
    return sizes


def _bundles(job: Job, entries: Chunks[Entry], strictness: float, size: int) -> Rows:
    if entries.rows <= size:
        return np.zeros(entries.rows, np.int64)
    links = _rough_stories(job, entries, strictness * _LOOSENESS, size).in_order().kept()
    largest = _PARTITIONS_IN_THE_LARGEST_BUNDLE * size
    return bundle_rows(entries.rows, lambda: (pairs for _, pairs in links), size, largest)


def _rough_stories(
    job: Job, entries: Chunks[Entry], strictness: float, size: int
) -> Parcels[Links]:
    """Pairs of rows that some partition puts in one story. Larger stories have lower keys."""
    periods = _lay_out(job, entries, size)
    count, shared = sum(len(period.centres) for period in periods), Shared(periods)

    def to_partitions(_: int, chunk: list[Entry]) -> Iterator[tuple[int, list[Member]]]:
        if readable := [entry for entry in chunk if entry.record]:
            for key, places in partitions_of(shared.get(), *_coordinates(job, readable)):
                yield key, [(readable[at].row, readable[at].record) for at in places.tolist()]

    def link(key: int, parts: list[list[Member]]) -> Iterator[tuple[int, Links]]:
        members = sorted((m for part in parts for m in part), key=lambda m: (_draw(m[1]), m[0]))
        rows = np.array([row for row, _ in members])
        encoded = job.model.decode(record for _, record in members)
        story = group(encoded, np.arange(len(rows)), strictness).story
        _, firsts, story = np.unique(story, return_index=True, return_inverse=True)
        first, magnitude = rows[firsts[story]], np.log2(np.bincount(story)[story]).astype(int)
        for level in np.unique(magnitude).tolist():
            chosen = (magnitude == level) & (first != rows)
            binding = 2**level >= _BINDING_SHARE * size
            yield key - level * count, Links(first[chosen], rows[chosen], binding)

    announce(f"Finding stories in {count:,} overlapping partitions")
    return entries.parcels.map(to_partitions).gather(count, link)


def _lay_out(job: Job, entries: Chunks[Entry], size: int) -> list[Period]:
    share = sampled_share(entries.rows, size)

    def sample(_: int, chunk: list[Entry]) -> Iterator[tuple[int, Entry]]:
        return ((_draw(e.record), e) for e in chunk if e.record and _draw(e.record) < share * 2**32)

    drawn = sorted(entries.parcels.map(sample), key=lambda parcel: parcel[0])
    return lay_out(*_coordinates(job, [entry for _, entry in drawn]), entries.rows, size)


def _draw(record: bytes) -> int:
    """A lot below 2**32 that follows from what the article says, and not from where it stands."""
    return zlib.crc32(record)


def _coordinates(job: Job, entries: list[Entry]) -> tuple[NDArray[np.int8], Days]:
    days = np.array([day_of(entry.placement.article) for entry in entries])
    return job.model.decode(entry.record for entry in entries).vectors, days


def _rank_stories(placed: Parcels[Placed]) -> tuple[Rows, Shared[dict[int, Rows]]]:
    """All stories' sizes, and for each bundle the rank of its stories among all, from 1."""

    def sizes_in(bundle: int, members: Placed) -> Iterator[tuple[int, Rows]]:
        yield bundle, np.bincount([p.story for _, p in members if p.story], minlength=1)[1:]

    by_bundle = dict(sorted(placed.map(sizes_in), key=lambda parcel: parcel[0]))
    sizes = np.concatenate([np.empty(0, np.int64), *by_bundle.values()])
    ranks = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    ends = np.cumsum([len(each) for each in by_bundle.values()], dtype=np.int64)
    return sizes, Shared(dict(zip(by_bundle, np.split(ranks, ends), strict=False)))
