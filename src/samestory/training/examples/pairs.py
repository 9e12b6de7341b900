"""Pairs of articles with their targets, as a model learns from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.dates import day_of
from samestory.models.outputs import LINK, OUTPUTS, OVERALL
from samestory.models.protocol import Rows, implied_link
from samestory.models.scale import DIMENSIONS
from samestory.training.rated_pairs import RatedPair


@dataclass(frozen=True)
class Example:
    a: Article
    b: Article
    fold: int
    overall: float = np.nan
    link: float = np.nan
    """Where it is not given, it follows from `overall`."""
    dimensions: Sequence[float] = (np.nan,) * len(DIMENSIONS)
    gap: float = np.nan
    """The days from `a` to `b`. The articles' own dates are not used."""
    twin: tuple[Article, Article] | None = None
    """For a pair without labels: another pair, whose scores it should get."""


def targets_of(examples: Sequence[Example]) -> NDArray[np.float32]:
    scores = np.array([(e.overall, e.link, *e.dimensions) for e in examples], np.float32)
    scores = scores.reshape(-1, OUTPUTS)
    targets = ((4 - scores) / 3).astype(np.float32)
    implied = implied_link(scores[:, OVERALL])
    targets[:, LINK] = np.where(np.isnan(scores[:, LINK]), implied, scores[:, LINK])
    return targets


def has_bodies(example: Example) -> bool:
    return bool(example.a.text and example.b.text)


def as_examples(pairs: Sequence[RatedPair]) -> list[Example]:
    return [
        Example(p.a, p.b, p.fold, p.overall, np.nan, p.dimensions, day_of(p.b) - day_of(p.a))
        for p in pairs
    ]


def some(examples: Sequence[Example], most: int, rng: np.random.Generator) -> list[Example]:
    return [examples[row] for row in rng.permutation(len(examples))[:most]]


def mean_score(rated: Sequence[Example]) -> float:
    return float(np.mean([pair.overall for pair in rated]))


def sides_of(pairs: Sequence[tuple[Article, Article]]) -> tuple[list[Article], Rows, Rows]:
    """Each article once, and the rows of each pair's two sides."""
    distinct = {id(article): article for pair in pairs for article in pair}
    row = {key: number for number, key in enumerate(distinct)}
    left, right = (np.array([row[id(pair[side])] for pair in pairs], np.int64) for side in (0, 1))
    return list(distinct.values()), left, right
