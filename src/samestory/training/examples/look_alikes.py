"""Makes look-alike events, and updates of one event, by changing real articles.

Only what both sides state is changed, so that the change is a real clash.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from samestory.article import Article
from samestory.models.fast import facts
from samestory.models.fast.feature_names import ROW
from samestory.models.fast.model import Reader
from samestory.models.protocol import TermKind
from samestory.models.scale import DIMENSIONS
from samestory.training.examples.corpora import Story
from samestory.training.examples.editing import (
    DIGITS,
    Editor,
    Fact,
    Mention,
    Reading,
    read_closely,
    renumbered,
    rewritten,
)
from samestory.training.examples.pairs import Example
from samestory.training.examples.shapes import as_headlines, cut, headline, in_any_shapes

_PROMINENT = 0.45
_IN_TITLE, _IN_LEAD = 255, 150
_ANOTHER_EVENT, _ANOTHER_EDITION, _UPDATE = 3.6, 3.3, 1.2
_PLACES = (facts.TOWN, facts.REGION)
_DAYS = (facts.WEEKDAY, facts.DAY)
# Each kind of fact that sets an event apart: how early it must stand, and the score without it.
_TELLING = {
    facts.TOWN: (_IN_LEAD, _ANOTHER_EVENT),
    facts.REGION: (_IN_TITLE, _ANOTHER_EVENT),
    facts.SCORE: (_IN_LEAD, _ANOTHER_EDITION),
    facts.OUTCOME: (_IN_TITLE, _ANOTHER_EDITION),
    **dict.fromkeys((facts.DAY, facts.MONTH, facts.YEAR), (_IN_TITLE, _ANOTHER_EDITION)),
    **dict.fromkeys((facts.ROUND, facts.ORDINAL), (_IN_TITLE, _ANOTHER_EDITION)),
}
_MOST_OF_A_KIND, _MOST_REPEATS = 2500, 4


def look_alikes(
    same: Sequence[Example], reader: Reader, rng: np.random.Generator
) -> Iterator[Example]:
    """From pairs that report one event, pairs in which the second side has been altered, and for
    contrast some in which it has not."""
    shaped = [_shape(example, rng) for example in same]
    ones, others = (read_closely([getattr(e, side) for e in shaped], reader) for side in "ab")
    editor = Editor(others, rng)
    by_kind: defaultdict[int, list[tuple[Example, Reading, Fact]]] = defaultdict(list)
    for example, one, other in zip(shaped, ones, others, strict=True):
        stated = {fact[:3] for fact in one.facts}
        for fact in other.facts:
            if fact[:3] in stated and fact.strength >= _TELLING.get(fact.kind, (256,))[0]:
                by_kind[fact.kind].append((example, other, fact))
        tolls = [fact for fact in other.facts if fact.kind == facts.TOLL]
        if any(fact[:3] in stated for fact in tolls):
            for _ in range(2):
                risen = {t.written: str(int(t.value * rng.uniform(1, 4)) + 1) for t in tolls}
                yield Example(example.a, rewritten(example.b, risen), example.fold, _UPDATE, 1.0)
        yield from _with_other_names(example, one, other, editor, rng)
    for found in by_kind.values():
        for row in rng.integers(
            len(found), size=min(_MOST_OF_A_KIND, _MOST_REPEATS * len(found))
        ).tolist():
            example, reading, fact = found[row]
            yield from _with_another_fact(example, reading, fact, editor, rng)


def risen_tolls(
    stories: Sequence[Story], reader: Reader, rng: np.random.Generator
) -> Iterator[Example]:
    """A headline, and its update in which only a casualty figure has moved."""
    titles = [
        Article(title=" ".join(story.articles[0].title.split()[: rng.integers(6, 18)]))
        for story in stories
    ]
    for story, title, reading in zip(stories, titles, read_closely(titles, reader), strict=True):
        tolls = [fact for fact in reading.facts if fact.kind == facts.TOLL]
        for toll in tolls:
            risen = {toll.written: str(int(toll.value * rng.uniform(1, 2.5)) + 1)}
            yield Example(title, rewritten(title, risen), story.fold, _UPDATE, 1.0)


def other_names(
    translations: Sequence[Example], reader: Reader, rng: np.random.Generator
) -> Iterator[Example]:
    """Translations in which only the leading name differs, and for contrast the true ones."""
    shaped = [_shape(example, rng) for example in translations]
    ones, others = (read_closely([getattr(e, side) for e in shaped], reader) for side in "ab")
    editor = Editor(others, rng)
    for example, one, other in zip(shaped, ones, others, strict=True):
        shared = {term.id for term in one.terms if term.in_title}
        names = other.of_kinds(TermKind.NAME, TermKind.PLACE)
        if leading := [term for term in names if term.in_title and term.id in shared]:
            changes = editor.other_names([max(leading, key=lambda t: t.weight)], other.language)
            yield Example(
                example.a, rewritten(example.b, changes), example.fold, _ANOTHER_EDITION, 0
            )
            yield example


def swapped_roles(same: Sequence[Example], reader: Reader) -> Iterator[Example]:
    """Headlines in which two names have changed places, where the reader sees who acted."""
    titles = [headline(example.b) for example in same]
    swapped, sources = [], []
    for example, title, reading in zip(same, titles, read_closely(titles, reader), strict=True):
        names = [term.written for term in reading.of_kinds(TermKind.NAME, TermKind.PLACE)]
        if len(names) == 2 and title.title.startswith(names[0]):
            other = rewritten(title, dict(zip(names, names[::-1], strict=True)))
            swapped += [title, other]
            sources.append(example)
    encoding, rows = reader.read(swapped), np.arange(len(swapped))
    features = reader.features(encoding, rows[::2], rows[1::2]).view(ROW).ravel()
    for row in np.flatnonzero(features["roles_clash"] + features["winner_clash"]):
        yield Example(
            swapped[2 * row], swapped[2 * row + 1], sources[row].fold, _ANOTHER_EDITION, 0
        )
        yield as_headlines(sources[row])


def same_name_other_news(
    stories: Sequence[Example], reader: Reader, rng: np.random.Generator
) -> Iterator[Example]:
    """From unrelated pairs in one language, pairs that share their leading name."""
    shaped = [_shape(example, rng) for example in stories]
    ones, others = (read_closely([getattr(e, side) for e in shaped], reader) for side in "ab")
    for example, one, other in zip(shaped, ones, others, strict=True):
        names = [[t.written for t in r.of_kinds(TermKind.NAME) if t.in_title] for r in (other, one)]
        if one.language == other.language and all(names):
            b = rewritten(example.b, dict(zip(*names, strict=False)))
            if b.text and rng.random() < 0.6:
                # Reports introduce a person or a firm in the same words each time.
                opening = example.a.text.split(" ")[: rng.integers(5, 15)]
                b = replace(b, text=" ".join([*opening, b.text]))
            yield Example(example.a, b, example.fold, _ANOTHER_EVENT, 0.0)


def terse(
    examples: Sequence[Example], reader: Reader, rng: np.random.Generator
) -> Iterator[Example]:
    """The second side as the few weightiest words of its title. Names alone tell no story."""
    ones, others = (read_closely([getattr(e, side) for e in examples], reader) for side in "ab")
    for example, one, reading in zip(examples, ones, others, strict=True):
        # Two words that are merely related, from the many that neighbours have.
        words = [side.of_kinds(TermKind.WORD)[:6] for side in (one, reading)]
        if all(words) and rng.random() < 0.25:
            first, second = (found[rng.integers(len(found))] for found in words)
            sides = (Article(title=term.written) for term in (first, second))
            same = float(first.id == second.id)
            yield Example(next(sides), next(sides), example.fold, _UPDATE if same else 4, same)
        title = [term for term in reading.terms if term.in_title]
        best = sorted(title, key=lambda term: -term.weight)[: rng.choice([1, 2, 2, 3, 3, 4])]
        b = Article(title=" ".join(term.written for term in title if term in best))
        a = headline(example.a) if rng.random() < 0.5 else example.a
        if best and rng.random() < 0.08:
            yield Example(b, b, example.fold, _UPDATE, 1.0)
        if len(best) > 1 and any(term.kind == TermKind.WORD for term in best):
            overall = max(example.overall, 1.6)
            yield Example(a, b, example.fold, overall, 0.85 * example.link)
        elif best:
            yield Example(a, b, example.fold, _ANOTHER_EDITION, 0.0)


def _with_another_fact(
    example: Example, reading: Reading, fact: Fact, editor: Editor, rng: np.random.Generator
) -> Iterator[Example]:
    kinds = _PLACES if fact.kind in _PLACES else (fact.kind,)
    along = [
        other
        for other in reading.facts
        if (other.kind in kinds and fact.kind != facts.OUTCOME and rng.random() < 0.7)
        or (other.kind in _DAYS and rng.random() < 0.6)
        or other[:3] == fact[:3]
    ]
    changes = editor.other_facts(along, reading.language)
    if fact.written in changes:
        lesser = [term for term in reading.of_kinds(TermKind.NAME) if not term.in_title]
        changes |= editor.other_names(_some(lesser, rng.random(), rng), reading.language)
        b = renumbered(example.b, rng, rng.uniform(-0.3, 1.2), keep=changes)
        differing = (
            "geography"
            if fact.kind in _PLACES
            else "narrative"
            if fact.kind >= facts.OUTCOME
            else "time"
        )
        dimensions = [3.7 if name == differing else np.nan for name in DIMENSIONS]
        yield Example(
            example.a, rewritten(b, changes), example.fold, _TELLING[fact.kind][1], 0, dimensions
        )
        if rng.random() < 0.5:
            yield example


def _with_other_names(
    example: Example, one: Reading, other: Reading, editor: Editor, rng: np.random.Generator
) -> Iterator[Example]:
    names, places = other.of_kinds(TermKind.NAME), other.of_kinds(TermKind.PLACE)
    draw = rng.random()
    if draw < 0.2:
        # A later version: the tolls rise, and the lesser names come and go.
        lesser = [term for term in names if term.weight < _PROMINENT and not term.in_title]
        changes = editor.other_names(_some(lesser, 0.3, rng), other.language)
        for fact in other.facts:
            is_count = fact.kind == facts.TOLL or (fact.kind == facts.AMOUNT and rng.random() < 0.2)
            if is_count and (digits := DIGITS.match(fact.written)):
                changes[digits[0]] = str(int(int(digits[0][:9]) * rng.uniform(1, 2.5)) + 1)
        yield Example(example.a, rewritten(example.b, changes), example.fold, _UPDATE, 1.0)
    elif draw < 0.55:
        leading, rest = (places, names) if draw < 0.32 else (names, places)
        shared = {term.id for term in one.terms}
        if any(term.in_title and term.id in shared for term in leading):
            # A long template keeps some of its lesser names: the exchange, the weather service.
            changed = [term for term in leading if term.weight >= _PROMINENT or term.in_title]
            changed += _some(leading, 0.8, rng) + _some(rest, rng.uniform(-0.5, 1), rng)
            changes = editor.other_names(changed, other.language)
            b = rewritten(renumbered(example.b, rng, rng.uniform(-0.3, 1.2)), changes)
            differing = "geography" if leading is places else "entities"
            dimensions = [3.7 if name == differing else np.nan for name in DIMENSIONS]
            yield Example(example.a, b, example.fold, _ANOTHER_EVENT, 0.0, dimensions)
            if rng.random() < 0.5:
                yield example


def editions(
    articles: Sequence[Article], reader: Reader, rng: np.random.Generator
) -> list[Article]:
    """Each article as a routine item might read on another day: its figures and days differ."""
    readings = read_closely(articles, reader)
    editor, changed = Editor(readings, rng), []
    for article, reading in zip(articles, readings, strict=True):
        days = [fact for fact in reading.facts if fact.kind <= facts.MONTH]
        changes = editor.other_facts(days, reading.language)
        changed.append(rewritten(renumbered(article, rng, 0.9, keep=changes), changes))
    return changed


def _some(terms: Sequence[Mention], share: float, rng: np.random.Generator) -> list[Mention]:
    return [term for term in terms if rng.random() < share]


def _shape(example: Example, rng: np.random.Generator) -> Example:
    draw = rng.random()
    if draw < 0.3:
        return as_headlines(example)
    if draw < 0.75:
        length = int(rng.integers(200, 700))
        return replace(example, a=cut(example.a, length), b=cut(example.b, length))
    return in_any_shapes(example, rng)
