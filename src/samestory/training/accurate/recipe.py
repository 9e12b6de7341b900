"""`train accurate`: from rated pairs, and optionally the public corpora, to a judge."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from transformers import AutoTokenizer

from samestory.models.accurate.adapter import Adapter
from samestory.models.accurate.encoder import Encoder
from samestory.models.accurate.judge import AccurateJudge, Join
from samestory.models.accurate.reading import TERMS, Transformers
from samestory.models.fast.model import FastModel
from samestory.models.outputs import OUTPUTS, OVERALL, to_scale
from samestory.models.pretrained import load_pretrained
from samestory.progress import track
from samestory.training.accurate.curriculum import make_curriculum
from samestory.training.accurate.joining import Observed, fit_join, observe
from samestory.training.accurate.networks import Cross, Siamese
from samestory.training.accurate.tuning import train_adapter
from samestory.training.accurate.unseen import in_other_forms, unseen_stories
from samestory.training.examples.corpora import Corpora
from samestory.training.examples.pairs import Example, mean_score
from samestory.training.examples.shapes import headline
from samestory.training.fast.curriculum import SCORING, make_lessons
from samestory.training.fast.recipe import fit_scoring
from samestory.training.held_aside import HeldAside


def adapt(
    rated: Sequence[Example], base: AccurateJudge, fast: FastModel
) -> tuple[AccurateJudge, HeldAside, NDArray[np.float64]]:
    """The base with its join moved towards these ratings, and the scores that the base gave."""
    forms = [observe(form, fast, base.transformers) for form in (rated, headlines_of(rated))]
    join, held_aside = fit_to_ratings(rated, forms, base.join, with_products=True)
    adapted = AccurateJudge(base.adapters, join, held_aside.calibration, mean_score(rated))
    return adapted, held_aside, to_scale(forms[0].logits(base.join)[:, OVERALL])


def train_anew(
    rated: Sequence[Example],
    corpora: Corpora,
    fast: FastModel,
    base: str,
    seed: int,
    checkpoints: Path,
) -> tuple[AccurateJudge, HeldAside]:
    """The join learns from pairs that none of its parts has seen. So the adapters and the fast
    model's scoring are trained once without each fold, and the adapters once more on all."""
    rng = np.random.default_rng(seed)
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, base).backend_tokenizer
    curriculum = make_curriculum(rated, corpora, fast.reader, tokenizer, seed)
    lessons = make_lessons(rated, corpora, fast.reader, rng)

    def adapters(without: int | None) -> tuple[Adapter, Adapter]:
        return (
            train_adapter(Siamese, base, curriculum.for_siamese(without), seed, checkpoints),
            train_adapter(Cross, base, curriculum.for_cross(without), seed, checkpoints),
        )

    rated, by_fold = sorted(rated, key=lambda pair: pair.fold), []
    for fold in track(sorted({pair.fold for pair in rated}), "Cross-validating"):
        rest = {name: lesson.without(fold) for name, lesson in lessons.items()}
        blind = replace(fast, scoring=fit_scoring(rest, SCORING, seed))
        aside = [pair for pair in rated if pair.fold == fold]
        # A few pairs without texts or translations have no other forms.
        forms = (aside, headlines_of(aside), in_other_forms(aside, rng) or aside)
        by_fold.append(observe_with(adapters(fold), blind, forms))
    final = adapters(None)
    (stories,) = observe_with(final, fast, [unseen_stories(corpora, fast, rng)])
    ratings = [Observed.together(form) for form in zip(*by_fold, strict=True)]
    join, held_aside = fit_to_ratings(rated, ratings, even_join(stories.products.shape[1]))
    judge = AccurateJudge(final, fit_join(stories, join), held_aside.calibration, mean_score(rated))
    return judge, held_aside


def headlines_of(rated: Sequence[Example]) -> list[Example]:
    return [replace(pair, a=headline(pair.a), b=headline(pair.b)) for pair in rated]


def observe_with(
    adapters: tuple[Adapter, Adapter], fast: FastModel, sets: Sequence[Sequence[Example]]
) -> list[Observed]:
    """A converted transformer is half a gigabyte, and these are needed only once."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        transformers = Transformers(*(Encoder(adapter, Path(cache)) for adapter in adapters))
        return [observe(examples, fast, transformers) for examples in sets]


def even_join(directions: int) -> Join:
    """Where fitting starts: the mean of the fast model, the passages and the openings."""
    terms = np.zeros((OUTPUTS, TERMS))
    terms[:, [0, 1, 3]] = 1 / 3
    return Join(terms, np.zeros((OUTPUTS, directions)))


def fit_to_ratings(
    rated: Sequence[Example], forms: Sequence[Observed], start: Join, with_products: bool = False
) -> tuple[Join, HeldAside]:
    """The first two forms are the pairs as they are and their headlines. The link stays as it is:
    ratings say little of where a story ends."""
    observed = Observed.together(forms).without_links()
    logits = np.zeros(len(observed.folds))
    for fold in {pair.fold for pair in rated}:
        aside = observed.folds == fold
        join = fit_join(observed.only(~aside), start, with_products)
        logits[aside] = observed.only(aside).logits(join)[:, OVERALL]
    held_aside = HeldAside.of(rated, *logits[: 2 * len(rated)].reshape(2, -1))
    return fit_join(observed, start, with_products), held_aside
