"""A judge behind the fast model: it scores every pair, and links only the doubtful ones."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.evidence import Evidence
from samestory.models.excerpts import pack, unpack
from samestory.models.fast.features import ELSEWHERE
from samestory.models.fast.model import FastEncoded, FastModel
from samestory.models.judge import FirstOpinion, Judge, Opinion
from samestory.models.protocol import DOUBTFUL, KeyTerm, PairFilter, Rows, Scores, Terms, Words
from samestory.progress import track

_PAIRS_IN_A_BATCH = 256
_READINGS_KEPT = 50_000
_LENGTH_BYTES = 4


@dataclass(frozen=True, eq=False, repr=False)
class CascadeModel:
    """The fast model also finds the candidates and the reprints, and gives the evidence."""

    fast: FastModel
    judge: Judge[Any]
    doubtful: tuple[float, float] = DOUBTFUL
    _readings: LRUCache[bytes, Any] = field(
        init=False, default_factory=lambda: LRUCache(_READINGS_KEPT)
    )
    _lock: Lock = field(init=False, default_factory=Lock)

    @property
    def mean_score(self) -> float:
        return self.judge.mean_score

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

    def words(self, texts: Sequence[str]) -> Words:
        return self.fast.words(texts)

    def second_opinion(self, pairs: list[tuple[bytes, bytes]], first: FirstOpinion) -> Opinion:
        """The judge's opinion of pairs of packed excerpts. Those read lately are not read again."""
        with self._lock:
            found = {side: self._readings.get(side) for pair in pairs for side in pair}
            if unread := [side for side, reading in found.items() if reading is None]:
                found.update(zip(unread, self.judge.read(list(map(unpack, unread))), strict=True))
                self._readings.update(found)
            return self.judge.judge([(found[a], found[b]) for a, b in pairs], first)


class Focus(NamedTuple):
    """What a grouping wants judged. A pair that its two drafts agree on is settled."""

    doubtful: tuple[float, float]
    loose: Rows
    """Each row's group where the fast model groups loosely."""
    strict: Rows


@dataclass(frozen=True, eq=False, repr=False)
class CascadeEncoded:
    model: CascadeModel
    fast: FastEncoded
    excerpts: list[bytes]
    focus: Focus | None = None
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
        for part, opinion in self._opinions(left, right, np.arange(len(left))):
            for name, values in vars(opinion.scores).items():
                getattr(scores, name)[part] = values
        return scores

    def link(self, left: Rows, right: Rows) -> NDArray[np.float32]:
        links = self.fast.link(left, right)
        low, high = (self.focus or self.model).doubtful
        doubtful = (links >= low) & (links <= high)
        if self.wanted:
            doubtful = self.wanted(left, right, links)
        if self.focus:
            _, loose, strict = self.focus
            doubtful &= (loose[left] == loose[right]) != (strict[left] == strict[right])
        for part, opinion in self._opinions(left, right, np.flatnonzero(doubtful)):
            links[part] = opinion.links
        return links

    def _opinions(self, left: Rows, right: Rows, asked: Rows) -> Iterator[tuple[Rows, Opinion]]:
        starts = range(0, len(asked), _PAIRS_IN_A_BATCH)
        parts = (asked[start : start + _PAIRS_IN_A_BATCH] for start in starts)
        for part in track(parts, "Judging pairs", total=len(asked), size=len):
            a, b = left[part], right[part]
            first = first_opinion(self.fast, a, b)
            pairs = [
                (self.excerpts[one], self.excerpts[other]) for one, other in zip(a, b, strict=True)
            ]
            yield part, self.model.second_opinion(pairs, first)


def first_opinion(encoded: FastEncoded, left: Rows, right: Rows) -> FirstOpinion:
    features = encoded.model.reader.features(encoded.encoding, left, right)
    return FirstOpinion(
        encoded.score(left, right), encoded.link(left, right), features[:, ELSEWHERE]
    )
