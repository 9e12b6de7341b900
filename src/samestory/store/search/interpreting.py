"""Tells a query from a pasted headline or article, whose quotes and dashes are no syntax."""

from sqlite3 import Connection

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.cleaning.characters import repair_line
from samestory.cleaning.cues import size
from samestory.errors import InputError
from samestory.store import records
from samestory.store.search import words
from samestory.store.search.query import (
    AnyOf,
    Query,
    Without,
    Words,
    as_words,
    operators,
    parse,
    parts_of,
)

_LONGEST_HEADLINE = 300
_SHORTEST_STORED_HEADLINE = 4
# With this many words outside its quotes and dashes, a text is a headline even if it parses.
_SURELY_A_HEADLINE = 6
_LONGEST_LIST_OF_WORDS = 8
_TITLES_COMPARED = 20


def interpret(db: Connection, wanted: str | Article) -> tuple[Query, Article | None]:
    """The words to match, and any article to compare with."""
    text = _text_of(wanted)
    is_long = size(text) > _LONGEST_HEADLINE
    if isinstance(wanted, Article):
        has_body = wanted.title and (wanted.text or wanted.description)
        is_long = bool(is_long or has_body or wanted.problem)
        return (AnyOf(()), _cleaned(wanted)) if is_long else (as_words(text), None)
    if is_long:
        # An article may have "Portland, OR" or "Source:AP". A long query has many operators.
        is_query = operators(text) * _SURELY_A_HEADLINE * 2 > len(text.split())
        return (parse(text), None) if is_query else (AnyOf(()), _cleaned(Article(text=wanted)))
    if _is_stored_headline(db, text):
        return as_words(text), None
    parts = parts_of(query := _parsed(text))
    plain = " ".join(part.text for part in parts if isinstance(part, Words)) if query else text
    if operators(text) or len(plain.split()) < _SURELY_A_HEADLINE:
        return parse(text), None
    # "... -Trump" may exclude, and "... -sources" end a headline. So it is taken as both.
    if query and any(isinstance(part, Without) for part in parts):
        return query, Article(title=plain)
    return as_words(text), None


def as_headline(wanted: str | Article, is_found: bool) -> Article:
    """A few words as an article. A notice that no article has is refused."""
    text = _text_of(wanted)
    if not is_found and len(text.split()) > _LONGEST_LIST_OF_WORDS:
        _cleaned(Article(text=text))
    return Article(title=text, published=None if isinstance(wanted, str) else wanted.published)


def _is_stored_headline(db: Connection, text: str) -> bool:
    if len(text.split()) < _SHORTEST_STORED_HEADLINE or isinstance(_parsed(text), Words):
        return False
    keys = words.with_phrases(db, [text], in_title=True)[-_TITLES_COMPARED:]
    return any(text in article.title for article in records.headlines(db, keys).values())


def _parsed(text: str) -> Query | None:
    try:
        return parse(text)
    except InputError:
        return None


def _cleaned(article: Article) -> Article:
    if (article := clean(article)).problem:
        raise InputError(f"There is nothing to search for: {article.problem}.")
    return article


def _text_of(wanted: str | Article) -> str:
    parts = [wanted] if isinstance(wanted, str) else [wanted.title, wanted.description, wanted.text]
    return repair_line(" ".join(filter(None, parts)))
