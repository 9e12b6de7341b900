"""What a slower model must do to score the fast model's pairs again."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.protocol import Scores

Reading = TypeVar("Reading")


@dataclass(frozen=True)
class PairScores:
    """What a model makes of each pair."""

    scores: Scores
    links: NDArray[np.float32]


@dataclass(frozen=True)
class FastScores(PairScores):
    costs: NDArray[np.float64]
    """What clashes of time, place and outcome took off each of the fast model's logits."""


class Reranker(Protocol[Reading]):
    """A pair's result depends on that pair alone, and not on which of the two comes first."""

    recipe: ClassVar[str]

    @property
    def mean_score(self) -> float: ...

    def read(self, articles: Sequence[Article]) -> Sequence[Reading]:
        """All the work that needs only one article. They come as `excerpts.excerpt` cuts them."""

    def rerank(self, pairs: Sequence[tuple[Reading, Reading]], first: FastScores) -> PairScores:
        """Its own scores of one or more pairs, given the fast model's."""

    def save(self, folder: Path) -> None: ...
