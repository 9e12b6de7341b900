"""`cluster` on Ray.

The nodes hold the texts and encodings, and do all the reading, searching and scoring. This process
runs the grouping of the local path over the links that they find, so the stories are the same.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import ray
from numpy.typing import NDArray

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.cleaning.collection import Boilerplate
from samestory.cleaning.language import UsualLanguages, detect_language
from samestory.distributed import columns
from samestory.distributed.chunks import Chunks, Selection, read_chunks
from samestory.distributed.job import ARTICLES_IN_A_CHUNK, Job
from samestory.distributed.shards import RayShards
from samestory.distributed.tasks import announce, fetch, results, start_stream
from samestory.distributed.writing import ROWS_IN_A_PART, write_parts
from samestory.models.protocol import Rows
from samestory.sources.options import ReadCounts
from samestory.sources.reading import read_articles
from samestory.sources.tables.columns import Row
from samestory.stories.clustering import Places, id_hashes, place
from samestory.stories.details import Details
from samestory.stories.headlines import Headline, headline_of
from samestory.stories.members import COLUMNS, DETAILS, Placement
from samestory.stories.shards import Sharded
from samestory.stories.windows import Days


class Summary(NamedTuple):
    """What this process keeps of some articles."""

    readable: NDArray[np.bool_]
    days: Days
    sketches: NDArray[np.uint16]
    id_hashes: Rows
    details: Details
    names: pa.Table
    """Each one's id and headline, which the rows of other articles name."""
    languages: Counter[tuple[str | None, str | None]]


def cluster_on_ray(
    job: Job, output: Path, strictness: float, size: int, counts: ReadCounts
) -> Rows:
    """Write a row for each article, and return the stories' sizes."""

    def read(paths: list[Path], tally: ReadCounts) -> Iterator[Article]:
        for article in map(clean, read_articles(paths, job.reading, tally)):
            tally.problems += bool(article.problem)
            yield article

    announce("Reading and cleaning")
    cleaned = read_chunks(job.pieces, read, columns.from_articles, ARTICLES_IN_A_CHUNK, counts)
    boilerplate = Boilerplate()
    for sightings in results(_sightings, zip(cleaned.tables)):
        boilerplate.sightings.extend(sightings)
    boilerplate.finish()

    announce(f"Encoding {cleaned.rows:,} articles")
    shared = ray.put(boilerplate)
    streams = [start_stream(_encode, job, shared, table) for table in cleaned.tables]
    made = [list(stream) for stream in streams]
    whole = _joined([fetch(references[-1]) for references in made])
    articles, encodings = (Chunks([each[at] for each in made], cleaned.starts) for at in (0, 1))
    shards = RayShards.of(job, encodings, whole.days, size)
    del cleaned, streams, made, encodings

    announce("Finding stories")
    nothing = job.model.encode([])
    encoded = Sharded(shards, whole.sketches, whole.days, nothing.fast is not nothing)
    rows = np.flatnonzero(whole.readable)
    places = place(encoded, rows, whole.details, whole.id_hashes, strictness)

    announce("Writing")
    usual = ray.put(UsualLanguages(whole.languages))

    def part(rows: Rows) -> tuple[Any, ...]:
        own = Places(*(column[rows] for column in places))
        names = whole.names.take(own.lead), whole.names.take(own.original)
        return articles.select(rows), rows, own, *names, usual

    parts = np.split(np.arange(articles.rows), range(ROWS_IN_A_PART, articles.rows, ROWS_IN_A_PART))
    settings = job.settings | {"strictness": strictness, "per": "article", "reader": None}
    write_parts(_rows, lambda: map(part, parts), output, (*COLUMNS, *DETAILS), settings)
    return np.bincount(places.story, minlength=1)[1:]


def _sightings(table: pa.Table) -> Any:
    boilerplate = Boilerplate()
    boilerplate.observe(columns.to_articles(table))
    return boilerplate.sightings


def _encode(job: Job, boilerplate: Boilerplate, table: pa.Table) -> Iterator[pa.Table | Summary]:
    """The articles as they are to be written, their encodings, and their summary."""
    stripped = list(map(boilerplate.strip, columns.to_articles(table)))
    encoded = job.model.encode(Article() if a.problem else a for a in stripped)
    placements = list(map(Placement.of, stripped))
    articles = [placement.article for placement in placements]
    found = [None if article.problem else detect_language(article) for article in articles]
    kept = columns.from_articles(articles).append_column("detected", columns.from_texts(found))
    yield kept
    yield columns.from_encoded(encoded)
    headlines = columns.from_texts(map(headline_of, articles))
    yield Summary(
        np.array([not article.problem for article in articles], bool),
        np.array(encoded.days),
        encoded.sketches,
        id_hashes(article.id for article in articles),
        Details.of(articles, (placement.text_length for placement in placements)),
        kept.select(["id", "id_is_number"]).append_column("headline", headlines),
        Counter((a.source, code) for a, code in zip(articles, found, strict=True) if not a.problem),
    )


def _joined(parts: list[Summary]) -> Summary:
    *arrays, details, names, counts = zip(*parts, strict=True)
    readable, days, sketches, hashes = map(np.concatenate, arrays)
    languages: Counter[tuple[str | None, str | None]] = Counter()
    for own in counts:
        languages.update(own)
    table = pa.concat_tables(names).combine_chunks()
    return Summary(readable, days, sketches, hashes, Details.joined(details), table, languages)


def _rows(
    selection: Selection,
    rows: Rows,
    places: Places,
    leads: pa.Table,
    originals: pa.Table,
    usual: UsualLanguages,
) -> Iterator[Row]:
    table = selection.load()
    found = zip(
        columns.to_articles(table),
        columns.to_texts(table["detected"]),
        columns.to_texts(leads["headline"]),
        columns.to_ids(originals),
        zip(rows.tolist(), *(column.tolist() for column in places), strict=True),
        strict=True,
    )
    for article, code, headline, original_id, numbers in found:
        row, story, size, storyline, lead, original = numbers
        if not story:
            yield Placement(article).to_dict()
            continue
        article.lang = usual.reconsider(article, code)
        copy_of = None if original == row else original_id
        placement = Placement(article, story, size, lead == row, copy_of, storyline=storyline)
        yield placement.to_dict(Headline(article, headline, None))
