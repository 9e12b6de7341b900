"""Keeps an adapting network from forgetting what its user's few ratings say nothing of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from samestory.models.fast.head import predict
from samestory.models.fast.model import FastModel
from samestory.models.outputs import sigmoid
from samestory.models.scale import CUTS
from samestory.training.examples.look_alikes import look_alikes
from samestory.training.examples.pairs import Example
from samestory.training.examples.recurring import briefs_weeks_apart
from samestory.training.examples.shapes import in_any_shapes
from samestory.training.fast.datasets import Dataset, Share, Source, make_dataset

_EXAMPLES = 1000
# Divided by the number of ratings, so that the more there are, the more they overrule the base.
_LOOK_ALIKES_IN_A_BATCH, _ORDINARY_PAIRS_IN_A_BATCH = 25_000, 15_000
_BRIEFS_IN_A_BATCH = 5000


def replay_sets(
    rated: Sequence[Example], base: FastModel, rng: np.random.Generator
) -> dict[Source, Dataset]:
    """Pairs made from the rated articles, with the base's own outputs as their targets."""
    copies = _enough([Example(side, side, p.fold, 1, 1) for p in rated for side in (p.a, p.b)], rng)
    same = _enough([pair for pair in rated if pair.overall < CUTS[1]], rng)[: _EXAMPLES // 4]
    plan = (
        ("kept look-alikes", _LOOK_ALIKES_IN_A_BATCH, look_alikes(copies + same, base.reader, rng)),
        ("kept briefs", _BRIEFS_IN_A_BATCH, briefs_weeks_apart(copies + same, rng)),
        ("kept pairs", _ORDINARY_PAIRS_IN_A_BATCH, _ordinary_pairs(rated, copies, rng)),
    )
    datasets = {}
    for name, weight, examples in plan:
        dataset = make_dataset(list(examples), base.reader)
        targets = sigmoid(predict(base.scoring, dataset.rows)).astype(np.float32)
        datasets[Source(name, Share(1 + weight // len(rated)))] = replace(dataset, targets=targets)
    return datasets


def _ordinary_pairs(
    rated: Sequence[Example], copies: list[Example], rng: np.random.Generator
) -> Iterator[Example]:
    """The rated pairs, and both ends of the scale: an article with itself, and with any other."""
    ends = copies[: _EXAMPLES // 2]
    strangers = [replace(copy, b=copies[rng.integers(len(copies))].b) for copy in ends]
    return (in_any_shapes(pair, rng) for pair in (*_enough(rated, rng), *ends, *strangers))


def _enough(examples: Sequence[Example], rng: np.random.Generator) -> list[Example]:
    """A sample where there are many, and repeats where there are few."""
    return [examples[row] for row in islice(cycle(rng.permutation(len(examples))), _EXAMPLES)]
