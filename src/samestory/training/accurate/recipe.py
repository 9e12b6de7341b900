"""`train accurate`: from rated pairs, and optionally the public corpora, to a judge."""

from collections.abc import Callable, Iterable, Sequence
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
from samestory.models.outputs import LINK, OUTPUTS, OVERALL, to_scale
from samestory.models.pretrained import load_pretrained
from samestory.training.accurate.curriculum import make_curriculum
from samestory.training.accurate.joining import Observed, adapt_join, fit_join, observe
from samestory.training.accurate.networks import Cross, Siamese
from samestory.training.accurate.tuning import train_adapter
from samestory.training.accurate.unseen import headlines_of, in_other_forms, unseen_stories
from samestory.training.examples.corpora import Corpora
from samestory.training.examples.pairs import Example, mean_score
from samestory.training.fast.curriculum import SCORING, make_lessons
from samestory.training.fast.recipe import fit_scoring
from samestory.training.held_aside import HeldAside
from samestory.training.rated_pairs import FOLDS

# With this shift, as many doubtful pairs reach the default strictness as do for the fast model.
_LINK_SHIFT = 0.3


def adapt(
    rated: Sequence[Example], base: AccurateJudge, fast: FastModel
) -> tuple[AccurateJudge, HeldAside, NDArray[np.float64]]:
    """The base with its join moved towards these ratings, and the scores that the base gave."""
    forms = [observe(form, fast, base.transformers) for form in (rated, headlines_of(rated))]
    join, held_aside = fit_to_ratings(rated, forms, base.join, adapt_join, base.calibration)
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
    """The join learns from pairs that none of its parts has seen: the first fold of the ratings,
    and the corpora's held-out fold. Only that fold of the ratings is held aside and reported."""
    rng = np.random.default_rng(seed)
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, base).backend_tokenizer
    curriculum = make_curriculum(rated, corpora, fast.reader, tokenizer, seed)

    def adapters(stages: slice) -> tuple[Adapter, Adapter]:
        return (
            train_adapter(Siamese, base, curriculum.for_siamese()[stages], seed, checkpoints),
            train_adapter(Cross, base, curriculum.for_cross()[stages], seed, checkpoints),
        )

    blind, final = adapters(slice(-1)), adapters(slice(None))
    lessons = make_lessons(rated, corpora, fast.reader, rng)
    rest = {name: lesson.without(curriculum.fold) for name, lesson in lessons.items()}
    blind_fast = replace(fast, scoring=fit_scoring(rest, SCORING, seed))
    aside = split_again(pair for pair in rated if pair.fold == curriculum.fold)
    # A few pairs without texts or translations have no other forms.
    forms = (aside, headlines_of(aside), in_other_forms(aside, rng) or aside)
    ratings = observe_with(blind, blind_fast, forms)
    (stories,) = observe_with(final, fast, [unseen_stories(corpora, fast, rng)])
    join, held_aside = fit_to_ratings(aside, ratings, even_join(stories.products.shape[1]))
    join = fit_to_stories(stories, join)
    return AccurateJudge(final, join, held_aside.calibration, mean_score(rated)), held_aside


def split_again(pairs: Iterable[Example]) -> list[Example]:
    """One fold's pairs in folds of their own, over which the join is cross-validated."""
    return [replace(pair, fold=number % FOLDS) for number, pair in enumerate(pairs)]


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
    return Join(terms, np.zeros((OUTPUTS, TERMS + directions)))


def fit_to_ratings(
    rated: Sequence[Example],
    forms: Sequence[Observed],
    start: Join,
    fit: Callable[[Observed, Join], Join] = fit_join,
    calibration: NDArray[np.float32] | None = None,
) -> tuple[Join, HeldAside]:
    """The first two forms are the pairs as they are and their headlines. The link stays as it is:
    ratings say little of where a story ends."""
    observed = Observed.together(forms).without_links()
    logits = np.zeros(len(observed.folds))
    for fold in {pair.fold for pair in rated}:
        aside = observed.folds == fold
        join = fit(observed.only(~aside), start)
        logits[aside] = observed.only(aside).logits(join)[:, OVERALL]
    whole, headlines = logits[: 2 * len(rated)].reshape(2, -1)
    return fit(observed, start), HeldAside.of(rated, whole, headlines, calibration)


def fit_to_stories(stories: Observed, start: Join) -> Join:
    join = fit_join(stories, start)
    join.terms[LINK, TERMS // 2 - 1] += _LINK_SHIFT
    return join
