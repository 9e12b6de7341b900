"""Fits the weights that join the transformer's logits with the fast model's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from samestory.models.accurate.reading import TERMS, Findings, Transformers
from samestory.models.accurate.reranker import Join
from samestory.models.cascade import fast_scores
from samestory.models.fast.model import FastModel
from samestory.models.outputs import LINK, OUTPUTS, sigmoid
from samestory.training.examples.dates import with_dates
from samestory.training.examples.pairs import Example, sides_of, targets_of

_TERM_PENALTY = 3.0
# A user may have only a few dozen pairs, and lighter penalties fit their noise.
_ADAPTING_PENALTIES = (20.0, 0.01)  # of the terms, and of the products


@dataclass(frozen=True)
class Observed:
    """Examples as the join sees them."""

    terms: NDArray[np.float64]
    products: NDArray[np.float32]
    plainness: NDArray[np.float64]
    targets: NDArray[np.float32]
    folds: NDArray[np.int64]

    @classmethod
    def together(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def only(self, chosen: NDArray[np.bool_]) -> Self:
        return type(self)(*(array[chosen] for array in vars(self).values()))

    def without_links(self) -> Self:
        return replace(self, targets=np.where(np.arange(OUTPUTS) == LINK, np.nan, self.targets))

    @property
    def findings(self) -> Findings:
        return Findings(self.terms, self.products, self.plainness)

    def logits(self, join: Join) -> NDArray[np.float64]:
        return join.logits(self.findings)


def observe(examples: Sequence[Example], fast: FastModel, transformers: Transformers) -> Observed:
    articles, left, right = sides_of([with_dates(example) for example in examples])
    readings = transformers.read(articles)
    first = fast_scores(fast.encode(articles), left, right)
    pairs = [(readings[a], readings[b]) for a, b in zip(left, right, strict=True)]
    folds = np.array([example.fold for example in examples])
    return Observed(*transformers.findings(pairs, first), targets_of(examples), folds)


def fit_join(observed: Observed, start: Join) -> Join:
    """Logistic regression for each output, held near `start`. One without labels stays there."""
    terms, penalties = start.terms.copy(), np.full(TERMS, _TERM_PENALTY)
    for output, targets in enumerate(observed.targets.T):
        known = ~np.isnan(targets)
        rows = observed.terms[known, output]
        terms[output] += _change(rows, rows @ terms[output], targets[known], penalties)
    return start._replace(terms=terms)


def adapt_join(observed: Observed, start: Join) -> Join:
    """The same for what is added to the logits of `start`, from the products too."""
    adaptation, logits = start.adaptation.copy(), observed.logits(start)
    penalties = np.where(np.arange(adaptation.shape[1]) < TERMS, *_ADAPTING_PENALTIES)
    terms, products, _ = observed.findings.muted_where_plain()
    for output, targets in enumerate(observed.targets.T):
        known = ~np.isnan(targets)
        rows = np.hstack([terms[known, output], products[known]])
        adaptation[output] += _change(rows, logits[known, output], targets[known], penalties)
    return start._replace(adaptation=adaptation)


def _change(
    rows: NDArray[np.float64],
    offsets: NDArray[np.float64],
    targets: NDArray[np.float32],
    penalties: NDArray[np.float64],
) -> NDArray[np.float64]:
    scale = penalties**-0.5
    scaled = rows * scale

    def cost(change: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = offsets + scaled @ change
        loss = np.sum(np.logaddexp(0, logits) - targets * logits) + change @ change / 2
        return float(loss), scaled.T @ (sigmoid(logits) - targets) + change

    found: NDArray[np.float64] = minimize(cost, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x
    return found * scale
