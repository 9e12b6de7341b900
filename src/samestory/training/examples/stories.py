"""Examples from articles grouped into stories."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from samestory.article import Article
from samestory.models.fast.encoding import LEAD
from samestory.models.fast.model import Reader
from samestory.models.scale import DIMENSIONS
from samestory.models.vectors import Vectors, unit
from samestory.training.examples.corpora import Story
from samestory.training.examples.pairs import Example
from samestory.training.examples.shapes import any_shape, as_headlines, cut, in_any_shapes
from samestory.training.rated_pairs import FOLDS

_NEIGHBOURS = 20
SAME, RELATED, DIFFERENT, UNRELATED = 1.3, 2.6, 3.7, 4.0
# Languages of which users hold the most news are drawn more often than the rest.
WIDESPREAD = ("ar", "de", "es", "fr", "hi", "ja", "ko", "pt", "ru", "tr", "zh")


def neighbours(
    stories: Sequence[Story], reader: Reader, other: float, least_cosine: float = 0.27
) -> Iterator[Example]:
    """The pairs that grouping would ask about. `other` is the score of two different stories."""
    for fold in range(FOLDS):
        members = [(a, story) for story in stories if story.fold == fold for a in story.articles]
        vectors = unit(reader.read(article for article, _ in members).vectors[:, LEAD])
        for left, right in sorted(_near_pairs(vectors, least_cosine)):
            (a, one), (b, another) = members[left], members[right]
            score = SAME if one is another else RELATED if one.family == another.family else other
            yield Example(a, b, fold, score, link=float(one is another))


def _near_pairs(vectors: Vectors, least_cosine: float) -> set[tuple[int, int]]:
    pairs: set[tuple[int, int]] = set()
    for start in range(0, len(vectors), 1000):
        for row, cosines in enumerate(vectors[start : start + 1000] @ vectors.T, start):
            near = np.flatnonzero(cosines >= least_cosine)
            near = near[np.argsort(-cosines[near], kind="stable")[: _NEIGHBOURS + 1]].tolist()
            pairs.update((min(row, other), max(row, other)) for other in near if other != row)
    return pairs


def strangers(
    stories: Sequence[Story], reader: Reader, rng: np.random.Generator, count: int
) -> Iterator[Example]:
    """Pairs with only a little in common. A stream has so many that rare mistakes add up."""
    for fold in range(FOLDS):
        members = [(a, story) for story in stories if story.fold == fold for a in story.articles]
        vectors = unit(reader.read(a for a, _ in members).vectors[:, LEAD])
        cosines = np.triu(vectors @ vectors.T, 1)
        faint = np.argwhere((cosines > 0.15) & (cosines < 0.3))
        for left, right in rng.permutation(faint)[: count // FOLDS]:
            (a, one), (b, another) = members[left], members[right]
            if one.family != another.family:
                yield Example(a, b, fold, UNRELATED, 0.0)


def with_one_footer(unrelated: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """Short reports that end alike, as an outlet's do. Most of their wording is shared."""
    for example in unrelated:
        footer = unrelated[int(rng.integers(len(unrelated)))].a.text[-int(rng.integers(200, 800)) :]
        a, b = (cut(side, int(rng.integers(100, 500))) for side in (example.a, example.b))
        a, b = (replace(side, text=f"{side.text}\n{footer}") for side in (a, b))
        yield replace(example, a=a, b=b)


def in_other_shapes(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    for example in examples:
        if rng.random() < 0.4:
            yield as_headlines(example)
        else:
            yield in_any_shapes(example, rng)


def plain_cases(stories: Sequence[Story], rng: np.random.Generator) -> Iterator[Example]:
    """An article against itself, and against any other: the ends of the scale."""
    for story in stories:
        article, stranger = story.articles[0], stories[int(rng.integers(len(stories)))]
        one = any_shape(article, rng)
        itself = one if rng.random() < 0.3 else any_shape(article, rng)
        yield Example(one, itself, story.fold, 1.0, 1.0, dimensions=(1.0,) * len(DIMENSIONS))
        if stranger.family != story.family:
            yield Example(one, any_shape(stranger.articles[-1], rng), story.fold, UNRELATED, 0.0)


def across_languages(
    translations: Sequence[Story], rng: np.random.Generator, count: int
) -> Iterator[Example]:
    """Two passages in two languages, which should score as the same two do in English."""
    versions = [_aligned_versions(story) for story in translations]
    for _ in range(count):
        one = other = int(rng.integers(len(versions)))
        if rng.random() < 0.4:
            other = int(rng.integers(len(versions)))
        a, twin_a = _passage(versions[one], rng, in_english=rng.random() < 0.6)
        b, twin_b = _passage(versions[other], rng, in_english=False)
        yield Example(a, b, translations[one].fold, twin=(twin_a, twin_b))


def translated_pairs(stories: Sequence[Story], rng: np.random.Generator) -> Iterator[Example]:
    """Two versions of each story's text."""
    for story in stories:
        common = [a for a in story.articles if a.lang in ("en", *WIDESPREAD)]
        versions = common if len(common) > 1 and rng.random() < 0.6 else story.articles
        if len(versions) > 1:
            one, other = rng.choice(len(versions), 2, replace=False)
            yield Example(versions[one], versions[other], story.fold, 1.1, 1.0)


def overlapping_parts(pairs: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """The start of a text against the end of its translation, and of another text's."""

    def part(article: Article, from_start: bool) -> Article:
        lines = [line for line in (article.title, *article.text.split("\n")) if line]
        size = max(1, round(rng.uniform(0.55, 0.8) * len(lines)))
        first, *rest = lines[:size] if from_start else lines[-size:]
        return Article(title=first, text="\n".join(rest))

    long = [pair for pair in pairs if pair.a.text.count("\n") >= 4 and pair.b.text]
    for pair in long:
        start, stranger = part(pair.a, from_start=True), long[rng.integers(len(long))]
        yield Example(start, part(pair.b, from_start=False), pair.fold, 1.5, 0.8)
        if stranger.b.extra["story"] != pair.a.extra["story"]:
            yield Example(start, part(stranger.b, from_start=False), pair.fold, UNRELATED, 0.0)


def _aligned_versions(story: Story) -> list[list[str]]:
    """Each version's lines, the English first, and widespread languages several times."""
    ordered = sorted(story.articles, key=lambda article: article.extra["variant"] != "eng")
    versions = [
        [article.title, *article.text.split("\n")]
        for article in ordered
        for _ in range(8 if article.lang in WIDESPREAD else 1)
    ]
    return [lines for lines in versions if len(lines) == len(versions[0])]


def _passage(
    versions: list[list[str]], rng: np.random.Generator, in_english: bool
) -> tuple[Article, Article]:
    total = len(versions[0])
    size = min(total, int(rng.choice([1, 1, 2, 3, 4, 6, 9, 14])))
    likelihood = 1 / (2 + np.arange(total))
    chosen = np.sort(rng.choice(total, size, replace=False, p=likelihood / likelihood.sum()))

    def passage(lines: list[str]) -> Article:
        return Article(title=lines[chosen[0]], text="\n".join(lines[n] for n in chosen[1:]))

    english = passage(versions[0])
    return english if in_english else passage(versions[rng.integers(len(versions))]), english
