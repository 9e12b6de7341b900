"""The word index: finds the articles that hold some words as they are spelt."""

import re
from collections.abc import Iterable, Mapping
from sqlite3 import Connection

from samestory.article import Article

# These scripts put no space between words, so each letter is indexed as one.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff])")
_CHARACTERS_INDEXED = 20_000


def create(db: Connection) -> None:
    db.execute("DROP TABLE IF EXISTS words")
    db.execute(
        "CREATE VIRTUAL TABLE words USING fts5(title, body, content='', columnsize=0, "
        """tokenize="unicode61 remove_diacritics 2 categories 'L* N* Co M*'")"""
    )


def add(db: Connection, articles: Mapping[int, Article]) -> None:
    db.executemany("INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)", _entries(articles))


def remove(db: Connection, articles: Mapping[int, Article]) -> None:
    """The index keeps no text, so it must be given the articles just as they were added."""
    statement = "INSERT INTO words (words, rowid, title, body) VALUES ('delete', ?, ?, ?)"
    db.executemany(statement, _entries(articles))


def purge(db: Connection) -> None:
    """Rewrite the index. Until then, it only marks the words of removed articles as gone."""
    db.execute("INSERT INTO words (words) VALUES ('optimize')")


def all_of(spellings: Iterable[Iterable[str]]) -> str:
    """A query for one spelling of each word. Whatever a word holds is taken as text."""
    quoted = (['"{}"'.format(_spaced(s).replace('"', '""')) for s in word] for word in spellings)
    return " AND ".join(f"({' OR '.join(word)})" for word in quoted)


def _entries(articles: Mapping[int, Article]) -> Iterable[tuple[int, str, str]]:
    for key, article in sorted(articles.items()):
        body = f"{article.description}\n{article.text[:_CHARACTERS_INDEXED]}"
        yield key, _spaced(article.title), _spaced(body[:_CHARACTERS_INDEXED])


def _spaced(text: str) -> str:
    return text if text.isascii() else " ".join(_UNSPACED.split(text))
