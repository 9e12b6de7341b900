"""Examples of what the days between two reports count for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from samestory.article import Article
from samestory.models.fast.model import Reader
from samestory.models.scale import DIMENSIONS
from samestory.models.sentences import split_sentences
from samestory.training.examples.corpora import Story
from samestory.training.examples.dates import far_gap, near_gap, real_gap
from samestory.training.examples.look_alikes import editions
from samestory.training.examples.pairs import Example
from samestory.training.examples.shapes import as_headlines, cut, headline
from samestory.training.examples.stories import neighbours

_ANOTHER_DAY, _REPRINT = 3.3, 1.2
_LONG_AFTER = tuple(3.6 if name == "time" else np.nan for name in DIMENSIONS)
_LONGEST_BRIEF, _SHORTEST_ARTICLE = 500, 600  # characters


def briefs_weeks_apart(same: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """However well two briefs agree, weeks between them mean that the thing happened twice."""
    for example in same:
        length = int(rng.integers(100, _LONGEST_BRIEF))
        brief = replace(example, a=cut(example.a, length), b=cut(example.b, length))
        draw = rng.random()
        if draw < 0.4:
            brief = as_headlines(example) if draw < 0.32 else replace(brief, a=headline(example.a))
        elif example.a is example.b:
            # A routine item is written from the last one.
            text = _edited(split_sentences(brief.b.text), rng.uniform(0.05, 0.3), rng)
            brief = replace(brief, b=replace(brief.b, text=text))
        if rng.random() < 0.55:
            yield Example(
                brief.a, brief.b, brief.fold, _ANOTHER_DAY, 0, _LONG_AFTER, far_gap(rng, 4)
            )
        else:
            yield replace(brief, gap=near_gap(rng))


def reprints_and_editions(
    stories: Sequence[Story], reader: Reader, rng: np.random.Generator
) -> Iterator[Example]:
    """A full article that comes again weeks later is one story. With other figures it is not."""
    full = [story for story in stories if len(story.articles[0].text) > _SHORTEST_ARTICLE]
    lengths = _SHORTEST_ARTICLE * np.exp(rng.uniform(0, 1.2, len(full)) ** 2)
    originals = [cut(s.articles[0], int(n)) for s, n in zip(full, lengths, strict=True)]
    later = editions(originals, reader, rng)
    for story, original, edition in zip(full, originals, later, strict=True):
        sentences = split_sentences(original.text)
        title = (original.title, story.articles[-1].title, sentences[-1][:80])[rng.integers(3)]
        reprint = Article(title=title, text=_edited(sentences, rng.uniform(0, 0.08), rng))
        yield Example(original, reprint, story.fold, _REPRINT, 1, gap=far_gap(rng))
        if len(set(original.text.split()) - set(edition.text.split())) >= 5:
            edition = replace(
                edition, text=_edited(split_sentences(edition.text), rng.uniform(0, 0.2), rng)
            )
            yield Example(original, edition, story.fold, _ANOTHER_DAY, 0, _LONG_AFTER, far_gap(rng))


def _edited(sentences: list[str], share: float, rng: np.random.Generator) -> str:
    """Without a few of the sentences, and without that share of the words."""
    words = " ".join(s for n, s in enumerate(sentences) if not n or rng.random() > 0.08).split(" ")
    kept = rng.random(len(words)) > share
    return " ".join(word for word, is_kept in zip(words, kept, strict=True) if is_kept)


def days_apart(
    stories: Sequence[Story], reader: Reader, least_days: float, least_cosine: float
) -> Iterator[Example]:
    """Real look-alikes: similar items of other stories, too far apart in time to be one."""
    for example in neighbours(stories, reader, _ANOTHER_DAY, least_cosine):
        gap = real_gap(example.a, example.b)
        if not example.link and abs(gap) >= least_days:
            yield replace(example, overall=max(example.overall, 3.0), gap=gap)
