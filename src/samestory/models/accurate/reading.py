"""Reads articles with the adapted transformer, and sets a pair's findings beside the fast ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.accurate.adapter import Adapter
from samestory.models.accurate.encoder import Encoder
from samestory.models.accurate.passages import MOST_TOKENS, passages_of
from samestory.models.dates import day_of, weigh_dates
from samestory.models.judge import Opinion
from samestory.models.outputs import FIRST_DIMENSION, LINK, OUTPUTS, OVERALL, from_scale, logit
from samestory.models.vectors import Vectors, unit

TERMS = 8
_HEADLINE_TOKENS = 40


@dataclass(frozen=True, slots=True)
class Reading:
    vectors: Vectors
    """One for the whole passage, and one for its headline alone."""
    tokens: int
    day: float


class Findings(NamedTuple):
    """A row for each pair."""

    terms: NDArray[np.float64]
    """For each output: the logits of the fast model, of the passages and of the headlines, and 1.
    The same four follow times the pair's brevity, since each counts differently in short texts."""
    products: Vectors
    """The product of the two passages' vectors, direction by direction."""


def read(articles: Sequence[Article], encoder: Encoder) -> list[Reading]:
    passages = passages_of(articles, encoder.tokenizer)
    views = [(tuple(passage.tokens()), tuple(passage.headline)) for passage in passages]
    distinct = list({view for both in views for view in both})
    states = encoder.states(list(map(list, distinct)))
    vectors = {distinct[number]: unit(tokens.mean(0)) for number, tokens in states}
    return [
        Reading(np.stack([vectors[view] for view in both]), len(both[0]), day_of(article))
        for article, both in zip(articles, views, strict=True)
    ]


def findings_of(
    pairs: Sequence[tuple[Reading, Reading]], first: Opinion, adapter: Adapter
) -> Findings:
    products = np.stack([a.vectors * b.vectors for a, b in pairs])
    tokens = np.array([(a.tokens, b.tokens) for a, b in pairs])
    days_apart = np.array([abs(a.day - b.day) for a, b in pairs])
    views = [adapter.logits(view) for view in products.swapaxes(0, 1)]
    for logits in views:
        weigh_dates(logits, days_apart, headlines=tokens.max(1) <= _HEADLINE_TOKENS)
    plain = np.stack([_logits_of(first), *views, np.ones_like(views[0])], axis=-1)
    brevity = np.log(MOST_TOKENS / tokens.min(1).clip(16)) / np.log(MOST_TOKENS / 16)
    return Findings(np.concatenate([plain, plain * brevity[:, None, None]], -1), products[:, 0])


def _logits_of(opinion: Opinion) -> NDArray[np.float64]:
    logits = np.empty((len(opinion.links), OUTPUTS))
    logits[:, OVERALL] = from_scale(opinion.scores.overall)
    logits[:, LINK] = logit(opinion.links)
    logits[:, FIRST_DIMENSION:] = from_scale(opinion.scores.dimensions)
    return logits
