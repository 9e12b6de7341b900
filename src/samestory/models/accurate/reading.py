"""Reads pairs with the two adapted transformers, and sets their logits beside the fast model's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.accurate.encoder import Encoder, Tokens
from samestory.models.accurate.passages import (
    MOST_TOKENS,
    OPENING_TOKENS,
    passages_of,
    side_by_side,
)
from samestory.models.dates import day_of, weigh_dates
from samestory.models.judge import FirstOpinion, Opinion
from samestory.models.outputs import FIRST_DIMENSION, LINK, OUTPUTS, OVERALL, from_scale, logit
from samestory.models.vectors import Vectors

TERMS = 10
_OF_TRANSFORMERS = np.tile([False, True, True, True, False], 2)
_TERSE, _SHORT_HEADLINE, _LONG_HEADLINE = 5, 16, 40  # in tokens
_ALIKE_WORDING, _OTHER_COUNTRY = (0.3, 0.55), (0.3, 0.6)


@dataclass(frozen=True, slots=True)
class Reading:
    vectors: Vectors
    """One for the whole passage, and one for its headline alone."""
    opening: list[int]
    tokens: int
    day: float


class Findings(NamedTuple):
    """A row for each pair."""

    terms: NDArray[np.float64]
    """For each output, the logits of the fast model, the passages, the headlines and the openings,
    and 1. The five follow again times the pair's brevity, since short texts shift the mix."""
    products: Vectors
    """The product of the two passages' vectors, direction by direction."""
    plainness: NDArray[np.float64]
    """From 0 to 1, how plainly the fast model sees all that there is to see: the two are worded
    alike, or set in different countries, or one is a word or two."""

    def muted_where_plain(self) -> "Findings":
        """The transformers' findings count only as far as the pair is not plain."""
        heard = 1 - self.plainness[:, None]
        terms = self.terms * np.where(_OF_TRANSFORMERS, heard, 1)[:, None]
        return self._replace(terms=terms, products=self.products * heard.astype(np.float32))


class Transformers(NamedTuple):
    siamese: Encoder
    """Reads each article alone."""
    cross: Encoder
    """Reads the openings of a pair together."""

    def read(self, articles: Sequence[Article]) -> list[Reading]:
        passages = passages_of(articles, self.siamese.tokenizer)
        views = [Tokens(view) for p in passages for view in (p.tokens(), p.headline)]
        vectors = self.siamese.vectors(views).reshape(len(passages), 2, -1)
        return [
            Reading(both.copy(), passage.tokens(OPENING_TOKENS), len(passage.tokens()), day_of(a))
            for a, passage, both in zip(articles, passages, vectors, strict=True)
        ]

    def findings(self, pairs: Sequence[tuple[Reading, Reading]], first: FirstOpinion) -> Findings:
        products = np.stack([a.vectors * b.vectors for a, b in pairs])
        views = [*map(self.siamese.adapter.logits, products.swapaxes(0, 1)), self._openings(pairs)]
        tokens = np.array([(a.tokens, b.tokens) for a, b in pairs])
        days_apart = np.array([abs(a.day - b.day) for a, b in pairs])
        for logits in views:
            weigh_dates(logits, days_apart, headlines=tokens.max(1) <= _LONG_HEADLINE)
        plain = np.stack([_logits_of(first), *views, np.ones_like(views[0])], axis=-1)
        brevity = np.interp(np.log(tokens.min(1)), np.log([_SHORT_HEADLINE, MOST_TOKENS]), [1, 0])
        terms = np.concatenate([plain, plain * brevity[:, None, None]], axis=-1)
        wording = np.array([_wording(a.opening, b.opening) for a, b in pairs])
        signs = [
            np.interp(wording, _ALIKE_WORDING, [0, 1]),
            np.interp(first.elsewhere, _OTHER_COUNTRY, [0, 1]),
            tokens.min(1) <= _TERSE,
        ]
        return Findings(terms, products[:, 0], np.max(signs, axis=0))

    def _openings(self, pairs: Sequence[tuple[Reading, Reading]]) -> NDArray[np.float64]:
        """The mean of both orders, so that order cannot matter."""
        both_orders = [order for a, b in pairs for order in ((a, b), (b, a))]
        joined = [Tokens(*side_by_side(a.opening, b.opening)) for a, b in both_orders]
        logits = self.cross.adapter.logits(self.cross.vectors(joined))
        return (logits[::2] + logits[1::2]) / 2


def _wording(a: list[int], b: list[int]) -> float:
    """The share of their tokens that two openings have in common."""
    one, other = (set(tokens[1:]) - {tokens[-1]} for tokens in (a, b))
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def _logits_of(opinion: Opinion) -> NDArray[np.float64]:
    logits = np.empty((len(opinion.links), OUTPUTS))
    logits[:, OVERALL] = from_scale(opinion.scores.overall)
    logits[:, LINK] = logit(opinion.links)
    logits[:, FIRST_DIMENSION:] = from_scale(opinion.scores.dimensions)
    return logits
