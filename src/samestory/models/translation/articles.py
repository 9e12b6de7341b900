"""An article's fields in English: as given, as written, or translated."""

from collections.abc import Callable, Sequence

from samestory.article import Article
from samestory.cleaning.language import detect_language

Translate = Callable[[Sequence[str], str], list[str]]
"""Takes texts and the code of their language."""


def given_in_english(article: Article, field: str) -> str:
    given = article.extra.get(f"{field}_en")
    return given if isinstance(given, str) and given.strip() else ""


def in_english(fields: Sequence[tuple[Article, str]], translate: Translate) -> list[str]:
    """The English for each article's named field."""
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
