"""Cleans a collection and encodes it, a chunk at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.cleaning.collection import Boilerplate, count_repeats
from samestory.distributed.job import Job
from samestory.distributed.parcels import Shared
from samestory.distributed.reading import Chunks, announce, read_chunks
from samestory.sources.options import ReadCounts
from samestory.sources.reading import read_articles
from samestory.stories.results import Placement

ARTICLES_IN_A_CHUNK = 2048
_CHUNKS_IN_A_RANGE = 256

Repeats = tuple[NDArray[np.uint64], NDArray[np.int64]]


class Entry(NamedTuple):
    """An encoded article. One with a problem has an empty record."""

    row: int
    placement: Placement
    record: bytes


def encode_collection(job: Job, counts: ReadCounts) -> Chunks[Entry]:
    def read(paths: list[Path], tally: ReadCounts) -> Iterator[Article]:
        for article in map(clean, read_articles(paths, job.reading, tally)):
            tally.problems += bool(article.problem)
            yield article

    announce("Reading and cleaning")
    chunks = read_chunks(job.pieces, read, ARTICLES_IN_A_CHUNK, counts)
    repeats = Shared(_repeated_lines(chunks))

    def encode(start: int, articles: list[Article]) -> Iterator[tuple[int, list[Entry]]]:
        boilerplate = _observed(articles)
        boilerplate.adopt(*repeats.get())
        articles = [boilerplate.strip(article) for article in articles]
        records = iter(job.model.encode(a for a in articles if not a.problem).records())
        entries = [
            Entry(row, Placement.of(a), b"" if a.problem else next(records))
            for row, a in enumerate(articles, start)
        ]
        yield start, entries

    announce(f"Encoding {chunks.rows:,} articles")
    return Chunks(chunks.parcels.map(encode).kept(), chunks.rows, chunks.count)


def _repeated_lines(chunks: Chunks[Article]) -> Repeats:
    """Count boilerplate over the whole collection. Each task takes a range of the lines' hashes."""
    ranges = 1 + chunks.count // _CHUNKS_IN_A_RANGE

    def sightings(_: int, articles: list[Article]) -> Iterator[tuple[int, NDArray[np.uint64]]]:
        seen = _observed(articles).sightings
        range_of = (seen >> 48) * ranges >> 16
        return ((key, seen[range_of == key]) for key in np.unique(range_of).tolist())

    counted = chunks.parcels.map(sightings).gather(
        ranges, lambda key, parts: [(key, count_repeats(np.concatenate(parts)))]
    )
    found = dict(counted) or {0: count_repeats(np.empty(0, np.uint64))}
    keys, totals = zip(*(found[key] for key in sorted(found)), strict=True)
    return np.concatenate(keys), np.concatenate(totals)


def _observed(articles: list[Article]) -> Boilerplate:
    boilerplate = Boilerplate()
    boilerplate.observe(articles)
    return boilerplate
