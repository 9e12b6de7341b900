"""The pairs that the join learns from. Neither the adapters nor the fast model has seen them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from samestory.models.fast.model import FastModel
from samestory.training.examples.corpora import HELD_OUT, Corpora
from samestory.training.examples.dates import dated_at_random, with_dates
from samestory.training.examples.look_alikes import look_alikes
from samestory.training.examples.pairs import Example, sides_of, some
from samestory.training.examples.rated import translated
from samestory.training.examples.recurring import briefs_weeks_apart
from samestory.training.examples.shapes import as_headlines, in_any_shapes
from samestory.training.examples.stories import DIFFERENT, neighbours
from samestory.training.examples.written import written_examples

_NOT_PLAIN = (0.03, 0.97)
_PAIRS_A_SET = 360


def in_other_forms(rated: Sequence[Example], rng: np.random.Generator) -> list[Example]:
    """Cut short, or with a side in English."""
    longer = some([pair for pair in rated if pair.a.text or pair.b.text], len(rated) // 4, rng)
    shaped = [in_any_shapes(pair, rng) for pair in longer]
    return shaped + some(list(translated(rated, rng)), len(rated) // 4, rng)


def unseen_stories(corpora: Corpora, fast: FastModel, rng: np.random.Generator) -> list[Example]:
    """Neighbours in the held-out fold that the fast model is not quite sure of, with links only."""
    sets = [
        list(neighbours([s for s in stories if s.fold == HELD_OUT], fast.reader, np.nan))
        for stories in (corpora.telegram, corpora.ecbplus, corpora.allsides, corpora.allsides_leads)
    ]
    whole = [some(_doubtful(near, fast), _PAIRS_A_SET // 18, rng) for near in sets]
    short = [some(_doubtful(headlines_of(near), fast), _PAIRS_A_SET // 4, rng) for near in sets]
    return [replace(pair, overall=np.nan) for chosen in (*whole, *short) for pair in chosen]


def unseen_look_alikes(
    corpora: Corpora, fast: FastModel, rng: np.random.Generator
) -> list[Example]:
    """Written and generated ones of the held-out fold, with true pairs for contrast."""
    stories = [story for story in corpora.telegram if story.fold == HELD_OUT]
    near = some(headlines_of(list(neighbours(stories, fast.reader, DIFFERENT))), 4000, rng)
    same = [pair for pair in near if pair.link]
    made = [
        *dated_at_random(
            some(list(look_alikes(same, fast.reader, rng)), _PAIRS_A_SET // 2, rng), rng
        ),
        *briefs_weeks_apart(same[: _PAIRS_A_SET // 6], rng),
    ]
    return made + [pair for pair in written_examples(rng) if pair.fold == HELD_OUT]


def headlines_of(pairs: Sequence[Example]) -> list[Example]:
    return list(map(as_headlines, pairs))


def _doubtful(pairs: list[Example], fast: FastModel) -> list[Example]:
    articles, left, right = sides_of([with_dates(pair) for pair in pairs])
    links = fast.encode(articles).link(left, right)
    return list(compress(pairs, (links > _NOT_PLAIN[0]) & (links < _NOT_PLAIN[1])))
