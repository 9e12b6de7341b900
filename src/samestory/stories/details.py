"""What grouping needs to know of articles besides their encodings."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.protocol import Rows

NO_OUTLET = 0
OPENING = 120
"""How many characters a copy that was cut short shares with the whole text, at least."""


@dataclass(frozen=True)
class Details:
    """A column for each detail, with a row for each article."""

    titles: NDArray[np.object_]
    outlets: NDArray[np.uint32]
    """CRC32 of the source."""
    lengths: Rows
    """Of the text."""
    openings: NDArray[np.uint32]
    """CRC32 of the text's opening."""
    has_time: NDArray[np.bool_]

    @classmethod
    def of(cls, articles: Sequence[Article], lengths: Iterable[int] | None = None) -> Self:
        """Where `lengths` are given, the articles need only the start of their texts."""
        return cls(
            np.array([article.title for article in articles], object),
            np.array([_crc(article.source or "") for article in articles], np.uint32),
            np.fromiter((len(a.text) for a in articles) if lengths is None else lengths, np.int64),
            np.array([_crc(article.text[:OPENING]) for article in articles], np.uint32),
            np.array([article.has_time for article in articles], bool),
        )

    @classmethod
    def blank(cls, count: int) -> Self:
        return cls.of([Article()])[np.zeros(count, np.int64)]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, c.name) for p in parts]) for c in fields(cls)))

    def __getitem__(self, rows: Rows) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))


def _crc(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
