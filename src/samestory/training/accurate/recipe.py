"""`train accurate`: from rated pairs, and optionally the public corpora, to a reranker."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from transformers import AutoTokenizer

from samestory.models.accurate.adapter import Adapter
from samestory.models.accurate.encoder import Encoder
from samestory.models.accurate.reading import TERM_NAMES, TERMS, Transformers
from samestory.models.accurate.reranker import AccurateReranker, Join
from samestory.models.fast.model import FastModel
from samestory.models.outputs import OUTPUTS, OVERALL, to_scale
from samestory.models.pretrained import load_pretrained
from samestory.training.accurate.curriculum import make_curriculum
from samestory.training.accurate.joining import Observed, adapt_join, fit_join, observe
from samestory.training.accurate.networks import Cross, Siamese
from samestory.training.accurate.tuning import train_adapter
from samestory.training.accurate.unseen import (
    headlines_of,
    in_other_forms,
    unseen_look_alikes,
    unseen_stories,
)
from samestory.training.examples.corpora import Corpora, gate_pairs
from samestory.training.examples.pairs import Example, mean_score, some
from samestory.training.fast.curriculum import SCORING, make_datasets
from samestory.training.fast.recipe import fit_scoring
from samestory.training.held_aside import HeldAside
from samestory.training.rated_pairs import FOLDS

_PAIRS_MEASURED = 60


def adapt(
    rated: Sequence[Example], base: AccurateReranker, fast: FastModel
) -> tuple[AccurateReranker, HeldAside, NDArray[np.float64]]:
    """The base with its join moved towards these ratings, and the scores that the base gave."""
    forms = [observe(form, fast, base.transformers) for form in (rated, headlines_of(rated))]
    join, held_aside = fit_to_ratings(rated, forms, base.join, adapt_join, base.calibration)
    adapted = AccurateReranker(base.adapters, join, held_aside.calibration, mean_score(rated))
    return adapted, held_aside, to_scale(forms[0].logits(base.join)[:, OVERALL])


def train_anew(
    rated: Sequence[Example],
    corpora: Corpora,
    fast: FastModel,
    base: str,
    seed: int,
    checkpoints: Path,
) -> tuple[AccurateReranker, HeldAside]:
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
    datasets = make_datasets(rated, corpora, fast.reader, rng)
    rest = {name: dataset.without(curriculum.fold) for name, dataset in datasets.items()}
    blind_fast = replace(fast, scoring=fit_scoring(rest, SCORING, seed))
    aside = split_again(pair for pair in rated if pair.fold == curriculum.fold)
    # A few pairs without texts or translations have no other forms.
    forms = (aside, headlines_of(aside), in_other_forms(aside, rng) or aside)
    ratings = observe_with(blind, blind_fast, forms)
    others = observe_with(final, fast, _unseen(corpora, fast, rng))
    join, held_aside = fit_to_ratings(aside, ratings, even_join(others[0].products.shape[1]))
    join = _fit_to_all(ratings, others, join)
    return AccurateReranker(final, join, held_aside.calibration, mean_score(rated)), held_aside


def refit_join(
    rated: Sequence[Example], corpora: Corpora, base: AccurateReranker, fast: FastModel, seed: int
) -> tuple[AccurateReranker, HeldAside]:
    """The base's adapters, joined to a new fast model. They have seen every rating, so the join
    learns from the corpora's held-out fold, and the ratings only measure and calibrate it."""
    rng = np.random.default_rng(seed)
    others = [observe(pairs, fast, base.transformers) for pairs in _unseen(corpora, fast, rng)]
    join = fit_join(Observed.together(others), base.join)
    aside = split_again(some(gate_pairs(rated), _PAIRS_MEASURED, rng))
    whole, headlines = (
        observe(form, fast, base.transformers).logits(join)[:, OVERALL]
        for form in (aside, headlines_of(aside))
    )
    held_aside = HeldAside.of(aside, whole, headlines, base.calibration)
    return replace(base, join=join, calibration=held_aside.calibration), held_aside


def _unseen(corpora: Corpora, fast: FastModel, rng: np.random.Generator) -> list[list[Example]]:
    return [unseen_stories(corpora, fast, rng), unseen_look_alikes(corpora, fast, rng)]


def _fit_to_all(ratings: Sequence[Observed], others: Sequence[Observed], start: Join) -> Join:
    return fit_join(Observed.together([*(r.without_links() for r in ratings), *others]), start)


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
    terms[:, [TERM_NAMES.index(name) for name in ("fast", "passages", "openings")]] = 1 / 3
    terms[:, TERM_NAMES.index("costs")] = -1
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
