"""The shapes in which users hold an article: whole, cut short, or a bare headline."""

from dataclasses import replace

import numpy as np

from samestory.article import Article
from samestory.models.fast.encoding import readable_text
from samestory.models.sentences import split_sentences
from samestory.training.examples.pairs import Example


def headline(article: Article) -> Article:
    text, title_end = readable_text(article)
    return replace(article, title=text[:title_end], description="", text="")


def cut(article: Article, characters: int) -> Article:
    body = article.text or article.description
    return replace(article, description="", text=body[:characters].rsplit(" ", 1)[0])


def first_sentence(article: Article) -> Article:
    """As a title, which is how a one-sentence summary comes."""
    sentences = split_sentences((article.text or article.description)[:600])
    return Article(title=next((s for s in sentences if len(s) > 60), article.title)[:300])


def any_shape(article: Article, rng: np.random.Generator) -> Article:
    draw = rng.random()
    if draw < 0.25:
        return headline(article)
    if draw < 0.65:
        return cut(article, int(rng.integers(120, 900)))
    if draw < 0.72 and article.text:
        return replace(article, title="")
    return article


def as_headlines(pair: Example) -> Example:
    return replace(pair, a=headline(pair.a), b=headline(pair.b))


def in_any_shapes(pair: Example, rng: np.random.Generator) -> Example:
    return replace(pair, a=any_shape(pair.a, rng), b=any_shape(pair.b, rng))
