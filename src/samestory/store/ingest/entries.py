"""Writes articles as rows of the store."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, NamedTuple

from samestory.article import Article
from samestory.outputs.cells import to_json
from samestory.store.database.sql import to_seconds
from samestory.store.records import name_of
from samestory.stories.precedence import slack_of

# Beyond the widest gap between time zones, a date in the future is a mistake.
_FUTURE_SECONDS = 24 * 3600
_COLUMNS = (
    "key, id, id_is_number, id_is_given, version, problem, given_lang, lang, source, added, "
    "time, dated, slack, length, merit, standing, part, story, family"
)


@dataclass(slots=True)
class Entry:
    """An article on its way into the store."""

    key: int
    version: int
    id_is_given: bool
    added: float
    """When its first version came."""
    cleaned: Article
    article: Article
    """Without its outlet's boilerplate, and with its detected language."""


class Place(NamedTuple):
    standing: float
    part: int | None
    story: int | None
    family: int


def save(
    db: Connection, entries: list[Entry], merits: list[float], places: Mapping[int, Place]
) -> None:
    """`places` has each key that is in a story."""
    marks = ", ".join("?" for _ in _COLUMNS.split(","))
    db.executemany(
        f"INSERT OR REPLACE INTO articles ({_COLUMNS}) VALUES ({marks})",
        (
            (
                entry.key,
                name_of((article := entry.article).id),
                isinstance(article.id, int),
                entry.id_is_given,
                entry.version,
                article.problem,
                entry.cleaned.lang,
                article.lang,
                article.source,
                entry.added,
                *_times(entry),
                len(article.text or article.description),
                merit,
                *places.get(entry.key, (0.0, None, None, entry.key)),
            )
            for entry, merit in zip(entries, merits, strict=True)
        ),
    )


def _times(entry: Entry) -> tuple[float, bool, int]:
    published = entry.article.published
    if published and (seconds := to_seconds(published)) < entry.added + _FUTURE_SECONDS:
        return seconds, True, slack_of(entry.article)
    return entry.added, False, 0


def save_texts(db: Connection, entries: list[Entry]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        map(_text_row, entries),
    )


def _text_row(entry: Entry) -> tuple[Any, ...]:
    cleaned, article = entry.cleaned, entry.article
    start = 0 if article.text is cleaned.text else cleaned.text.index(article.text)
    published = article.published_as_given
    return (
        entry.key,
        published and published.isoformat(),
        article.url,
        to_json(article.extra).decode() if article.extra else None,
        cleaned.title,
        None if article.title == cleaned.title else article.title,
        bool(article.description),
        start,
        start + len(article.text),
        cleaned.description,
        cleaned.text,
    )


def save_encodings(db: Connection, keys: Iterable[int], records: Iterable[bytes]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO encodings VALUES (?, ?)", zip(keys, records, strict=True)
    )


def is_same(a: Article, b: Article) -> bool:
    """Whether the two would be stored alike."""

    def stored(article: Article) -> tuple[Any, ...]:
        texts = article.title, article.description, article.text, article.problem
        details = name_of(article.id), article.lang, article.url, article.source
        return texts, details, article.published_as_given, to_json(article.extra)

    return stored(a) == stored(b)
