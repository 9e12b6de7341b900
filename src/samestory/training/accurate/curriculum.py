"""What the two adapters learn from: people's ratings, and stories in many languages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from tokenizers import Tokenizer

from samestory.article import Article
from samestory.models.accurate.passages import passages_of
from samestory.models.fast.model import Reader
from samestory.models.outputs import LINK
from samestory.training.accurate.drills import Cut, Drill, scaled
from samestory.training.accurate.tuning import Stage
from samestory.training.examples.corpora import HELD_OUT, Corpora, Story
from samestory.training.examples.look_alikes import look_alikes
from samestory.training.examples.pairs import Example, has_bodies, sides_of, targets_of
from samestory.training.examples.rated import in_english
from samestory.training.examples.shapes import headline
from samestory.training.examples.stories import WIDESPREAD, neighbours
from samestory.training.examples.written import written_examples

_HEADLINES, _OPENINGS = Cut(1, 0, 0), Cut(0.25, 40, 130)
_ANY, _LONG, _BODIES = Cut(0.6, 40, 160), Cut(0, 200, 200), Cut(0, 80, 192)
_LOOK_ALIKES = 5000
_LANGUAGES = (*WIDESPREAD, "en", "fa", "id", "it", "nl", "pl", "uk")


@dataclass(frozen=True)
class Curriculum:
    """Only an adapter's last stage has the ratings of `fold`. So the adapter before that stage can
    be measured on them, and the final one needs no run of its own."""

    stories: list[Drill]
    ratings: list[Drill]
    fold: int

    def for_siamese(self) -> list[Stage]:
        rehearsed = _rehearsed(self.stories, 0.12)
        return [
            Stage(scaled(self.stories, 0.3), steps=100, rate=8e-4, contrast=0.3),
            Stage([*self._blind(), *rehearsed], steps=250, rate=6e-4, contrast=0.04),
            Stage([*self._catching_up(), *rehearsed], steps=60, rate=2.5e-4, contrast=0.04),
        ]

    def for_cross(self) -> list[Stage]:
        rehearsed = _rehearsed([drill for drill in self.stories if drill.weight], 0.08)
        return [
            Stage([*self._blind(), *rehearsed], steps=300, rate=6e-4),
            Stage([*self._catching_up(), *rehearsed], steps=70, rate=2.5e-4),
        ]

    def _blind(self) -> list[Drill]:
        return [drill.without(self.fold) for drill in self.ratings]

    def _catching_up(self) -> list[Drill]:
        missed = [drill.only(drill.folds == self.fold) for drill in self.ratings]
        return [*scaled(missed, 0.65), *scaled(self._blind(), 0.35)]


def _rehearsed(drills: Sequence[Drill], share: float) -> list[Drill]:
    return [replace(drill, weight=drill.weight / 2) for drill in scaled(drills, share)]


def make_curriculum(
    rated: Sequence[Example], corpora: Corpora, reader: Reader, tokenizer: Tokenizer, seed: int
) -> Curriculum:
    """No drill has the corpora's held-out fold: the join learns from it what a link is worth."""
    maker = _DrillMaker(tokenizer)
    stories = _story_drills(corpora, reader, maker, np.random.default_rng(seed))
    return Curriculum(
        [drill.without(HELD_OUT) for drill in stories],
        list(_rating_drills(rated, maker)),
        fold=min(pair.fold for pair in rated),
    )


class _DrillMaker:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._sources, self._families = tokenizer, 0, 0

    def drill(self, examples: Iterable[Example], cut: Cut, stories: Sequence[Story] = ()) -> Drill:
        """A pair that is in none of the stories is a family of its own."""
        examples = list(examples)
        articles, left, right = sides_of([(example.a, example.b) for example in examples])
        passages = passages_of(articles, self._tokenizer)
        numbers = {story.family: number for number, story in enumerate(stories)}
        family = {id(a): numbers[story.family] for story in stories for a in story.articles}
        families = [
            [family.get(id(side), len(stories) + row) for side in (example.a, example.b)]
            for row, example in enumerate(examples)
        ]
        first, self._families = self._families, self._families + len(stories) + len(examples)
        self._sources += 1
        return Drill(
            source=self._sources,
            pairs=[(passages[a], passages[b]) for a, b in zip(left, right, strict=True)],
            targets=targets_of(examples),
            families=first + np.array(families, np.int64).reshape(-1, 2),
            folds=np.array([example.fold for example in examples], np.int64),
            cut=cut,
        )


