"""What the rest of the product needs of a model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.evidence import Evidence

Rows = NDArray[np.int64]
PairFilter = Callable[[Rows, Rows, NDArray[np.float32]], NDArray[np.bool_]]
"""Picks pairs, given their two sides and their links without the reranker."""

DOUBTFUL = (0.15, 0.9)
"""The links that a reranker is asked about, unless `Encoded.reranking` says otherwise."""

# People's 2 ("somewhat similar") is as often a reaction or a later stage as the same happening.
_LINK_BY_SCORE = ((1.0, 1.5, 2.0, 2.5, 3.0, 4.0), (0.95, 0.85, 0.5, 0.25, 0.04, 0.0))


@dataclass(frozen=True)
class Scores:
    """One entry for each pair."""

    overall: NDArray[np.float64]
    """From 1 (same story) to 4 (unrelated)."""
    probability: NDArray[np.float64]
    """The chance that people would rate the pair below 2.5."""
    dimensions: NDArray[np.float64]
    """A column for each name in `scale.DIMENSIONS`."""


class TermKind(IntEnum):
    WORD = 0
    NAME = 1
    PLACE = 2
    NUMBER = 3
    DATE = 4


class Terms(NamedTuple):
    """The key terms of many articles, in order of first use. Those of article `n` lie from
    `starts[n]` to `starts[n + 1]`, as in a CSR matrix."""

    starts: Rows
    ids: Rows
    """Shared by a word's inflections and translations, so one may repeat within an article. They
    hold for one `Model.fingerprint`."""
    weights: NDArray[np.float32]
    """Up to 1, from a term's rarity, position and repeats."""
    kinds: NDArray[np.uint8]
    """Values of `TermKind`."""
    in_title: NDArray[np.bool_]
    rarities: NDArray[np.uint8]
    """How rare each is in its language at large, out of 255."""


class KeyTerm(NamedTuple):
    """One entry of `Terms`, spelt out."""

    id: int
    text: str
    """As the article first writes it."""
    english: str | None
    """Its English form, where the model knows one."""
    kind: TermKind
    weight: float
    in_title: bool


class Words(NamedTuple):
    """Every word of some texts. Those of text `n` lie from `starts[n]` to `starts[n + 1]`."""

    starts: Rows
    spans: NDArray[np.int32]
    """Each word's start and end in its text. A known name such as New York is one word."""
    ids: Rows
    """As in `Terms`. Those of the lexicon are below 2**23, and others are hashes of spellings."""
    kinds: NDArray[np.uint8]
    """Values of `TermKind`, from the word alone. One that is often a name is so with a capital."""
    countries: NDArray[np.uint8]
    """For a country, its adjective, its regions and its towns, the country's number. Else 0."""
    is_country: NDArray[np.bool_]
    """Whether the word names the country itself."""


class Equivalents(NamedTuple):
    """What a search needs to know of one of `Words.ids`. Both are empty for a name."""

    ids: tuple[int, ...]
    """Other words that its translations may have become, as "gasoline" for "petrol"."""
    zipf: float
    """How common it is: log10 of its uses in a billion words."""


class Encoded(Protocol):
    """Articles that a model has read, numbered from 0. A pair's result depends on that pair alone,
    and not on which of the two comes first."""

    @property
    def vectors(self) -> NDArray[np.int8]:
        """A row an article. Articles that may share a story have a high cosine."""

    @property
    def sketches(self) -> NDArray[np.uint16]:
        """MinHash of each article's wording."""

    @property
    def days(self) -> NDArray[np.float64]:
        """When each article was published, in days since 1970. NaN where that is not known."""

    @property
    def fast(self) -> "Encoded":
        """The same articles without a slow reranker. Where there is none, this very object."""

    def reranking(self, wanted: "PairFilter") -> "Encoded":
        """The same articles, with `link` asking a reranker only about the pairs that `wanted`
        picks. Where there is no reranker, this very object."""

    def terms(self, rows: Rows | None = None) -> Terms:
        """The key terms of these articles, or of all."""

    def records(self) -> list[bytes]:
        """Each article's encoding, to be kept or sent. `Model.decode` reads them back."""

    def score(self, left: Rows, right: Rows) -> Scores: ...

    def link(self, left: Rows, right: Rows) -> NDArray[np.float32]:
        """From 0 to 1, how surely each pair belongs in one story. It is stricter than
        `Scores.probability`, which also takes in reactions and later stages."""


class Model(Protocol):
    @property
    def mean_score(self) -> float:
        """The mean label of its training pairs: the best guess for a pair that it cannot read."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the encodings that the model makes do."""

    def encode(self, articles: Iterable[Article]) -> Encoded:
        """Read cleaned articles once, without keeping them."""

    def decode(self, records: Iterable[bytes]) -> Encoded:
        """Any records from a model with the same fingerprint, in the order given."""

    def explain(self, a: Article, b: Article) -> Evidence: ...

    def key_terms(self, articles: Sequence[Article]) -> list[list[KeyTerm]]:
        """For each cleaned article, the terms of `Encoded.terms`, weightiest first."""

    def words(self, texts: Sequence[str]) -> Words:
        """Cut texts of any length and language into words, for an index or a query."""

    def equivalents(self, id_: int) -> Equivalents: ...


def implied_link(overall: NDArray[np.floating]) -> NDArray[np.float32]:
    """The link that goes with each score, where nothing else is known."""
    return np.asarray(np.interp(overall, *_LINK_BY_SCORE), np.float32)
