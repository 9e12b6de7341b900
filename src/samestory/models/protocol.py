"""What the rest of the product needs of a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.evidence import Evidence

Rows = NDArray[np.int64]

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


class Encoded(Protocol):
    """Articles that a model has read, numbered from 0. A pair's result depends on that pair alone,
    and not on which of the two comes first."""

    @property
    def vectors(self) -> NDArray[np.int8]:
        """A row an article. Articles that may share a story have a high cosine."""

    @property
    def sketches(self) -> NDArray[np.uint16]:
        """MinHash of each article's wording."""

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


def implied_link(overall: NDArray[np.floating]) -> NDArray[np.float32]:
    """The link that goes with each score, where nothing else is known."""
    return np.asarray(np.interp(overall, *_LINK_BY_SCORE), np.float32)
