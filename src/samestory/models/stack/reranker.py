"""The stack: each member gives a pair a cosine, and the stacker makes them a score."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import msgspec
import numpy as np

from samestory.article import Article
from samestory.models.outputs import sigmoid
from samestory.models.protocol import Scores, implied_link
from samestory.models.reranker import PairScores
from samestory.models.stack.members import MEMBERS
from samestory.models.stack.siamese import Siamese, cosines
from samestory.models.stack.stacker import Floats, Stacker
from samestory.models.translation.translator import Translator
from samestory.models.vectors import Vectors
from samestory.sources.web.options import DownloadOptions

Reading = tuple[Vectors, ...]
"""An article's vector from each member."""

_CONFIG = "stack.json"
_STACKER = "stacker.safetensors"
_MEMBERS = "members"


class Config(msgspec.Struct, frozen=True):
    tokens: dict[str, int]
    """The members in the stacker's order, with the length at which each cuts a field."""
    translator: str
    mean_score: float
    calibration: tuple[float, float]
    """The slope and intercept that turn a score into the log-odds of a rating below 2.5."""


@dataclass(frozen=True, eq=False, repr=False)
class StackReranker:
    recipe: ClassVar[str] = "stack"

    config: Config
    networks: dict[str, Siamese]
    stacker: Stacker
    translator: Translator

    @property
    def mean_score(self) -> float:
        return self.config.mean_score

    def read(self, articles: Sequence[Article]) -> list[Reading]:
        vectors = [
            network.embed(MEMBERS[name].texts(articles, self.translator.translate))
            for name, network in self.networks.items()
        ]
        # Copies, or one reading in a cache would keep its whole batch in memory.
        return [tuple(map(np.copy, reading)) for reading in zip(*vectors, strict=True)]

    def cosines(self, pairs: Sequence[tuple[Reading, Reading]]) -> Floats:
        """A row for each pair and a column for each member."""
        sides = [np.array([(a[n], b[n]) for a, b in pairs]) for n in range(len(self.networks))]
        return np.column_stack([cosines(both[:, 0], both[:, 1]) for both in sides])

    def probability(self, overall: Floats) -> Floats:
        slope, intercept = self.config.calibration
        return sigmoid(slope * overall + intercept)

    def rerank(self, pairs: Sequence[tuple[Reading, Reading]], first: PairScores) -> PairScores:
        overall = self.stacker.predict(self.cosines(pairs))
        scores = Scores(overall, self.probability(overall), first.scores.dimensions)
        return PairScores(scores, implied_link(overall))

    def save(self, folder: Path) -> None:
        (folder / _CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(self.config)))
        self.stacker.save(folder / _STACKER)
        for name, network in self.networks.items():
            network.save(folder / _MEMBERS / name)


def load_reranker(folder: Path) -> StackReranker:
    config = msgspec.json.decode((folder / _CONFIG).read_bytes(), type=Config)
    networks = {
        name: Siamese.load(folder / _MEMBERS / name, len(MEMBERS[name].fields), tokens)
        for name, tokens in config.tokens.items()
    }
    stacker = Stacker.load(folder / _STACKER)
    # What is only scored, or later removed from a store, must leave no text on the disk.
    translator = Translator(config.translator, DownloadOptions(cache=False))
    return StackReranker(config, networks, stacker, translator)
