"""Examples as the features that the head learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.models.fast.model import Reader
from samestory.training.examples.pairs import Example, sides_of, targets_of


class Share(NamedTuple):
    """A dataset's part in the training of one network."""

    per_batch: int = 0
    sets_level: bool = True
    """Sets differ in how often their pairs match. One that does not set the level of the outputs
    gets a shift of its own, and teaches only which pairs are nearer."""
    clashes_only: bool = False
    """For a set without true pairs, which would otherwise teach that its style never matches."""


class Source(NamedTuple):
    """A kind of example, and its share in each network."""

    name: str
    scoring: Share = Share()
    linking: Share = Share()


@dataclass(frozen=True)
class Dataset:
    """Examples of one kind, as features."""

    rows: NDArray[np.float32]
    targets: NDArray[np.float32]
    """From 0 to 1 for each output of the head; NaN where there is no label."""
    folds: NDArray[np.int64]
    twins: NDArray[np.float32] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def without(self, fold: int) -> "Dataset":
        kept = self.folds != fold
        twins = None if self.twins is None else self.twins[kept]
        return Dataset(self.rows[kept], self.targets[kept], self.folds[kept], twins)


def make_dataset(examples: Sequence[Example], reader: Reader) -> Dataset:
    twins = [Example(*example.twin, example.fold) for example in examples if example.twin]
    return Dataset(
        rows=features_of(examples, reader),
        targets=targets_of(examples),
        folds=np.array([example.fold for example in examples]),
        twins=features_of(twins, reader) if twins else None,
    )


def features_of(examples: Sequence[Example], reader: Reader) -> NDArray[np.float32]:
    articles, left, right = sides_of([(example.a, example.b) for example in examples])
    gaps = np.array([example.gap for example in examples], np.float64)
    return reader.features(reader.read(articles), left, right, gaps)
