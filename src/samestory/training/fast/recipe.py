"""`train fast`: from rated pairs, and optionally the public corpora, to a model and its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from samestory.models.fast.head import Network, predict
from samestory.models.fast.model import FastModel, Reader
from samestory.models.outputs import LINK, OVERALL
from samestory.progress import track
from samestory.training.examples.corpora import HELD_OUT, Corpora, gate_pairs
from samestory.training.examples.pairs import Example, mean_score
from samestory.training.examples.shapes import headline
from samestory.training.fast.curriculum import (
    LINKING,
    RATED_BODIES,
    SCORING,
    SMOOTHED_RATINGS,
    make_lessons,
)
from samestory.training.fast.fitting import Course, fit_network
from samestory.training.fast.lessons import Lesson, Subject, features_of
from samestory.training.fast.rehearsal import rehearsals
from samestory.training.fast.teacher import smoothed
from samestory.training.held_aside import HeldAside

# The training stories are best served, all at once, where a mean link of 0.42 is enough.
# The shift moves that point to the default strictness.
_LINK_SHIFT = 0.32
_ADAPTING_STEPS, _ADAPTING_RATE = 200, 4e-4


def train_anew(
    rated: Sequence[Example], corpora: Corpora, reader: Reader, seed: int
) -> tuple[FastModel, HeldAside]:
    """Both networks from nothing. The accuracy gate's slice is kept from them."""
    lessons = make_lessons(rated, corpora, reader, np.random.default_rng(seed))
    held_aside = cross_validate(rated, lessons, reader, SCORING, seed)
    gate = {id(side) for pair in gate_pairs(rated) for side in (pair.a, pair.b)}
    seen = [pair for pair in rated if gate.isdisjoint((id(pair.a), id(pair.b)))]
    lessons = {subject: lesson.without(HELD_OUT) for subject, lesson in lessons.items()}
    lessons |= make_lessons(seen, None, reader, np.random.default_rng(seed))
    linking = fit_network(lessons, LINKING, seed)
    linking.output[:, LINK, -1] += _LINK_SHIFT
    scoring = fit_scoring(lessons, SCORING, seed)
    return FastModel(reader, scoring, linking, held_aside.calibration, mean_score(seen)), held_aside


def adapt(rated: Sequence[Example], base: FastModel, seed: int) -> tuple[FastModel, HeldAside]:
    """The base model with its scores moved towards these ratings. It groups as the base does."""
    rng = np.random.default_rng(seed)
    lessons = make_lessons(rated, None, base.reader, rng) | rehearsals(rated, base, rng)
    steps = min(_ADAPTING_STEPS, len(rated))
    course = replace(SCORING, steps=steps, rate=_ADAPTING_RATE, decay=0, noise=0)
    held_aside = cross_validate(rated, lessons, base.reader, course, seed, base)
    scoring = fit_scoring(lessons, course, seed, base.scoring)
    adapted = replace(
        base, scoring=scoring, calibration=held_aside.calibration, mean_score=mean_score(rated)
    )
    return adapted, held_aside


def cross_validate(
    rated: Sequence[Example],
    lessons: Mapping[Subject, Lesson],
    reader: Reader,
    course: Course,
    seed: int,
    base: FastModel | None = None,
) -> HeldAside:
    shapes = (
        features_of([(pair.a, pair.b) for pair in rated], reader),
        features_of([(headline(pair.a), headline(pair.b)) for pair in rated], reader),
    )
    folds = np.array([pair.fold for pair in rated])
    logits = np.zeros((len(shapes), len(rated)))
    for fold in track(np.unique(folds).tolist(), "Cross-validating"):
        rest = {subject: lesson.without(fold) for subject, lesson in lessons.items()}
        network = fit_scoring(rest, course, seed, base.scoring if base else None)
        for shape, rows in enumerate(shapes):
            logits[shape, folds == fold] = predict(network, rows[folds == fold])[:, OVERALL]

    return HeldAside.of(rated, logits[0], logits[1], base.calibration if base else None)


def fit_scoring(
    lessons: Mapping[Subject, Lesson], course: Course, seed: int, start: Network | None = None
) -> Network:
    if start is None and lessons.get(RATED_BODIES):
        taught = smoothed(lessons[RATED_BODIES], np.random.default_rng(seed))
        lessons = {**lessons, SMOOTHED_RATINGS: taught}
    return fit_network(lessons, course, seed, start)
