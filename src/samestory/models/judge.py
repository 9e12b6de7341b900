"""What a slower model must do to give a second opinion on the fast model's pairs."""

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
class Opinion:
    """What a model makes of each pair."""

    scores: Scores
    links: NDArray[np.float32]


@dataclass(frozen=True)
class FirstOpinion(Opinion):
    elsewhere: NDArray[np.float32]
    """From 0 to 1, how surely the two articles are set in different countries."""


class Judge(Protocol[Reading]):
    """A pair's result depends on that pair alone, and not on which of the two comes first."""

    recipe: ClassVar[str]

    @property
    def mean_score(self) -> float: ...

    def read(self, articles: Sequence[Article]) -> Sequence[Reading]:
        """All the work that needs only one article. They come as `excerpts.excerpt` cuts them."""

    def judge(self, pairs: Sequence[tuple[Reading, Reading]], first: FirstOpinion) -> Opinion:
        """Its own opinion of one or more pairs, given the fast model's."""

    def save(self, folder: Path) -> None: ...
