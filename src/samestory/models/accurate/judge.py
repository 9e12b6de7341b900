"""The accurate model's judge: a weighted sum of the transformers' and the fast model's logits."""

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
from samestory.models.accurate.reading import TERMS, Findings, Reading, Transformers
from samestory.models.judge import FirstOpinion, Opinion
from samestory.models.outputs import LINK, OVERALL, sigmoid, to_scores

ADAPTER_FILES = ("siamese.safetensors", "cross.safetensors")
JOIN_FILE = "join.safetensors"
_MOST_LIFT_BY_BREVITY = ((0.6, 0.8), (0.75, 2.75))


class Join(NamedTuple):
    """Each array has a row for each output."""

    terms: NDArray[np.float64]
    adaptation: NDArray[np.float64]
    """Zero until a user's ratings move it: weights of the terms again, then of the products."""

    def logits(self, findings: Findings) -> NDArray[np.float64]:
        # The transformers take one earthquake for another, so they may lift the fast model's
        # logit only so far: most for headlines, and not at all where it sees plainly.
        fast, brevity = findings.terms[..., 0], findings.terms[:, OVERALL, -1]
        lift = (1 - findings.plainness) * np.interp(brevity, *_MOST_LIFT_BY_BREVITY)
        logits = np.minimum(np.vecdot(findings.terms, self.terms), fast + lift[:, None])
        terms, products, _ = findings.muted_where_plain()
        of_terms, of_products = np.hsplit(self.adaptation, [TERMS])
        logits += np.vecdot(terms, of_terms)
        return np.asarray(logits + np.vecdot(products[:, None], of_products))


@dataclass(frozen=True, eq=False, repr=False)
class AccurateJudge:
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

    def judge(self, pairs: Sequence[tuple[Reading, Reading]], first: FirstOpinion) -> Opinion:
        logits = self.join.logits(self.transformers.findings(pairs, first))
        links = sigmoid(logits[:, LINK]).astype(np.float32)
        return Opinion(to_scores(logits, self.calibration), links)

    def save(self, folder: Path) -> None:
        arrays = {"calibration": self.calibration, "mean_score": np.array([self.mean_score])}
        for name, adapter in zip(ADAPTER_FILES, self.adapters, strict=True):
            (folder / name).write_bytes(adapter.to_bytes())
        (folder / JOIN_FILE).write_bytes(save(self.join._asdict() | arrays))


def load_judge(folder: Path) -> AccurateJudge:
    saved = load_file(folder / JOIN_FILE)
    siamese, cross = (Adapter.load(folder / name) for name in ADAPTER_FILES)
    return AccurateJudge(
        (siamese, cross),
        Join(*(saved[name] for name in Join._fields)),
        saved["calibration"],
        float(saved["mean_score"][0]),
    )
