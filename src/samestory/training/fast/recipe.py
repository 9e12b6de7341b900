"""`train fast`: from rated pairs, and optionally the public corpora, to a model and its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from samestory.models.fast.head import Network, predict
from samestory.models.fast.model import FastModel, Reader
from samestory.models.outputs import OVERALL
from samestory.progress import track
from samestory.training.examples.corpora import HELD_OUT, Corpora, gate_pairs
from samestory.training.examples.pairs import Example, mean_score
from samestory.training.examples.shapes import as_headlines
from samestory.training.fast.curriculum import (
    LINKING,
    RATED_BODIES,
    SCORING,
    SMOOTHED_RATINGS,
    make_datasets,
)
from samestory.training.fast.datasets import Dataset, Source, features_of
from samestory.training.fast.fitting import TrainingConfig, fit_network
from samestory.training.fast.replay import replay_sets
from samestory.training.fast.teacher import smoothed
from samestory.training.held_aside import HeldAside

_ADAPTING_STEPS, _ADAPTING_RATE = 200, 4e-4


def train_anew(
    rated: Sequence[Example], corpora: Corpora, reader: Reader, seed: int
) -> tuple[FastModel, HeldAside]:
    """Both networks from nothing. The accuracy gate's slice is kept from them."""
    datasets = make_datasets(rated, corpora, reader, np.random.default_rng(seed))
    held_aside = cross_validate(rated, datasets, reader, SCORING, seed)
    gate = {id(side) for pair in gate_pairs(rated) for side in (pair.a, pair.b)}
    seen = [pair for pair in rated if gate.isdisjoint((id(pair.a), id(pair.b)))]
    datasets = {source: dataset.without(HELD_OUT) for source, dataset in datasets.items()}
    datasets |= make_datasets(seen, None, reader, np.random.default_rng(seed))
    linking = fit_network(datasets, LINKING, seed)
    scoring = fit_scoring(datasets, SCORING, seed)
    return FastModel(reader, scoring, linking, held_aside.calibration, mean_score(seen)), held_aside


def adapt(rated: Sequence[Example], base: FastModel, seed: int) -> tuple[FastModel, HeldAside]:
    """The base model with its scores moved towards these ratings. It groups as the base does."""
    rng = np.random.default_rng(seed)
    datasets = make_datasets(rated, None, base.reader, rng) | replay_sets(rated, base, rng)
    steps = min(_ADAPTING_STEPS, len(rated))
    config = replace(SCORING, steps=steps, rate=_ADAPTING_RATE, decay=0, noise=0)
    held_aside = cross_validate(rated, datasets, base.reader, config, seed, base)
    scoring = fit_scoring(datasets, config, seed, base.scoring)
    adapted = replace(
        base, scoring=scoring, calibration=held_aside.calibration, mean_score=mean_score(rated)
    )
    return adapted, held_aside


def cross_validate(
    rated: Sequence[Example],
    datasets: Mapping[Source, Dataset],
    reader: Reader,
    config: TrainingConfig,
    seed: int,
    base: FastModel | None = None,
) -> HeldAside:
    shapes = features_of(rated, reader), features_of(list(map(as_headlines, rated)), reader)
    folds = np.array([pair.fold for pair in rated])
    logits = np.zeros((len(shapes), len(rated)))
    for fold in track(np.unique(folds).tolist(), "Cross-validating"):
        rest = {source: dataset.without(fold) for source, dataset in datasets.items()}
        network = fit_scoring(rest, config, seed, base.scoring if base else None)
        for shape, rows in enumerate(shapes):
            logits[shape, folds == fold] = predict(network, rows[folds == fold])[:, OVERALL]

    return HeldAside.of(rated, logits[0], logits[1], base.calibration if base else None)


def fit_scoring(
    datasets: Mapping[Source, Dataset],
    config: TrainingConfig,
    seed: int,
    start: Network | None = None,
) -> Network:
    if start is None and datasets.get(RATED_BODIES):
        taught = smoothed(datasets[RATED_BODIES], np.random.default_rng(seed))
        datasets = {**datasets, SMOOTHED_RATINGS: taught}
    return fit_network(datasets, config, seed, start)
