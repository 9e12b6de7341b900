"""The accurate model: a weighted sum of the transformers' and the fast model's logits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from samestory.article import Article
from samestory.models.accurate.adapter import Adapter
from samestory.models.accurate.encoder import Encoder
from samestory.models.accurate.reading import TERM_NAMES, TERMS, Findings, Reading, Transformers
from samestory.models.outputs import LINK, sigmoid, to_scores
from samestory.models.reranker import FastScores, PairScores

ADAPTER_FILES = ("siamese.safetensors", "cross.safetensors")
JOIN_FILE = "join.safetensors"
_TERMS_OF_FORMAT_1 = 10


class Join(NamedTuple):
    """Each array has a row for each output."""

    terms: NDArray[np.float64]
    adaptation: NDArray[np.float64]
    """Zero until a user's ratings move it: weights of the terms again, then of the products."""

    def logits(self, findings: Findings) -> NDArray[np.float64]:
        logits = np.vecdot(findings.terms, self.terms)
        terms, products, _ = findings.muted_where_plain()
        of_terms, of_products = np.hsplit(self.adaptation, [TERMS])
        logits += np.vecdot(terms, of_terms)
        return np.asarray(logits + np.vecdot(products[:, None], of_products))


@dataclass(frozen=True, eq=False, repr=False)
class AccurateReranker:
    recipe: ClassVar[str] = "accurate"

    adapters: tuple[Adapter, Adapter]
    """In the order of `Transformers`."""
    join: Join
    calibration: NDArray[np.float32]
    """Slope and intercept from the overall logit to the logit of the probability."""
    mean_score: float

    @cached_property
    def transformers(self) -> Transformers:
        return Transformers(*map(Encoder, self.adapters))

    def read(self, articles: Sequence[Article]) -> list[Reading]:
        return self.transformers.read(articles)

    def rerank(self, pairs: Sequence[tuple[Reading, Reading]], first: FastScores) -> PairScores:
        logits = self.join.logits(self.transformers.findings(pairs, first))
        links = sigmoid(logits[:, LINK]).astype(np.float32)
        return PairScores(to_scores(logits, self.calibration), links)

    def save(self, folder: Path) -> None:
        arrays = {"calibration": self.calibration, "mean_score": np.array([self.mean_score])}
        for name, adapter in zip(ADAPTER_FILES, self.adapters, strict=True):
            (folder / name).write_bytes(adapter.to_bytes())
        (folder / JOIN_FILE).write_bytes(save(self.join._asdict() | arrays))


def _upgraded(join: Join) -> Join:
    """A join of samestory 0.1.0 lacks the later terms. It takes the clashes at their full cost."""
    if join.terms.shape[1] != _TERMS_OF_FORMAT_1:
        return join
    gap = [_TERMS_OF_FORMAT_1] * (TERMS - _TERMS_OF_FORMAT_1)
    join = Join(*(np.insert(weights, gap, 0, axis=1) for weights in join))
    join.terms[:, TERM_NAMES.index("costs")] = -1
    return join


def load_reranker(folder: Path) -> AccurateReranker:
    saved = load_file(folder / JOIN_FILE)
    siamese, cross = (Adapter.load(folder / name) for name in ADAPTER_FILES)
    return AccurateReranker(
        (siamese, cross),
        _upgraded(Join(*(saved[name] for name in Join._fields))),
        saved["calibration"],
        float(saved["mean_score"][0]),
    )
