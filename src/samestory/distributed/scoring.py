"""`score` on Ray: each wanted article is encoded once, and fetched by the chunks of its pairs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.comparison import SCORE_COLUMNS, absent, judge_pairs, score_cells
from samestory.distributed import columns
from samestory.distributed.chunks import Chunks, Selection, read_chunks
from samestory.distributed.job import ARTICLES_IN_A_CHUNK, Job
from samestory.distributed.tasks import announce, results, start
from samestory.distributed.writing import ROWS_IN_A_PART, write_parts
from samestory.models.protocol import Rows
from samestory.sources.identity import index_by_id
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.reading import read_articles
from samestory.sources.tables.columns import Row
from samestory.sources.tables.pairs import Pair, to_pair
from samestory.sources.tables.rows import read_rows

_ABSENT = -1


def score_on_ray(
    job: Job,
    pieces: list[list[Path]],
    output: Path | None,
    fill: bool,
    size: int,
    counts: ReadCounts,
) -> tuple[int, int]:
    """Write a row for each pair. Returns how many there are, and how many were scored."""

    def read_pairs(paths: list[Path], tally: ReadCounts) -> Iterator[Pair]:
        options = ReadOptions(encoding=job.reading.encoding)
        return (to_pair(*row) for path in paths for row in read_rows(path, options, tally))

    announce("Reading")
    pairs = read_chunks(pieces, read_pairs, _pair_table, min(ROWS_IN_A_PART, size), counts)
    articles = read_chunks(
        job.pieces,
        lambda paths, tally: read_articles(paths, job.reading, tally),
        columns.from_articles,
        ARTICLES_IN_A_CHUNK,
        counts,
    )
    sides = _find_sides(pairs, articles)

    announce(f"Encoding and scoring {pairs.rows:,} pairs")
    wanted = np.unique(sides[sides != _ABSENT])
    batches = np.split(wanted, np.searchsorted(wanted, articles.starts[1:-1]))
    tables = [start(_encode, job, articles.select(rows)) for rows in batches]
    encodings = Chunks.of(tables, map(len, batches))
    scored = []
    for table, own in zip(pairs.tables, np.split(sides, 2 * pairs.starts[1:-1]), strict=True):
        rows = np.unique(own[own != _ABSENT])
        places = np.where(own == _ABSENT, _ABSENT, np.searchsorted(rows, own))
        selection = encodings.select(np.searchsorted(wanted, rows))
        scored.append(start(_score, job, table, selection, places, fill))
    tallies = list(results(_tally, zip(scored)))
    announce("Writing")
    write_parts(_rows, lambda: zip(scored), output, tallies[0][0], job.settings, ".csv")
    return pairs.rows, sum(count for _, count in tallies)


def _pair_table(pairs: Sequence[Pair]) -> pa.Table:
    return pa.table(
        {
            "id1": columns.from_texts(pair.id1 for pair in pairs),
            "id2": columns.from_texts(pair.id2 for pair in pairs),
            "cells": columns.from_cells(pair.columns for pair in pairs),
        }
    )


def _ids_of_sides(pairs: pa.Table) -> list[str]:
    both = zip(columns.to_texts(pairs["id1"]), columns.to_texts(pairs["id2"]), strict=True)
    return [id_ for pair in both for id_ in pair]


def _find_sides(pairs: Chunks, articles: Chunks) -> Rows:
    """The row of the article on each side of each pair, end to end."""

    def ids_in(table: pa.Table) -> pa.Array:
        return columns.from_texts(id_.strip() for id_ in columns.to_texts(table["id"]))

    def wanted_in(table: pa.Table) -> pa.Array:
        return columns.from_texts(_ids_of_sides(table))

    ids = pa.chunked_array(list(results(ids_in, zip(articles.tables))))
    wanted = pa.chunked_array(list(results(wanted_in, zip(pairs.tables))))
    firsts = pc.index_in(ids, ids).to_numpy()
    sides: Rows = pc.index_in(wanted, ids).fill_null(_ABSENT).to_numpy().astype(np.int64)
    # An id that stands for two different articles is refused.
    later = np.flatnonzero((firsts != np.arange(len(firsts))) & np.isin(firsts, sides))
    batches = np.split(later, range(ARTICLES_IN_A_CHUNK, len(later), ARTICLES_IN_A_CHUNK))
    repeats = ((articles.select(np.concatenate([firsts[rows], rows])),) for rows in batches)
    list(results(lambda rows: len(index_by_id(columns.to_articles(rows.load()))), repeats))
    return sides


def _encode(job: Job, rows: Selection) -> pa.Table:
    given = columns.to_articles(rows.load())
    articles = list(map(clean, given))
    return pa.table(
        {
            "record": pa.array(job.model.encode(articles).records(), pa.large_binary()),
            "problem": columns.from_texts(article.problem for article in articles),
            "has_body": pa.array([bool(article.text) for article in given], pa.bool_()),
        }
    )


def _score(job: Job, pairs: pa.Table, rows: Selection, places: Rows, fill: bool) -> pa.Table:
    """The pairs' own cells, and a column for each of `SCORE_COLUMNS`."""
    table, places = rows.load(), places.copy()
    missing = np.flatnonzero(places == _ABSENT)
    places[missing] = len(table) + np.arange(len(missing))
    ids = _ids_of_sides(pairs)
    records = table["record"].to_pylist() + job.model.encode([Article()]).records() * len(missing)
    problems = columns.to_texts(table["problem"]) + [absent(ids[at]).problem for at in missing]
    has_body = table["has_body"].to_pylist() + [False] * len(missing)
    numbered = [(a, b) for a, b in places.reshape(-1, 2).tolist()]
    found = judge_pairs(job.model.decode(records), problems, numbered)
    mean = job.model.mean_score if fill else None
    cells = [
        score_cells(result, has_body[a] and has_body[b], mean)
        for (a, b), result in zip(numbered, found, strict=True)
    ]
    scores = {name: [row[name] for row in cells] for name in SCORE_COLUMNS}
    return pa.table({"cells": pairs["cells"], **scores})


def _rows(scored: pa.Table) -> list[Row]:
    both = zip(
        columns.to_cells(scored["cells"]), scored.select(SCORE_COLUMNS).to_pylist(), strict=True
    )
    return [own | scores for own, scores in both]


def _tally(scored: pa.Table) -> tuple[list[str], int]:
    """The names of the columns, and how many pairs were scored."""
    [first] = _rows(scored[:1]) or [dict.fromkeys(("pair_id", *SCORE_COLUMNS))]
    return list(first), scored["problem"].null_count
