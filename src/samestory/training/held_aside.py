"""A built-in model's results on the rated pairs that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

from samestory.evaluation.metrics import calibration_error, pearson
from samestory.models.outputs import sigmoid, to_scale
from samestory.models.scale import CUTS
from samestory.training.calibration import calibrate
from samestory.training.cards import Report, Verdict, figure, markdown_table
from samestory.training.examples.pairs import Example, has_bodies

_RESAMPLES = 2000
# A smaller one would not show in the three decimals that are printed.
_LEAST_GAIN = 0.001


@dataclass(frozen=True)
class HeldAside:
    """Each pair's results from a model that did not see the pair's fold."""

    pairs: Sequence[Example]
    overall: NDArray[np.float64]
    probability: NDArray[np.float64]
    headlines_only: NDArray[np.float64]
    calibration: NDArray[np.float32]
    """Fitted to all of them, for the model that learns from all."""

    @classmethod
    def of(
        cls,
        pairs: Sequence[Example],
        logits: NDArray[np.float64],
        headlines: NDArray[np.float64],
        start: NDArray[np.float32] | None = None,
    ) -> Self:
        """From the overall logits of the pairs as they are, and of their headlines. `start` is
        the calibration of the model that was adapted."""
        gold, folds = np.array([(pair.overall, pair.fold) for pair in pairs]).T
        probability = np.zeros(len(pairs))
        for fold in np.unique(folds):
            slope, intercept = calibrate(logits[folds != fold], gold[folds != fold], start)
            probability[folds == fold] = sigmoid(slope * logits[folds == fold] + intercept)
        calibration = np.array(calibrate(logits, gold, start), np.float32)
        return cls(pairs, to_scale(logits), probability, to_scale(headlines), calibration)

    def report(self, before: NDArray[np.float64] | None) -> Report:
        """`before` holds the scores of the model that training started from, if there was one."""
        table = self._table(before)
        if before is None:
            return Report(table)
        gold = np.array([pair.overall for pair in self.pairs])
        old, new = (pearson(scores, gold) or 0.0 for scores in (before, self.overall))
        verdict = _verdict(before, self.overall, gold)
        finding = {
            "better": "On the pairs held aside, this model is better than",
            "worse": "On the pairs held aside, this model is worse than",
            "unclear": "The pairs held aside show no clear difference between this model and",
        }[verdict]
        change = f"r went from {old:.3f} to {new:.3f}"
        return Report(f"{table}\n{finding} the one that it started from: {change}.\n", verdict)

    def _table(self, before: NDArray[np.float64] | None) -> str:
        gold = np.array([pair.overall for pair in self.pairs])
        subsets = {
            "all pairs": np.ones(len(gold), bool),
            "pairs with two bodies": np.array([has_bodies(pair) for pair in self.pairs]),
        }
        rows: list[tuple[str, ...]] = [("Pearson's r, held aside", "pairs", "before", "after")]
        for name, chosen in subsets.items():
            old = None if before is None else before[chosen]
            found = (_figure(scores, gold[chosen]) for scores in (old, self.overall[chosen]))
            rows.append((name, f"{chosen.sum():,}", *found))
        alone = _figure(self.headlines_only, gold)
        rows.append(("all pairs, from headlines alone", f"{len(gold):,}", "", alone))
        if before is None:
            rows = [(name, count, after.replace("after", "r")) for name, count, _, after in rows]
        error = calibration_error(self.probability, gold < CUTS[1])
        table = markdown_table(rows[0], rows[1:])
        return f"{table}\nThe calibration error of the probability is {error:.3f}.\n"


def _verdict(
    before: NDArray[np.float64], after: NDArray[np.float64], gold: NDArray[np.float64]
) -> Verdict:
    """By the 95% interval of the gain in r, from a paired bootstrap."""

    def gain(chosen: NDArray[np.int64]) -> float:
        old, new = (pearson(scores[chosen], gold[chosen]) or 0.0 for scores in (before, after))
        return new - old

    pairs, rng = np.arange(len(gold)), np.random.default_rng(0)
    low, high = bootstrap(
        (pairs,), gain, n_resamples=_RESAMPLES, batch=100, method="percentile", rng=rng
    ).confidence_interval
    return "better" if low > _LEAST_GAIN else "worse" if high < -_LEAST_GAIN else "unclear"


def _figure(scores: NDArray[np.float64] | None, gold: NDArray[np.float64]) -> str:
    return figure(None if scores is None or len(gold) < 2 else pearson(scores, gold))
