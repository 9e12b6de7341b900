"""A reranker behind the fast model: it scores every pair, and links only the doubtful ones."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.evidence import Evidence
from samestory.models.excerpts import pack, unpack
from samestory.models.fast.model import FastEncoded, FastModel
from samestory.models.protocol import (
    DOUBTFUL,
    Equivalents,
    KeyTerm,
    PairFilter,
    Rows,
    Scores,
    Terms,
    Words,
)
from samestory.models.reranker import FastScores, PairScores, Reranker
from samestory.progress import track

_PAIRS_IN_A_BATCH = 256
_READINGS_KEPT = 50_000
_LENGTH_BYTES = 4


@dataclass(frozen=True, eq=False, repr=False)
class CascadeModel:
    """The fast model also finds the candidates and the reprints, and gives the evidence."""

    fast: FastModel
    reranker: Reranker[Any]
    doubtful: tuple[float, float] = DOUBTFUL
    _readings: LRUCache[bytes, Any] = field(
        init=False, default_factory=lambda: LRUCache(_READINGS_KEPT)
    )
    _lock: Lock = field(init=False, default_factory=Lock)

    @property
    def mean_score(self) -> float:
        return self.reranker.mean_score

    @property
    def fingerprint(self) -> str:
        return f"{self.fast.fingerprint}-excerpts-1"

    def encode(self, articles: Iterable[Article]) -> "CascadeEncoded":
        excerpts: list[bytes] = []

        def keeping_excerpts() -> Iterator[Article]:
            for article in articles:
                excerpts.append(pack(article))
                yield article

        return CascadeEncoded(self, self.fast.encode(keeping_excerpts()), excerpts)

    def decode(self, records: Iterable[bytes]) -> "CascadeEncoded":
        excerpts: list[bytes] = []

        def fast_records() -> Iterator[bytes]:
            for record in records:
                end = _LENGTH_BYTES + int.from_bytes(record[:_LENGTH_BYTES])
                excerpts.append(record[_LENGTH_BYTES:end])
                yield record[end:]

        return CascadeEncoded(self, self.fast.decode(fast_records()), excerpts)

    def explain(self, a: Article, b: Article) -> Evidence:
        return self.fast.explain(a, b)

    def key_terms(self, articles: Sequence[Article]) -> list[list[KeyTerm]]:
        return self.fast.key_terms(articles)

    def equivalents(self, id_: int) -> Equivalents:
        return self.fast.equivalents(id_)

    def words(self, texts: Sequence[str]) -> Words:
        return self.fast.words(texts)

    def rerank(self, pairs: list[tuple[bytes, bytes]], first: FastScores) -> PairScores:
        """Score pairs of packed excerpts. Those read lately are not read again."""
        with self._lock:
            found = {side: self._readings.get(side) for pair in pairs for side in pair}
            if unread := [side for side, reading in found.items() if reading is None]:
                found.update(
                    zip(unread, self.reranker.read(list(map(unpack, unread))), strict=True)
                )
                self._readings.update(found)
            return self.reranker.rerank([(found[a], found[b]) for a, b in pairs], first)


@dataclass(frozen=True, eq=False, repr=False)
class CascadeEncoded:
    model: CascadeModel
    fast: FastEncoded
    excerpts: list[bytes]
    wanted: PairFilter | None = None

    @property
    def vectors(self) -> NDArray[np.int8]:
        return self.fast.vectors

    @property
    def sketches(self) -> NDArray[np.uint16]:
        return self.fast.sketches

    @property
    def days(self) -> NDArray[np.float64]:
        return self.fast.days

    def reranking(self, wanted: PairFilter) -> "CascadeEncoded":
        return replace(self, wanted=wanted)

    def terms(self, rows: Rows | None = None) -> Terms:
        return self.fast.terms(rows)

    def records(self) -> list[bytes]:
        both = zip(self.excerpts, self.fast.records(), strict=True)
        return [len(kept).to_bytes(_LENGTH_BYTES) + kept + record for kept, record in both]

    def score(self, left: Rows, right: Rows) -> Scores:
        scores = self.fast.score(left, right)
        for part, found in self._reranked(left, right, np.arange(len(left))):
            for name, values in vars(found.scores).items():
                getattr(scores, name)[part] = values
        return scores

    def link(self, left: Rows, right: Rows) -> NDArray[np.float32]:
        links = self.fast.link(left, right)
        low, high = self.model.doubtful
        doubtful = (
            self.wanted(left, right, links) if self.wanted else (links >= low) & (links <= high)
        )
        for part, found in self._reranked(left, right, np.flatnonzero(doubtful)):
            links[part] = found.links
        return links

    def _reranked(self, left: Rows, right: Rows, asked: Rows) -> Iterator[tuple[Rows, PairScores]]:
        starts = range(0, len(asked), _PAIRS_IN_A_BATCH)
        parts = (asked[start : start + _PAIRS_IN_A_BATCH] for start in starts)
        for part in track(parts, "Reranking pairs", total=len(asked), size=len):
            a, b = left[part], right[part]
            first = fast_scores(self.fast, a, b)
            pairs = [
                (self.excerpts[one], self.excerpts[other]) for one, other in zip(a, b, strict=True)
            ]
            yield part, self.model.rerank(pairs, first)


def fast_scores(encoded: FastEncoded, left: Rows, right: Rows) -> FastScores:
    return FastScores(
        encoded.score(left, right), encoded.link(left, right), encoded.costs(left, right)
    )
