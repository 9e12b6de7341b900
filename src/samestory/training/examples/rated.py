"""Examples from pairs that people rated."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from samestory.article import Article
from samestory.training.examples.pairs import Example
from samestory.training.examples.shapes import any_shape, as_headlines, cut, headline, in_any_shapes


def reshaped(rated: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """The pairs as headlines, as cut-off texts, and as one against the other."""
    for example in rated:
        yield as_headlines(example)
        if example.a.text or example.b.text:
            for _ in range(4):
                yield in_any_shapes(example, rng)


def translated(rated: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """The pairs with a side in English, so that two languages do not mean two stories."""
    for example in rated:
        for own, other in ((example.a, example.b), (example.b, example.a)):
            if english := in_english(own):
                yield replace(example, a=headline(english), b=headline(other))
                if english.text:
                    yield replace(example, a=english, b=other)
                    yield replace(example, a=english, b=cut(other, int(rng.integers(150, 700))))
                if both := in_english(other):
                    yield replace(example, a=any_shape(english, rng), b=any_shape(both, rng))


def in_english(article: Article) -> Article | None:
    title = article.extra.get("title_en")
    if not title or article.lang == "en":
        return None
    text = article.extra.get("text_en") or article.extra.get("description_en") or ""
    return Article(title=title, text=text)
