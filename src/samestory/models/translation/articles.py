"""An article's fields in English: as given, as written, or translated."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from samestory.article import Article

Translate = Callable[[Sequence[str], str], list[str]]
"""Takes texts and the code of their language."""

_FIELDS = ("title", "description", "text")
_ARTICLES_IN_A_BATCH = 2000  # enough that each language's model is seldom loaded again


def given_in_english(article: Article, field: str) -> str:
    given = article.extra.get(f"{field}_en")
    return given if isinstance(given, str) and given.strip() else ""


def in_english(fields: Sequence[tuple[Article, str]], translate: Translate) -> list[str]:
    """The English for each article's named field."""
    from samestory.cleaning.language import detect_language  # too heavy for `--help`

    texts = []
    foreign: dict[str, list[int]] = {}
    for row, (article, field) in enumerate(fields):
        given = given_in_english(article, field)
        texts.append(given or getattr(article, field))
        language = detect_language(article) if texts[row] and not given else None
        if language and language != "en":
            foreign.setdefault(language, []).append(row)
    for language, rows in foreign.items():
        for row, text in zip(rows, translate([texts[row] for row in rows], language), strict=True):
            texts[row] = text
    return texts


def with_translations(articles: Iterable[Article], translate: Translate) -> Iterator[Article]:
    """The articles in order. Each one without a problem gets its fields in English too."""
    remaining = iter(articles)
    while batch := list(islice(remaining, _ARTICLES_IN_A_BATCH)):
        fields = [(article, name) for article in batch if not article.problem for name in _FIELDS]
        english = iter(in_english(fields, translate))
        for article in batch:
            added = {} if article.problem else {f"{name}_en": next(english) for name in _FIELDS}
            yield replace(article, extra=article.extra | added)