def _rating_drills(rated: Sequence[Example], maker: _DrillMaker) -> Iterator[Drill]:
    """As the task's winners did: all seven labels, and translated copies as further pairs."""

    def versions(example: Example, own: int) -> Iterator[Example]:
        sides = ([*[side] * own, in_english(side) or side] for side in (example.a, example.b))
        return (replace(example, a=a, b=b) for a, b in product(*sides))

    for examples, cut, per_batch, weight in (
        ((version for pair in rated for version in versions(pair, 2)), _HEADLINES, 48, 1),
        ((version for pair in rated for version in versions(pair, 1)), _OPENINGS, 12, 1),
        (filter(has_bodies, rated), _BODIES, 12, 2),
    ):
        drill = maker.drill(examples, cut)
        drill.targets[:, LINK] = np.nan
        yield replace(drill, per_batch=per_batch, weight=weight)


def _story_drills(
    corpora: Corpora, reader: Reader, maker: _DrillMaker, rng: np.random.Generator
) -> Iterator[Drill]:
    matches: list[Example] = []
    for stories, counts in (
        (corpora.telegram, (32, 32)),
        (corpora.ecbplus, (4, 6)),
        (corpora.shootings, (4, 6)),
        (corpora.allsides, (8, 8)),
        (corpora.allsides_leads, (24, 16)),
        (corpora.headlines, (48, 24)),
    ):
        near = [replace(pair, overall=np.nan) for pair in neighbours(stories, reader, np.nan)]
        yield from _by_label(maker.drill(near, _ANY, stories), *counts)
        if stories in (corpora.telegram, corpora.ecbplus):
            matches += [pair for pair in near if pair.link]

    some = [matches[row] for row in rng.permutation(len(matches))[:_LOOK_ALIKES]]
    copies = [Example(s.articles[0], s.articles[0], s.fold, 1, 1) for s in corpora.telegram]
    altered = (replace(pair, overall=np.nan) for pair in look_alikes(some + copies, reader, rng))
    yield from _by_label(maker.drill(altered, _LONG), 4, 12)
    written = [
        replace(pair, overall=np.nan) for pair in written_examples(rng) if np.isnan(pair.gap)
    ]
    yield from _by_label(maker.drill(written, _LONG), 4, 6)

    yield replace(
        maker.drill(_halves(corpora), Cut(0, 50, 128)), per_batch=32, weight=0, contrasted=True
    )
    translations = [_translations(story, rng) for story in corpora.ntrex]
    pairs = (
        Example(a, b, story.fold)
        for story in translations
        for a, b in zip(story.articles[::2], story.articles[1::2], strict=True)
    )
    yield replace(maker.drill(pairs, _LONG, translations), per_batch=12, weight=0, contrasted=True)


def _by_label(drill: Drill, matches: int, mismatches: int) -> Iterator[Drill]:
    is_match = drill.targets[:, LINK] > 0.5
    yield replace(drill.only(is_match), per_batch=matches, contrasted=True)
    yield replace(drill.only(~is_match), per_batch=mismatches)


def _halves(corpora: Corpora) -> Iterator[Example]:
    """Each headline of the stream, with its own text."""
    fold = {a.id: story.fold for story in corpora.telegram for a in story.articles}
    for article in corpora.stream:
        if article.title and len(article.text) > 200:
            yield Example(headline(article), replace(article, title=""), fold.get(article.id, 0))


def _translations(story: Story, rng: np.random.Generator) -> Story:
    """Passages of one document in widespread languages, which overlap in part or not at all."""
    versions = [a for a in story.articles if a.lang in _LANGUAGES] or story.articles
    passages = []
    for number in rng.integers(len(versions), size=100):
        lines = [versions[number].title, *versions[number].text.split("\n")]
        start = int(rng.integers(len(lines)) * rng.random())
        first, *rest = lines[start : start + rng.choice([1, 2, 3, 4, 6, 9])]
        passages.append(Article(title=first, text="\n".join(rest)))
    return replace(story, articles=passages)
