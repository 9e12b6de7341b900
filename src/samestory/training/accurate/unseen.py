"""The pairs that the join learns from. Neither the adapters nor the fast model has seen them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samestory.models.fast.model import FastModel
from samestory.training.examples.corpora import HELD_OUT, Corpora
from samestory.training.examples.pairs import Example, sides_of
from samestory.training.examples.rated import translated
from samestory.training.examples.shapes import any_shape
from samestory.training.examples.stories import neighbours

_NOT_PLAIN = (0.03, 0.97)
_PAIRS_A_SET = 600


def in_other_forms(rated: Sequence[Example], rng: np.random.Generator) -> list[Example]:
    """Cut short, or with a side in English."""
    longer = _some([pair for pair in rated if pair.a.text or pair.b.text], len(rated) // 4, rng)
    shaped = [replace(pair, a=any_shape(pair.a, rng), b=any_shape(pair.b, rng)) for pair in longer]
    return shaped + _some(list(translated(rated, rng)), len(rated) // 4, rng)


def unseen_stories(corpora: Corpora, fast: FastModel, rng: np.random.Generator) -> list[Example]:
    """Neighbours in the held-out fold that the fast model is not quite sure of, with links only."""
    chosen = []
    for stories in (corpora.telegram, corpora.ecbplus, corpora.allsides, corpora.allsides_leads):
        near = list(neighbours([s for s in stories if s.fold == HELD_OUT], fast.reader, np.nan))
        articles, left, right = sides_of([(pair.a, pair.b) for pair in near])
        links = fast.encode(articles).link(left, right)
        doubtful = [
            replace(pair, overall=np.nan)
            for pair, link in zip(near, links, strict=True)
            if _NOT_PLAIN[0] < link < _NOT_PLAIN[1]
        ]
        chosen += _some(doubtful, _PAIRS_A_SET, rng)
    return chosen


def _some(examples: list[Example], most: int, rng: np.random.Generator) -> list[Example]:
    return [examples[row] for row in rng.permutation(len(examples))[:most]]
