"""Articles and encodings as Arrow tables, which the tasks of a node read without a copy."""

import pickle
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from samestory.article import Article
from samestory.models.protocol import Encoded

_TEXTS = ("title", "description", "text", "lang", "url", "source", "problem", "origin")


def from_articles(articles: Sequence[Article]) -> pa.Table:
    return pa.table(
        {name: from_texts(getattr(article, name) for article in articles) for name in _TEXTS}
        | {
            "id": from_texts(str(article.id) for article in articles),
            "id_is_number": pa.array([isinstance(a.id, int) for a in articles], pa.bool_()),
            # As text, since each keeps its own offset from UTC.
            "published": from_texts(
                a.published.isoformat() if a.published else None for a in articles
            ),
            "date_only": pa.array([article.date_only for article in articles], pa.bool_()),
            "extra": from_cells(article.extra for article in articles),
        }
    )


def to_articles(table: pa.Table) -> list[Article]:
    columns = {name: to_texts(table[name]) for name in _TEXTS} | {
        "id": to_ids(table),
        "published": [
            text and datetime.fromisoformat(text) for text in to_texts(table["published"])
        ],
        "date_only": table["date_only"].to_pylist(),
        "extra": to_cells(table["extra"]),
    }
    rows = zip(*columns.values(), strict=True)
    return [Article(**dict(zip(columns, row, strict=True))) for row in rows]


def to_ids(table: pa.Table) -> list[Any]:
    found = zip(to_texts(table["id"]), table["id_is_number"].to_pylist(), strict=True)
    return [int(id_) if is_number else id_ for id_, is_number in found]


def from_encoded(encoded: Encoded) -> pa.Table:
    vectors = np.ascontiguousarray(encoded.vectors)
    return pa.table(
        {
            "record": pa.array(encoded.records(), pa.large_binary()),
            "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]),
        }
    )


def from_texts(texts: Iterable[str | None]) -> pa.Array:
    """As bytes, since an id or a source may hold half of an emoji, which Arrow's strings refuse."""
    encoded = [None if text is None else text.encode(errors="surrogatepass") for text in texts]
    return pa.array(encoded, pa.large_binary())


def to_texts(column: pa.ChunkedArray) -> list[Any]:
    return [None if b is None else b.decode(errors="surrogatepass") for b in column.to_pylist()]


def from_cells(rows: Iterable[dict[str, Any]]) -> pa.Array:
    """The user's own cells must come back exactly, and one column of theirs can mix any types."""
    return pa.array([pickle.dumps(row) if row else None for row in rows], pa.large_binary())


def to_cells(column: pa.ChunkedArray) -> list[dict[str, Any]]:
    return [pickle.loads(cells) if cells else {} for cells in column.to_pylist()]
