"""Pairs of articles with their targets, as the head learns from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.fast.head import LINK, OUTPUTS, OVERALL
from samestory.models.fast.model import Reader
from samestory.models.protocol import implied_link


@dataclass(frozen=True)
class Example:
    a: Article
    b: Article
    fold: int
    overall: float = np.nan
    link: float = np.nan
    """Where it is not given, it follows from `overall`."""
    dimensions: Sequence[float] = (np.nan,) * (OUTPUTS - 2)
    twin: tuple[Article, Article] | None = None
    """For a pair without labels: another pair, whose scores it should get."""


@dataclass(frozen=True)
class Lesson:
    """Examples of one kind, as features."""

    rows: NDArray[np.float32]
    targets: NDArray[np.float32]
    """From 0 to 1 for each output of the head; NaN where there is no label."""
    folds: NDArray[np.int64]
    twins: NDArray[np.float32] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def without(self, fold: int) -> "Lesson":
        kept = self.folds != fold
        twins = None if self.twins is None else self.twins[kept]
        return Lesson(self.rows[kept], self.targets[kept], self.folds[kept], twins)


def make_lesson(examples: Sequence[Example], reader: Reader) -> Lesson:
    scores = np.array([(e.overall, e.link, *e.dimensions) for e in examples], np.float32)
    targets = ((4 - scores) / 3).astype(np.float32)
    implied = implied_link(scores[:, OVERALL])
    targets[:, LINK] = np.where(np.isnan(scores[:, LINK]), implied, scores[:, LINK])
    twins = [example.twin for example in examples if example.twin]
    return Lesson(
        rows=features_of([(example.a, example.b) for example in examples], reader),
        targets=targets,
        folds=np.array([example.fold for example in examples]),
        twins=features_of(twins, reader) if twins else None,
    )


def features_of(pairs: Sequence[tuple[Article, Article]], reader: Reader) -> NDArray[np.float32]:
    distinct = {id(article): article for pair in pairs for article in pair}
    place = {key: number for number, key in enumerate(distinct)}
    left, right = (np.array([place[id(pair[side])] for pair in pairs]) for side in (0, 1))
    return reader.features(reader.read(distinct.values()), left, right)
