"""The accurate model's judge: a weighted sum of the transformer's and the fast model's logits."""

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
from samestory.models.accurate.reading import Findings, Reading, findings_of, read
from samestory.models.judge import Opinion
from samestory.models.outputs import LINK, sigmoid, to_scores

ADAPTER_FILE = "adapter.safetensors"
JOIN_FILE = "join.safetensors"
_TERSE_TOKENS = 5


class Join(NamedTuple):
    """Each array has a row for each output."""

    terms: NDArray[np.float64]
    products: NDArray[np.float64]
    """Zero until the model is adapted: the directions that matter more to a user's raters."""

    def logits(self, findings: Findings) -> NDArray[np.float64]:
        adapted = np.vecdot(findings.products[:, None], self.products)
        return np.asarray(np.vecdot(findings.terms, self.terms) + adapted)


@dataclass(frozen=True, eq=False, repr=False)
class AccurateJudge:
    recipe: ClassVar[str] = "accurate"

    adapter: Adapter
    join: Join
    calibration: NDArray[np.float32]
    """Slope and intercept from the overall logit to the logit of the probability."""
    mean_score: float

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.adapter)

    def read(self, articles: Sequence[Article]) -> list[Reading]:
        return read(articles, self.encoder)

    def judge(self, pairs: Sequence[tuple[Reading, Reading]], first: Opinion) -> Opinion:
        findings = findings_of(pairs, first, self.adapter)
        logits = self.join.logits(findings)
        # A word or two tell no story, however alike the transformer finds them.
        terse = np.array([min(a.tokens, b.tokens) <= _TERSE_TOKENS for a, b in pairs])
        logits[terse] = np.minimum(logits[terse], findings.terms[terse, :, 0])
        links = sigmoid(logits[:, LINK]).astype(np.float32)
        return Opinion(to_scores(logits, self.calibration), links)

    def save(self, folder: Path) -> None:
        arrays = {"calibration": self.calibration, "mean_score": np.array([self.mean_score])}
        (folder / ADAPTER_FILE).write_bytes(self.adapter.to_bytes())
        (folder / JOIN_FILE).write_bytes(save(self.join._asdict() | arrays))


def load_judge(folder: Path) -> AccurateJudge:
    saved = load_file(folder / JOIN_FILE)
    return AccurateJudge(
        Adapter.load(folder / ADAPTER_FILE),
        Join(*(saved[name] for name in Join._fields)),
        saved["calibration"],
        float(saved["mean_score"][0]),
    )
