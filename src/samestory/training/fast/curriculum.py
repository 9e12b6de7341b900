"""The kinds of example that the head learns from, and how much each weighs."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from samestory.models.fast.model import Reader
from samestory.progress import track
from samestory.training.fast.corpora import Corpora
from samestory.training.fast.examples import Example, Lesson, make_lesson
from samestory.training.fast.look_alikes import look_alikes
from samestory.training.fast.rated_examples import has_bodies, reshaped, translated
from samestory.training.fast.story_examples import (
    DIFFERENT,
    across_languages,
    in_other_shapes,
    neighbours,
    plain_cases,
)

_Plan = Iterator[tuple[str, Iterable[Example], int]]


def make_lessons(
    rated: Sequence[Example], corpora: Corpora | None, reader: Reader, rng: np.random.Generator
) -> dict[str, Lesson]:
    plan = [*_rated_plan(rated, rng), *(_corpus_plan(corpora, reader, rng) if corpora else ())]
    drawn = ((name, list(examples), weight) for name, examples, weight in track(plan, "Examples"))
    return {name: make_lesson(found, reader, weight) for name, found, weight in drawn if found}


def _rated_plan(rated: Sequence[Example], rng: np.random.Generator) -> _Plan:
    yield "rated bodies", filter(has_bodies, rated), 64
    yield "rated, other shapes", reshaped(rated, rng), 96
    yield "rated, translated", translated(rated, rng), 48


def _corpus_plan(corpora: Corpora, reader: Reader, rng: np.random.Generator) -> _Plan:
    stream = list(neighbours(corpora.telegram, reader, DIFFERENT))
    events = list(neighbours(corpora.ecbplus, reader, DIFFERENT))
    # Two AllSides stories may be one saga a day apart, which people would not rate as unrelated.
    sagas = list(neighbours(corpora.allsides, reader, np.nan))
    leads = list(neighbours(corpora.allsides_leads, reader, np.nan))
    yield "stream", stream, 96
    yield "stream, other shapes", in_other_shapes(stream * 2, rng), 96
    yield "events", events, 32
    yield "events, other shapes", in_other_shapes(events * 2, rng), 24
    yield "sagas", sagas, 64
    yield "saga leads", leads, 24
    yield "plain cases", plain_cases(corpora.telegram * 2, rng), 16
    yield "languages", across_languages(corpora.ntrex, rng, 30_000), 48

    same = [example for example in (*stream, *stream, *events) if example.link]
    copies = [Example(s.articles[0], s.articles[0], s.fold) for s in corpora.telegram * 2]
    yield "look-alikes", look_alikes(same + copies, reader, rng), 48
