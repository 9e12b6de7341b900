"""`train fast`: from rated pairs, and optionally the public corpora, to a model and its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from samestory.models.fast.head import LINK, OVERALL, Network, predict, sigmoid, to_scale
from samestory.models.fast.model import FastModel, Reader
from samestory.models.scale import CUTS
from samestory.progress import track
from samestory.training.fast.corpora import HELD_OUT, Corpora, gate_pairs
from samestory.training.fast.curriculum import LINKING, SCORING, make_lessons
from samestory.training.fast.examples import Example, Lesson, features_of
from samestory.training.fast.fitting import Course, fit_network
from samestory.training.fast.shapes import headline
from samestory.training.fast.teacher import smoothed

# The training stories are best served, all at once, where a mean link of 0.42 is enough.
# The shift moves that point to the default strictness.
_LINK_SHIFT = 0.32
_ADAPTING_STEPS = 200


@dataclass(frozen=True)
class HeldAside:
    """Each pair's results from a network that did not see the pair's fold."""

    overall: NDArray[np.float64]
    probability: NDArray[np.float64]
    headlines_only: NDArray[np.float64]


def train_anew(
    rated: Sequence[Example], corpora: Corpora, reader: Reader, seed: int
) -> tuple[FastModel, HeldAside]:
    """Both networks from nothing. The accuracy gate's slice is kept from them."""
    lessons = make_lessons(rated, corpora, reader, np.random.default_rng(seed))
    calibration, held_aside = cross_validate(rated, lessons, reader, SCORING, seed)
    gate = {id(side) for pair in gate_pairs(rated) for side in (pair.a, pair.b)}
    seen = [pair for pair in rated if gate.isdisjoint((id(pair.a), id(pair.b)))]
    lessons = {name: lesson.without(HELD_OUT) for name, lesson in lessons.items()}
    lessons |= make_lessons(seen, None, reader, np.random.default_rng(seed))
    linking = fit_network(lessons, LINKING, seed)
    linking.output[:, LINK, -1] += _LINK_SHIFT
    scoring = _fit_scoring(lessons, SCORING, seed)
    return FastModel(reader, scoring, linking, calibration, _mean_score(seen)), held_aside


def adapt(rated: Sequence[Example], base: FastModel, seed: int) -> tuple[FastModel, HeldAside]:
    """The base model with its scores moved towards these ratings. It groups as the base does."""
    lessons = make_lessons(rated, None, base.reader, np.random.default_rng(seed))
    course = replace(SCORING, steps=min(_ADAPTING_STEPS, len(rated)), decay=0)
    calibration, held_aside = cross_validate(rated, lessons, base.reader, course, seed, base)
    scoring = _fit_scoring(lessons, course, seed, base.scoring)
    adapted = replace(base, scoring=scoring, calibration=calibration, mean_score=_mean_score(rated))
    return adapted, held_aside


def cross_validate(
    rated: Sequence[Example],
    lessons: Mapping[str, Lesson],
    reader: Reader,
    course: Course,
    seed: int,
    base: FastModel | None = None,
) -> tuple[NDArray[np.float32], HeldAside]:
    """The calibration of the probability, and the results of the pairs held aside."""
    shapes = (
        features_of([(pair.a, pair.b) for pair in rated], reader),
        features_of([(headline(pair.a), headline(pair.b)) for pair in rated], reader),
    )
    folds = np.array([pair.fold for pair in rated])
    logits = np.zeros((len(shapes), len(rated)))
    for fold in track(np.unique(folds).tolist(), "Cross-validating"):
        rest = {name: lesson.without(fold) for name, lesson in lessons.items()}
        network = _fit_scoring(rest, course, seed, base.scoring if base else None)
        for shape, rows in enumerate(shapes):
            logits[shape, folds == fold] = predict(network, rows[folds == fold])[:, OVERALL]

    similar = np.array([pair.overall < CUTS[1] for pair in rated])
    probability = np.zeros(len(rated))
    for fold in np.unique(folds):
        slope, intercept = _calibrate(logits[0, folds != fold], similar[folds != fold])
        probability[folds == fold] = sigmoid(slope * logits[0, folds == fold] + intercept)
    held_aside = HeldAside(to_scale(logits[0]), probability, to_scale(logits[1]))
    return _calibrate(logits[0], similar), held_aside


def _fit_scoring(
    lessons: Mapping[str, Lesson], course: Course, seed: int, start: Network | None = None
) -> Network:
    if start is None and lessons.get("rated bodies"):
        taught = smoothed(lessons["rated bodies"], np.random.default_rng(seed))
        lessons = {**lessons, "smoothed ratings": taught}
    return fit_network(lessons, course, seed, start)


def _calibrate(logits: NDArray[np.float64], similar: NDArray[np.bool_]) -> NDArray[np.float32]:
    # A few pairs that the plain logit gets right keep a small or one-sided set from extremes.
    anchors = np.repeat([-1.0, 1.0, -1.0, 1.0], [8, 8, 3, 3])
    fitted = LogisticRegression(C=100).fit(
        np.concatenate([logits, anchors])[:, None],
        np.concatenate([similar, np.repeat([False, True, True, False], [8, 8, 3, 3])]),
    )
    return np.array([fitted.coef_[0, 0], fitted.intercept_[0]], np.float32)


def _mean_score(rated: Sequence[Example]) -> float:
    return float(np.mean([pair.overall for pair in rated]))
