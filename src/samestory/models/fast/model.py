"""The fast model: loading, saving, encoding and scoring."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from samestory.article import Article
from samestory.compiled import announce_compiling, map_on_cores
from samestory.models.evidence import Evidence
from samestory.models.fast.alphabet import Alphabet
from samestory.models.fast.encoding import (
    LEAD,
    Encoding,
    Spans,
    encode,
    from_records,
    join,
    to_records,
)
from samestory.models.fast.equivalents import Thesaurus
from samestory.models.fast.explanation import explain
from samestory.models.fast.feature_names import FEATURES
from samestory.models.fast.features import days_between, pair_features
from samestory.models.fast.head import Network, predict, predict_with_costs
from samestory.models.fast.key_terms import key_terms, terms_of, words_of
from samestory.models.fast.lexicon import Lexicon, load_lexicon, save_lexicon
from samestory.models.outputs import (
    LINK,
    OUTPUTS,
    sigmoid,
    to_scores,
)
from samestory.models.protocol import Equivalents, KeyTerm, PairFilter, Rows, Scores, Terms, Words
from samestory.progress import track

LEXICON_FILE = "lexicon.safetensors"
HEAD_FILE = "head.safetensors"

_ENCODING_VERSION = 3  # goes up with any change to the code that encodes
_ARTICLES_IN_A_BATCH = 256
_PAIRS_IN_A_BATCH = 2048


@dataclass(frozen=True, eq=False, repr=False)
class Reader:
    """The part of the model that reads articles. Rated pairs play no part in it."""

    alphabet: Alphabet
    lexicon: Lexicon
    term_weights: NDArray[np.float32]

    def read(self, articles: Iterable[Article]) -> Encoding:
        return join(map_on_cores(lambda batch: self.read_batch(batch)[0], _batches(articles)))

    def read_batch(self, articles: list[Article]) -> tuple[Encoding, Spans]:
        return encode(articles, self.alphabet, self.lexicon, self.term_weights)

    def features(
        self, encoding: Encoding, left: Rows, right: Rows, gaps: NDArray[np.float64] | None = None
    ) -> NDArray[np.float32]:
        """`gaps` stand in for the days between the articles' own dates."""
        days = days_between(encoding.summaries, left, right) if gaps is None else gaps
        parts = map_on_cores(
            lambda part: pair_features(encoding, self.lexicon, left[part], right[part], days[part]),
            _slices(len(left)),
        )
        return np.concatenate([np.empty((0, len(FEATURES)), np.float32), *parts])


@dataclass(frozen=True, eq=False, repr=False)
class FastModel:
    recipe: ClassVar[str] = "fast"

    reader: Reader
    scoring: Network
    linking: Network
    calibration: NDArray[np.float32]
    """Slope and intercept from the overall logit to the logit of the probability."""
    mean_score: float

    @classmethod
    def load(cls, folder: Path) -> Self:
        announce_compiling(predict_with_costs)
        saved = load_file(folder / HEAD_FILE)
        return cls(
            Reader(*load_lexicon(folder / LEXICON_FILE), saved["term_weights"]),
            Network(*(saved[f"scoring.{name}"] for name in Network._fields)),
            Network(*(saved[f"linking.{name}"] for name in Network._fields)),
            saved["calibration"],
            float(saved["mean_score"][0]),
        )

    def save(self, folder: Path) -> None:
        save_lexicon(folder / LEXICON_FILE, self.reader.alphabet, self.reader.lexicon)
        arrays = {
            **{f"scoring.{name}": layer for name, layer in self.scoring._asdict().items()},
            **{f"linking.{name}": layer for name, layer in self.linking._asdict().items()},
            "term_weights": self.reader.term_weights,
            "calibration": self.calibration,
            "mean_score": np.array([self.mean_score]),
        }
        (folder / HEAD_FILE).write_bytes(
            save({k: np.ascontiguousarray(v) for k, v in arrays.items()})
        )

    @cached_property
    def fingerprint(self) -> str:
        reader = self.reader
        parts = (reader.term_weights, reader.lexicon.salience, reader.lexicon.signs[::997])
        digest = blake2b(b"".join(part.tobytes() for part in parts), digest_size=8).hexdigest()
        return f"fast-{_ENCODING_VERSION}-{digest}"

    def decode(self, records: Iterable[bytes]) -> "FastEncoded":
        return FastEncoded(self, from_records(records))

    def encode(self, articles: Iterable[Article]) -> "FastEncoded":
        return FastEncoded(self, self.reader.read(articles))

    def explain(self, a: Article, b: Article) -> Evidence:
        return explain(a, b, self.reader.read_batch, self.reader.lexicon, self.scoring)

    def key_terms(self, articles: Sequence[Article]) -> list[list[KeyTerm]]:
        return [
            found
            for batch in _batches(articles)
            for found in key_terms(batch, *self.reader.read_batch(batch), self.reader.lexicon)
        ]

    def equivalents(self, id_: int) -> Equivalents:
        return self._thesaurus.equivalents(id_)

    @cached_property
    def _thesaurus(self) -> Thesaurus:
        return Thesaurus(self.reader.lexicon)

    def words(self, texts: Sequence[str]) -> Words:
        return words_of(texts, self.reader.alphabet, self.reader.lexicon)


