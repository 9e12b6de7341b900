"""Pairs of passages with their targets, and the batches that are drawn from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.models.accurate.passages import Passage


class Cut(NamedTuple):
    """How much of each side is read."""

    headlines: float
    """The share of the sides that are cut to their headline."""
    least: int
    most: int


@dataclass(frozen=True)
class Drill:
    source: int
    """Sets differ in how often their pairs match, so each source gets a shift of its own."""
    pairs: list[tuple[Passage, Passage]]
    targets: NDArray[np.float32]
    """From 0 to 1 for each output; NaN where there is no label."""
    families: NDArray[np.int64]
    """For both sides of each pair. Passages of two families are not one story."""
    folds: NDArray[np.int64]
    cut: Cut
    per_batch: float = 0
    weight: float = 1
    contrasted: bool = False
    """Whether each side must also find its partner among the batch's other families."""

    def without(self, fold: int) -> "Drill":
        return self.only(self.folds != fold)

    def only(self, chosen: NDArray[np.bool_]) -> "Drill":
        kept = np.flatnonzero(chosen)
        arrays = {name: getattr(self, name)[kept] for name in ("targets", "families", "folds")}
        return replace(self, pairs=[self.pairs[row] for row in kept], **arrays)


class Batch(NamedTuple):
    """The two sides of pair N are the sequences 2N and 2N + 1."""

    sequences: list[list[int]]
    families: NDArray[np.int64]
    targets: NDArray[np.float32]
    sources: NDArray[np.int64]
    weights: NDArray[np.float64]
    contrasted: NDArray[np.bool_]


def scaled(drills: Sequence[Drill], share: float) -> list[Drill]:
    return [replace(drill, per_batch=share * drill.per_batch) for drill in drills]


def draw_batch(drills: Sequence[Drill], rng: np.random.Generator) -> Batch:
    drawn = [
        (drill, row)
        for drill in drills
        if drill.pairs
        for row in rng.integers(len(drill.pairs), size=int(drill.per_batch + rng.random()))
    ]
    sides = [(drill, row, side) for drill, row in drawn for side in rng.permutation(2)]
    return Batch(
        [_cut(drill.pairs[row][side], drill.cut, rng) for drill, row, side in sides],
        np.array([drill.families[row, side] for drill, row, side in sides]),
        np.array([drill.targets[row] for drill, row in drawn]),
        np.array([drill.source for drill, _ in drawn]),
        np.array([drill.weight for drill, _ in drawn]),
        np.array([drill.contrasted for drill, _ in drawn]),
    )


def _cut(passage: Passage, cut: Cut, rng: np.random.Generator) -> list[int]:
    if rng.random() < cut.headlines:
        return passage.headline
    return passage.tokens(int(rng.integers(cut.least, cut.most + 1)))
