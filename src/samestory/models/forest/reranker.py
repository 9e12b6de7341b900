"""A trained forest as a reranker of pairs, and its files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from samestory.article import Article
from samestory.models.forest.encoder import load_encoder, unit_vectors
from samestory.models.forest.features import Reading, feature_names, pair_features, read_articles
from samestory.models.forest.groups import Group
from samestory.models.forest.trees import Trees
from samestory.models.outputs import sigmoid
from samestory.models.protocol import Scores, implied_link
from samestory.models.reranker import PairScores

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_DESCRIPTION, _TREES, _ENCODER = "forest.json", "trees.safetensors", "encoder"


@dataclass(frozen=True)
class Calibration:
    """A logistic curve from the expected score to the chance of a rating below 2.5."""

    slope: float
    intercept: float

    def probability(self, expected: NDArray[np.float64]) -> NDArray[np.float64]:
        return sigmoid(self.slope * expected + self.intercept)


@dataclass(frozen=True)
class Description:
    features: Group
    encoder: str | None
    """Its name on Hugging Face. None if the model's folder holds it, or it needs none."""
    calibration: Calibration
    mean_score: float


@dataclass(frozen=True, eq=False, repr=False)
class ForestReranker:
    recipe: ClassVar[str] = "forest"

    description: Description
    trees: Trees
    encoder: "SentenceTransformer | None"

    @property
    def mean_score(self) -> float:
        return self.description.mean_score

    def read(self, articles: Sequence[Article]) -> list[Reading]:
        return read_articles(articles, None if self.encoder is None else self._embed)

    def rerank(self, pairs: Sequence[tuple[Reading, Reading]], first: PairScores) -> PairScores:
        overall, expected = self.trees.predict(pair_features(pairs, self.description.features))
        probability = self.description.calibration.probability(expected)
        # Four classes are too coarse to group by, so the link follows the expected score.
        return PairScores(
            Scores(overall, probability, first.scores.dimensions), implied_link(expected)
        )

    def save(self, folder: Path) -> None:
        (folder / _DESCRIPTION).write_bytes(msgspec.json.encode(self.description))
        (folder / _TREES).write_bytes(save(vars(self.trees)))
        if self.encoder is not None and self.description.encoder is None:
            self.encoder.save(str(folder / _ENCODER), create_model_card=False)

    def _embed(self, texts: Iterable[str]) -> dict[str, NDArray[np.float32]]:
        assert self.encoder is not None
        return dict(item for batch in unit_vectors(texts, self.encoder) for item in batch.items())


def load_reranker(folder: Path) -> ForestReranker:
    description = msgspec.json.decode((folder / _DESCRIPTION).read_bytes(), type=Description)
    trees = Trees(**load_file(folder / _TREES))
    trees.check(len(feature_names(description.features)))
    encoder = load_encoder(description.features, description.encoder or folder / _ENCODER)
    return ForestReranker(description, trees, encoder)
