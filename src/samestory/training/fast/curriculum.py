"""The kinds of example that the head learns from, and how much each weighs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from samestory.models.fast.model import Reader
from samestory.progress import track
from samestory.training.examples.corpora import Corpora, Story, fold_by_hash
from samestory.training.examples.dates import dated_at_random, dated_in_part
from samestory.training.examples.look_alikes import (
    look_alikes,
    other_names,
    risen_tolls,
    same_name_other_news,
    swapped_roles,
    terse,
)
from samestory.training.examples.pairs import Example, has_bodies, some
from samestory.training.examples.rated import reshaped, translated
from samestory.training.examples.recurring import (
    briefs_weeks_apart,
    days_apart,
    reprints_and_editions,
)
from samestory.training.examples.shapes import first_sentence
from samestory.training.examples.stories import (
    DIFFERENT,
    across_languages,
    in_other_shapes,
    neighbours,
    overlapping_parts,
    plain_cases,
    strangers,
    translated_pairs,
    with_one_footer,
)
from samestory.training.examples.written import written_examples
from samestory.training.fast.datasets import Dataset, Share, Source, make_dataset
from samestory.training.fast.fitting import TrainingConfig

SCORING = TrainingConfig(
    share_of=lambda source: source.scoring,
    output_weights=(1, 0.3, 0.15, 0.15, 0.15, 0.15, 0.05, 0.05),
    members=4,
    widths=(64, 32),
    steps=2200,
    decay=0.3,
    noise=0.17,
)
LINKING = TrainingConfig(
    share_of=lambda source: source.linking,
    output_weights=(0.2, 1, 0.03, 0.03, 0.03, 0.03, 0, 0),
    members=4,
    widths=(48, 24),
    steps=4000,
    decay=0.2,
    noise=0.1,
    weight_of_links=1.35,
)

RATED_BODIES = Source("rated bodies", Share(80), Share(24))
SMOOTHED_RATINGS = Source("smoothed ratings", scoring=Share(500))

_Plan = Iterator[tuple[Source, Iterable[Example]]]
_shifted = partial(Share, sets_level=False)


def make_datasets(
    rated: Sequence[Example], corpora: Corpora | None, reader: Reader, rng: np.random.Generator
) -> dict[Source, Dataset]:
    plan = [*_rated_plan(rated, rng), *(_corpus_plan(corpora, reader, rng) if corpora else ())]
    drawn = ((source, list(examples)) for source, examples in track(plan, "Making examples"))
    return {source: make_dataset(examples, reader) for source, examples in drawn if examples}


def _rated_plan(rated: Sequence[Example], rng: np.random.Generator) -> _Plan:
    yield RATED_BODIES, filter(has_bodies, rated)
    yield Source("rated shapes", Share(128), _shifted(32)), reshaped(rated, rng)
    yield Source("rated translations", Share(48), _shifted(24)), translated(rated, rng)


def _corpus_plan(corpora: Corpora, reader: Reader, rng: np.random.Generator) -> _Plan:
    dated = partial(dated_at_random, rng=rng)
    stream = list(neighbours(corpora.telegram, reader, DIFFERENT))
    events = list(neighbours(corpora.ecbplus, reader, DIFFERENT))
    shootings = list(neighbours(corpora.shootings, reader, DIFFERENT))
    yield Source("stream", _shifted(32), Share(160)), dated(stream)
    yield Source("stream shapes", _shifted(32), Share(160)), dated(in_other_shapes(stream, rng))
    yield Source("events", Share(40), Share(64)), dated(events)
    yield Source("event shapes", _shifted(12), _shifted(32)), dated(in_other_shapes(events, rng))
    yield Source("shootings", _shifted(24), Share(128)), dated_in_part(shootings, rng)

    # Two AllSides stories may be one saga a day apart, which people would not rate as unrelated.
    sagas = list(neighbours(corpora.allsides, reader, np.nan))
    leads = some(list(neighbours(corpora.allsides_leads, reader, np.nan)), 30_000, rng)
    yield Source("sagas", linking=Share(280)), dated(sagas)
    yield Source("saga leads", linking=_shifted(48)), dated(leads)

    far = list(strangers(corpora.telegram, reader, rng, 30_000))
    faint = chain(far, in_other_shapes(far[::2], rng))
    yield Source("strangers", Share(32), Share(192)), dated(faint)
    yield Source("footers", Share(8), Share(12)), dated(with_one_footer(far[::10], rng))
    yield Source("plain cases", Share(16), Share(16)), dated(plain_cases(corpora.telegram, rng))
    yield Source("languages", Share(64), Share(64)), across_languages(corpora.ntrex, rng, 15_000)
    versions = list(translated_pairs(corpora.ntrex * 20 + corpora.translations * 2, rng))
    yield Source("parts", Share(32), Share(16)), overlapping_parts(versions, rng)

    headlines = some(list(neighbours(corpora.headlines, reader, np.nan, 0.4)), 40_000, rng)
    same = [
        example
        for found, most in ((stream, 9000), (events, 1000), (versions, 5000), (headlines, 6000))
        for example in some([e for e in found if e.link], most, rng)
    ]
    copies = [Example(s.articles[0], s.articles[0], s.fold, 1, 1) for s in corpora.telegram]
    altered = chain(look_alikes(same + copies, reader, rng), swapped_roles(same, reader))
    yield Source("look-alikes", Share(96), Share(96)), dated(altered)
    yield Source("other names", Share(32), Share(32)), dated(other_names(versions, reader, rng))
    renamed = chain(same_name_other_news(far, reader, rng), in_other_shapes(same[::6], rng))
    yield Source("one name", Share(32), Share(32)), dated(renamed)
    short = terse([*some(stream, 5000, rng), *(e for e in stream if e.link)], reader, rng)
    yield Source("terse", Share(16), Share(16)), dated(short)
    written = (example for _ in range(4) for example in written_examples(rng))
    yield Source("written", Share(224), Share(224)), written
    yield from _dated_plan(corpora, same + copies, stream + leads, reader, rng)
    updates = risen_tolls(corpora.current_events + corpora.telegram, reader, rng)
    yield Source("updates", linking=Share(40)), dated(updates)


def _dated_plan(
    corpora: Corpora,
    same: list[Example],
    near: list[Example],
    reader: Reader,
    rng: np.random.Generator,
) -> _Plan:
    briefs = briefs_weeks_apart(some(same, 10_000, rng), rng)
    yield Source("briefs", Share(48), Share(48)), briefs
    yield (
        Source("reprints", Share(32), Share(32)),
        reprints_and_editions(corpora.telegram, reader, rng),
    )

    # Summaries of other days, against the first sentences of true pairs.
    other_days = some(list(days_apart(corpora.current_events, reader, 7, 0.5)), 8000, rng)
    true = some([example for example in near if example.link], 8000, rng)
    sentences = [replace(e, a=first_sentence(e.a), b=first_sentence(e.b)) for e in true]
    yield (
        Source("summaries", _shifted(24), _shifted(24)),
        dated_at_random(other_days + sentences, rng),
    )

    items = [Story([a], fold_by_hash(a.lang or ""), str(a.id)) for a in corpora.feeds]
    recurring = [
        *days_apart(items, reader, 3, 0.55),
        *days_apart(corpora.headlines, reader, 3, 0.55),
    ]
    only_clashes = Share(24, clashes_only=True)
    yield Source("recurring", only_clashes, only_clashes), some(recurring, 15_000, rng)
