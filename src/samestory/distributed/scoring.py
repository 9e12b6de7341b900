"""`score` on Ray: each wanted article is encoded once and sent to the chunks of its pairs."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.comparison import SCORE_COLUMNS, absent, judge_pairs, score_cells
from samestory.distributed.encoding import ARTICLES_IN_A_CHUNK
from samestory.distributed.job import Job
from samestory.distributed.parcels import by_key
from samestory.distributed.reading import announce, read_chunks
from samestory.distributed.writing import ROWS_IN_A_PART, write_parts
from samestory.sources.identity import index_by_id
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.reading import read_articles
from samestory.sources.tables.columns import Row
from samestory.sources.tables.pairs import Pair, to_pair
from samestory.sources.tables.rows import read_rows


@dataclass(frozen=True)
class Request:
    chunk: int
    ids: list[str]


class Side(NamedTuple):
    id: str
    record: bytes
    problem: str | None
    has_body: bool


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
    pairs = read_chunks(pieces, read_pairs, min(ROWS_IN_A_PART, size), counts)
    articles = read_chunks(
        job.pieces,
        lambda paths, tally: read_articles(paths, job.reading, tally),
        ARTICLES_IN_A_CHUNK,
        counts,
    )
    # These tasks hold texts, which are several times the size of encodings.
    buckets = 1 + 4 * articles.rows // size

    def bucket_of(id_: str) -> int:
        return zlib.crc32(id_.encode(errors="surrogatepass")) % buckets

    def requests(chunk: int, table: list[Pair]) -> Iterator[tuple[int, Request]]:
        ids = dict.fromkeys(id_ for pair in table for id_ in (pair.id1, pair.id2))
        return ((key, Request(chunk, some)) for key, some in by_key((bucket_of(i), i) for i in ids))

    def offers(_: int, chunk: list[Article]) -> Iterable[tuple[int, list[Article]]]:
        return by_key((bucket_of(str(article.id).strip()), article) for article in chunk)

    def score(chunk: int, parts: list[list[Pair] | list[Side]]) -> Iterator[tuple[int, list[Row]]]:
        items = [item for part in parts for item in part]
        table, sides = (
            [i for i in items if isinstance(i, Pair)],
            [i for i in items if isinstance(i, Side)],
        )
        yield chunk, list(_rows(job, table, sides, fill))

    announce(f"Encoding and scoring {pairs.rows:,} pairs")
    wanted = pairs.parcels.map(requests).beside(articles.parcels.map(offers))
    sides = wanted.gather(buckets, lambda _, parts: _encode(job, parts)).kept()
    scored = pairs.parcels.beside(sides).gather(pairs.count, score).kept()
    tallies = dict(
        scored.map(lambda key, rows: [(key, (list(rows[0]), sum(not r["problem"] for r in rows)))])
    )
    announce("Writing")
    write_parts(scored, output, tallies[0][0] if tallies else ("pair_id", *SCORE_COLUMNS), ".csv")
    return pairs.rows, sum(count for _, count in tallies.values())


def _encode(job: Job, parts: list[Request | list[Article]]) -> Iterator[tuple[int, list[Side]]]:
    requests = [part for part in parts if isinstance(part, Request)]
    ids = dict.fromkeys(id_ for request in requests for id_ in request.ids)
    offered = (article for part in parts if isinstance(part, list) for article in part)
    known = index_by_id(article for article in offered if str(article.id).strip() in ids)
    articles = [clean(known.get(id_) or absent(id_)) for id_ in ids]
    found = zip(ids, articles, job.model.encode(articles).records(), strict=True)
    sides = {
        id_: Side(id_, record, article.problem, id_ in known and bool(known[id_].text))
        for id_, article, record in found
    }
    return ((request.chunk, [sides[id_] for id_ in request.ids]) for request in requests)


def _rows(job: Job, table: list[Pair], sides: list[Side], fill: bool) -> Iterator[Row]:
    places = {side.id: place for place, side in enumerate(sides)}
    numbered = [(places[pair.id1], places[pair.id2]) for pair in table]
    encoded = job.model.decode(side.record for side in sides)
    results = judge_pairs(encoded, [side.problem for side in sides], numbered)
    mean = job.model.mean_score if fill else None
    for pair, (a, b), result in zip(table, numbered, results, strict=True):
        yield pair.columns | score_cells(result, sides[a].has_body and sides[b].has_body, mean)