@dataclass(frozen=True, eq=False, repr=False)
class FastEncoded:
    model: FastModel
    encoding: Encoding

    @cached_property
    def vectors(self) -> NDArray[np.int8]:
        return np.ascontiguousarray(self.encoding.vectors[:, LEAD])

    @property
    def sketches(self) -> NDArray[np.uint16]:
        return self.encoding.sketches

    @property
    def days(self) -> NDArray[np.float64]:
        return self.encoding.summaries["day"]

    @property
    def fast(self) -> Self:
        return self

    def reranking(self, wanted: PairFilter) -> Self:
        return self

    def terms(self, rows: Rows | None = None) -> Terms:
        return terms_of(self.encoding, rows, self.model.reader.lexicon)

    def records(self) -> list[bytes]:
        return to_records(self.encoding)

    def score(self, left: Rows, right: Rows) -> Scores:
        logits = np.concatenate(
            [np.empty((0, OUTPUTS)), *self._logits(self.model.scoring, left, right)]
        )
        return to_scores(logits, self.model.calibration)

    def costs(self, left: Rows, right: Rows) -> NDArray[np.float64]:
        """What each pair's clashes took off each of its logits."""
        rows = self.model.reader.features(self.encoding, left, right)
        scoring, linking = (
            np.vecdot(predict_with_costs(n, rows)[1][:, None], n.effects.T, dtype=np.float64)
            for n in (self.model.scoring, self.model.linking)
        )
        return np.asarray(np.where(np.arange(OUTPUTS) == LINK, linking, scoring))

    def link(self, left: Rows, right: Rows) -> NDArray[np.float32]:
        parts = [
            sigmoid(logits[:, LINK]) for logits in self._logits(self.model.linking, left, right)
        ]
        return np.concatenate([np.empty(0), *parts], dtype=np.float32)

    def _logits(self, network: Network, left: Rows, right: Rows) -> Iterator[NDArray[np.float32]]:
        encoding, lexicon = self.encoding, self.model.reader.lexicon

        def of_batch(part: slice) -> NDArray[np.float32]:
            a, b = left[part], right[part]
            gaps = days_between(encoding.summaries, a, b)
            return predict(network, pair_features(encoding, lexicon, a, b, gaps))

        batches = map_on_cores(of_batch, _slices(len(left)))
        return track(batches, "Scoring pairs", total=len(left), size=len)


def _batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    remaining = iter(articles)
    while batch := list(islice(remaining, _ARTICLES_IN_A_BATCH)):
        yield batch


def _slices(count: int) -> Iterator[slice]:
    return (slice(at, at + _PAIRS_IN_A_BATCH) for at in range(0, count, _PAIRS_IN_A_BATCH))
