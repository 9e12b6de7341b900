"""The kinds of example that the head learns from, and how much each weighs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from samestory.models.fast.model import Reader
from samestory.progress import track
from samestory.training.examples.corpora import Corpora
from samestory.training.examples.look_alikes import look_alikes
from samestory.training.examples.pairs import Example, has_bodies
from samestory.training.examples.rated import reshaped, translated
from samestory.training.examples.stories import (
    DIFFERENT,
    across_languages,
    in_other_shapes,
    neighbours,
    plain_cases,
    strangers,
)
from samestory.training.fast.fitting import Course
from samestory.training.fast.lessons import Lesson, Share, Subject, make_lesson

SCORING = Course(
    share_of=lambda subject: subject.scoring,
    output_weights=(1, 0.3, 0.15, 0.15, 0.15, 0.15, 0.05, 0.05),
    members=6,
    widths=(48, 24),
    steps=1400,
    decay=0.5,
    noise=0.2,
)
LINKING = Course(
    share_of=lambda subject: subject.linking,
    output_weights=(0.2, 1, 0.03, 0.03, 0.03, 0.03, 0, 0),
    members=4,
    widths=(48, 24),
    steps=1500,
    decay=0.5,
    noise=0.15,
)

RATED_BODIES = Subject("rated bodies", Share(80), Share(24))
SMOOTHED_RATINGS = Subject("smoothed ratings", scoring=Share(500))

_Plan = Iterator[tuple[Subject, Iterable[Example]]]
_shifted = partial(Share, sets_level=False)


def make_lessons(
    rated: Sequence[Example], corpora: Corpora | None, reader: Reader, rng: np.random.Generator
) -> dict[Subject, Lesson]:
    plan = [*_rated_plan(rated, rng), *(_corpus_plan(corpora, reader, rng) if corpora else ())]
    drawn = ((subject, list(examples)) for subject, examples in track(plan, "Making examples"))
    return {subject: make_lesson(examples, reader) for subject, examples in drawn if examples}


def _rated_plan(rated: Sequence[Example], rng: np.random.Generator) -> _Plan:
    yield RATED_BODIES, filter(has_bodies, rated)
    yield Subject("rated shapes", Share(128), _shifted(32)), reshaped(rated, rng)
    yield Subject("rated translations", Share(48), _shifted(24)), translated(rated, rng)


def _corpus_plan(corpora: Corpora, reader: Reader, rng: np.random.Generator) -> _Plan:
    stream = list(neighbours(corpora.telegram, reader, DIFFERENT))
    events = list(neighbours(corpora.ecbplus, reader, DIFFERENT))
    yield Subject("stream", _shifted(32), Share(160)), stream
    yield Subject("stream shapes", _shifted(32), Share(160)), in_other_shapes(stream * 2, rng)
    yield Subject("events", _shifted(12), Share(64)), events
    yield Subject("event shapes", _shifted(12), _shifted(32)), in_other_shapes(events * 2, rng)

    # Two AllSides stories may be one saga a day apart, which people would not rate as unrelated.
    sagas = partial(neighbours, reader=reader, other=np.nan)
    yield Subject("sagas", linking=Share(200)), sagas(corpora.allsides)
    yield Subject("saga leads", linking=_shifted(48)), sagas(corpora.allsides_leads)

    far = list(strangers(corpora.telegram, reader, rng, 50_000))
    yield Subject("strangers", Share(32), Share(192)), chain(far, in_other_shapes(far[::2], rng))
    yield Subject("plain cases", Share(16), Share(16)), plain_cases(corpora.telegram * 2, rng)
    yield Subject("languages", Share(64), Share(64)), across_languages(corpora.ntrex, rng, 30_000)

    same = [example for example in (*stream, *stream, *events) if example.link]
    copies = [Example(s.articles[0], s.articles[0], s.fold) for s in corpora.telegram * 2]
    yield Subject("look-alikes", _shifted(56), Share(72)), look_alikes(same + copies, reader, rng)
