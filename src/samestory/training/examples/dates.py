"""Days between the two sides of an example, where its corpus has none that can be trusted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from samestory.article import Article
from samestory.models.dates import day_of
from samestory.training.examples.pairs import Example

_ANY_TIME = datetime(2020, 1, 1, 11, 11, 11, tzinfo=UTC)
_SHARE_DATED = 0.55
_SHARE_OF_OTHER_STORIES_NEAR = 0.7


def real_gap(a: Article, b: Article) -> float:
    return day_of(b) - day_of(a)


def with_dates(example: Example) -> tuple[Article, Article]:
    """Its two sides, published as far apart as its `gap` says."""
    later = None if np.isnan(example.gap) else _ANY_TIME + timedelta(days=example.gap)
    return replace(example.a, published=_ANY_TIME), replace(example.b, published=later)


def near_gap(rng: np.random.Generator) -> float:
    """Reports of one story come within hours, and seldom more than two days apart."""
    gap = min(float(rng.lognormal(np.log(0.3), 1.2)), rng.uniform(2, 3))
    return float(round(gap)) if rng.random() < 0.25 else gap  # dates without a time


def far_gap(rng: np.random.Generator, least: float = 3) -> float:
    return float(least * np.exp(rng.uniform(0, 1) ** 1.5 * np.log(1000 / least)))


def dated_at_random(examples: Iterable[Example], rng: np.random.Generator) -> Iterator[Example]:
    """Most other stories get as near a date as the true pairs, or nearness alone would match."""
    for example in examples:
        gap = np.nan
        if rng.random() < _SHARE_DATED:
            is_near = example.link > 0.5 or rng.random() < _SHARE_OF_OTHER_STORIES_NEAR
            gap = near_gap(rng) if is_near else far_gap(rng, 2)
        yield replace(example, gap=gap)


def dated_in_part(examples: Iterable[Example], rng: np.random.Generator) -> Iterator[Example]:
    """Some with their own dates, and the rest with none."""
    for example in examples:
        is_dated = rng.random() < _SHARE_DATED
        yield replace(example, gap=real_gap(example.a, example.b) if is_dated else np.nan)
