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
from samestory.models.outputs import FIRST_DIMENSION, LINK, OUTPUTS, OVERALL, from_scale, logit
from samestory.models.reranker import FastScores, PairScores
from samestory.models.vectors import Vectors

_LOGITS = ("fast", "passages", "headlines", "openings", "one")
TERM_NAMES = (
    *_LOGITS,
    *(f"{name}_if_brief" for name in _LOGITS),
    *("lift", "lift_if_brief", "lift_if_plain", "costs", "costs_if_brief"),
)
"""What the join weighs. `fast` is that model's logit before the `costs` of its clashes, and
`lift` is how far the transformers lie above it: they take one earthquake for another."""
TERMS = len(TERM_NAMES)
_OF_TRANSFORMERS = [not name.startswith(("fast", "one", "costs")) for name in TERM_NAMES]
_TERSE, _SHORT_HEADLINE = 5, 16  # in tokens
_ALIKE_WORDING = (0.3, 0.55)


@dataclass(frozen=True, slots=True)
class Reading:
    vectors: Vectors
    """One for the whole passage, and one for its headline alone."""
    opening: list[int]
    tokens: int


class Findings(NamedTuple):
    """A row for each pair."""

    terms: NDArray[np.float64]
    """For each output, the `TERM_NAMES`."""
    products: Vectors
    """The product of the two passages' vectors, direction by direction."""
    plainness: NDArray[np.float64]
    """From 0 to 1, how plainly the fast model sees all that there is to see: the two are worded
    alike, or one is a word or two."""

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
            Reading(both.copy(), passage.tokens(OPENING_TOKENS), len(passage.tokens()))
            for passage, both in zip(passages, vectors, strict=True)
        ]

    def findings(self, pairs: Sequence[tuple[Reading, Reading]], first: FastScores) -> Findings:
        products = np.stack([a.vectors * b.vectors for a, b in pairs])
        views = [*map(self.siamese.adapter.logits, products.swapaxes(0, 1)), self._openings(pairs)]
        tokens = np.array([(a.tokens, b.tokens) for a, b in pairs])
        brevity = np.interp(np.log(tokens.min(1)), np.log([_SHORT_HEADLINE, MOST_TOKENS]), [1, 0])
        wording = np.array([_wording(a.opening, b.opening) for a, b in pairs])
        plainness = np.maximum(np.interp(wording, _ALIKE_WORDING, [0, 1]), tokens.min(1) <= _TERSE)
        fast, brief, plain = _logits_of(first) + first.costs, brevity[:, None], plainness[:, None]
        logits, lift = [fast, *views, np.ones_like(fast)], np.maximum(np.mean(views, 0) - fast, 0)
        terms = [*logits, *(brief * term for term in logits), lift, brief * lift, plain * lift]
        terms += [first.costs, brief * first.costs]
        return Findings(np.stack(terms, axis=-1), products[:, 0], plainness)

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


def _logits_of(found: PairScores) -> NDArray[np.float64]:
    logits = np.empty((len(found.links), OUTPUTS))
    logits[:, OVERALL] = from_scale(found.scores.overall)
    logits[:, LINK] = logit(found.links)
    logits[:, FIRST_DIMENSION:] = from_scale(found.scores.dimensions)
    return logits
