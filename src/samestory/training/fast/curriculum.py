"""The kinds of example that the head learns from, and how much each weighs."""

from collections.abc import Iterable, Iterator, Sequence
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
from samestory.training.fast.lessons import Lesson, make_lesson

# Examples in a batch, for the network that scores and for the one that links.
_PER_BATCH = {
    "rated bodies": (80, 24),
    "smoothed ratings": (500, 0),
    "rated shapes": (128, 32),
    "rated translations": (48, 24),
    "stream": (32, 160),
    "stream shapes": (32, 160),
    "events": (12, 64),
    "event shapes": (12, 32),
    "sagas": (0, 200),
    "saga leads": (0, 48),
    "strangers": (32, 192),
    "plain cases": (16, 16),
    "languages": (64, 64),
    "look-alikes": (56, 72),
}
SCORING = Course(
    per_batch={name: counts[0] for name, counts in _PER_BATCH.items() if counts[0]},
    standard=(
        "rated bodies",
        "smoothed ratings",
        "rated shapes",
        "rated translations",
        "strangers",
        "plain cases",
        "languages",
    ),
    output_weights=(1, 0.3, 0.15, 0.15, 0.15, 0.15, 0.05, 0.05),
    members=6,
    widths=(48, 24),
    steps=1400,
    decay=0.5,
    noise=0.2,
)
LINKING = Course(
    per_batch={name: counts[1] for name, counts in _PER_BATCH.items() if counts[1]},
    standard=(
        "rated bodies",
        "stream",
        "stream shapes",
        "events",
        "sagas",
        "strangers",
        "plain cases",
        "languages",
        "look-alikes",
    ),
    output_weights=(0.2, 1, 0.03, 0.03, 0.03, 0.03, 0, 0),
    members=4,
    widths=(48, 24),
    steps=1500,
    decay=0.5,
    noise=0.15,
)

_Plan = Iterator[tuple[str, Iterable[Example]]]


def make_lessons(
    rated: Sequence[Example], corpora: Corpora | None, reader: Reader, rng: np.random.Generator
) -> dict[str, Lesson]:
    plan = [*_rated_plan(rated, rng), *(_corpus_plan(corpora, reader, rng) if corpora else ())]
    drawn = ((name, list(examples)) for name, examples in track(plan, "Making examples"))
    return {name: make_lesson(examples, reader) for name, examples in drawn if examples}


def _rated_plan(rated: Sequence[Example], rng: np.random.Generator) -> _Plan:
    yield "rated bodies", filter(has_bodies, rated)
    yield "rated shapes", reshaped(rated, rng)
    yield "rated translations", translated(rated, rng)


def _corpus_plan(corpora: Corpora, reader: Reader, rng: np.random.Generator) -> _Plan:
    stream = list(neighbours(corpora.telegram, reader, DIFFERENT))
    events = list(neighbours(corpora.ecbplus, reader, DIFFERENT))
    yield "stream", stream
    yield "stream shapes", in_other_shapes(stream * 2, rng)
    yield "events", events
    yield "event shapes", in_other_shapes(events * 2, rng)
    # Two AllSides stories may be one saga a day apart, which people would not rate as unrelated.
    yield "sagas", neighbours(corpora.allsides, reader, np.nan)
    yield "saga leads", neighbours(corpora.allsides_leads, reader, np.nan)
    far = list(strangers(corpora.telegram, reader, rng, 50_000))
    yield "strangers", chain(far, in_other_shapes(far[::2], rng))
    yield "plain cases", plain_cases(corpora.telegram * 2, rng)
    yield "languages", across_languages(corpora.ntrex, rng, 30_000)

    same = [example for example in (*stream, *stream, *events) if example.link]
    copies = [Example(s.articles[0], s.articles[0], s.fold) for s in corpora.telegram * 2]
    yield "look-alikes", look_alikes(same + copies, reader, rng)
