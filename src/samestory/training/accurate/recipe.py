"""`train accurate`: from rated pairs, and optionally the public corpora, to a judge."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from transformers import AutoTokenizer

from samestory.models.accurate.encoder import Encoder
from samestory.models.accurate.judge import AccurateJudge, Join
from samestory.models.accurate.reading import TERMS
from samestory.models.fast.model import FastModel
from samestory.models.outputs import OUTPUTS, OVERALL, to_scale
from samestory.models.pretrained import load_pretrained
from samestory.training.accurate.curriculum import make_curriculum
from samestory.training.accurate.joining import Observed, fit_join, observe
from samestory.training.accurate.tuning import train_adapter
from samestory.training.accurate.unseen import in_other_forms, unseen_stories
from samestory.training.examples.corpora import Corpora
from samestory.training.examples.pairs import Example, mean_score
from samestory.training.examples.shapes import headline
from samestory.training.fast.curriculum import SCORING, make_lessons
from samestory.training.fast.recipe import fit_scoring
from samestory.training.held_aside import HeldAside
from samestory.training.rated_pairs import FOLDS


def adapt(
    rated: Sequence[Example], base: AccurateJudge, fast: FastModel
) -> tuple[AccurateJudge, HeldAside, NDArray[np.float64]]:
    """The base with its join moved towards these ratings, and the scores that the base gave."""
    observed = observe(_whole_then_headlines(rated), fast, base.adapter, base.encoder)
    # Ratings say little of where a story ends, so it groups as the base does.
    observed = observed.without_links()
    held_aside = _cross_validate(rated, observed, base.join, with_products=True)
    join = fit_join(observed, base.join, with_products=True)
    adapted = AccurateJudge(base.adapter, join, held_aside.calibration, mean_score(rated))
    return adapted, held_aside, to_scale(observed.logits(base.join)[: len(rated), OVERALL])


def train_anew(
    rated: Sequence[Example],
    corpora: Corpora,
    fast: FastModel,
    base: str,
    seed: int,
    checkpoints: Path,
) -> tuple[AccurateJudge, HeldAside]:
    """The join learns from pairs that neither of its parts has seen: the ratings of fold 0, and
    the corpora's held-out fold."""
    rng = np.random.default_rng(seed)
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, base).backend_tokenizer
    curriculum = make_curriculum(rated, corpora, fast.reader, tokenizer, seed)
    blind = train_adapter(base, curriculum.without(0), seed, checkpoints)
    adapter = train_adapter(base, curriculum.whole(), seed, checkpoints)

    lessons = make_lessons(rated, corpora, fast.reader, rng)
    scoring = fit_scoring({name: each.without(0) for name, each in lessons.items()}, SCORING, seed)
    aside = [pair for pair in rated if pair.fold == 0]
    aside = [replace(pair, fold=number % FOLDS) for number, pair in enumerate(aside)]
    ratings = observe(
        _whole_then_headlines(aside) + in_other_forms(aside, rng),
        replace(fast, scoring=scoring),
        blind,
        Encoder(blind, checkpoints),
    )
    stories = observe(
        unseen_stories(corpora, fast, rng), fast, adapter, Encoder(adapter, checkpoints)
    )
    join, held_aside = join_parts(aside, ratings, stories)
    return AccurateJudge(adapter, join, held_aside.calibration, mean_score(rated)), held_aside


def join_parts(
    rated: Sequence[Example], ratings: Observed, stories: Observed
) -> tuple[Join, HeldAside]:
    """The scores follow the ratings, and the link follows the stories."""
    even = Join(np.zeros((OUTPUTS, TERMS)), np.zeros((OUTPUTS, ratings.products.shape[1])))
    even.terms[:, :2] = 0.5
    ratings = ratings.without_links()
    return fit_join(stories, fit_join(ratings, even)), _cross_validate(rated, ratings, even)


def _whole_then_headlines(rated: Sequence[Example]) -> list[Example]:
    return [*rated, *(replace(pair, a=headline(pair.a), b=headline(pair.b)) for pair in rated)]


def _cross_validate(
    rated: Sequence[Example], observed: Observed, start: Join, with_products: bool = False
) -> HeldAside:
    """The first rows observed are those of `_whole_then_headlines`."""
    logits = np.zeros(len(observed.folds))
    for fold in {pair.fold for pair in rated}:
        aside = observed.folds == fold
        join = fit_join(observed.only(~aside), start, with_products)
        logits[aside] = observed.only(aside).logits(join)[:, OVERALL]
    return HeldAside.of(rated, *logits[: 2 * len(rated)].reshape(2, -1))
