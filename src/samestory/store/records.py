"""Articles as rows of the store, and back."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from samestory.article import Article
from samestory.errors import NotFoundError
from samestory.outputs.writing import to_json, without_surrogates
from samestory.store.database import IN_LIST, listed, to_time, value
from samestory.store.results import ArticleId, Member

_START_SHOWN = 300
_FIELDS = "a.id, a.id_is_number, a.lang, a.source, a.problem, t.published, t.url, t.extra"
_STRIPPED = (
    "coalesce(t.new_title, t.title), iif(t.keeps_description, t.description, ''), "
    "t.text, t.text_start, t.text_end"
)
_AS_CLEANED = "t.title, t.description, t.text, 0, NULL"
_TABLES = "articles a JOIN texts t USING (key)"


@dataclass(slots=True)
class Entry:
    """An article on its way into the store."""

    key: int
    digest: bytes
    cleaned: Article
    article: Article
    """Without its outlet's boilerplate."""
    time: float
    dated: bool


def key_of(db: Connection, id_: ArticleId) -> int:
    key: int | None = value(db, "SELECT key FROM articles WHERE id = ?", name_of(id_))
    if key is None:
        raise NotFoundError(f"The store has no article with the id {id_!r}.")
    return key


def name_of(id_: ArticleId) -> str:
    """7 and "7" are one id, as they are when one file is a spreadsheet and the next is not."""
    name: str = without_surrogates(str(id_))
    return name.replace("\0", "\ufffd")


def articles(
    db: Connection, keys: Iterable[int], *, whole: bool = False, stripped: bool = True
) -> dict[int, Article]:
    query = f"SELECT key, {_FIELDS}, {_STRIPPED if stripped else _AS_CLEANED} FROM {_TABLES}"
    rows = db.execute(f"{query} WHERE key {IN_LIST}", (listed(keys),))
    return {row[0]: _article(row[1:], whole) for row in rows}


def headlines(db: Connection, keys: Iterable[int]) -> dict[int, Article]:
    """Only what a line in a list shows. A text is read only where it has to stand for a title."""
    query = f"SELECT key, coalesce(t.new_title, t.title), a.lang, t.url, a.source FROM {_TABLES}"
    found = {
        key: Article(title=title, lang=lang, url=url, source=source)
        for key, title, lang, url, source in db.execute(
            f"{query} WHERE key {IN_LIST}", (listed(keys),)
        )
    }
    return found | articles(db, [key for key, article in found.items() if not article.title])


def members(db: Connection, condition: str, *parameters: Any) -> list[Member]:
    """The earliest first."""
    rows = db.execute(
        "SELECT a.story, a.time, o.id, o.id_is_number, a.link, "
        f"EXISTS (SELECT 1 FROM pins WHERE pins.key = a.key), {_FIELDS}, {_STRIPPED} "
        f"FROM {_TABLES} LEFT JOIN articles o ON o.key = a.copy_of "
        f"WHERE {condition} ORDER BY a.time, a.copy_of, a.key",
        parameters,
    )
    return [
        Member(_article(rest, False), story, to_time(time), as_id(name, number), link, bool(pinned))
        for story, time, name, number, link, pinned, *rest in rows
    ]


def as_id(name: Any, is_number: int) -> Any:
    return int(name) if is_number else name


def _article(row: Iterable[Any], whole: bool) -> Article:
    name, number, lang, source, problem, published, url, extra, title, lead, text, start, end = row
    shown = slice(None if whole else _START_SHOWN)
    return Article(
        as_id(name, number),
        title,
        lead[shown],
        text[start:end][shown],
        lang,
        datetime.fromisoformat(published) if published else None,
        url,
        source,
        problem,
        json.loads(extra) if extra else {},
    )


def save(
    db: Connection, entries: list[Entry], merits: list[float], places: Mapping[int, tuple[int, int]]
) -> None:
    """`places` has the story and the family of each key that is in a story."""
    db.executemany(
        "INSERT OR REPLACE INTO articles VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, NULL)",
        (
            (
                entry.key,
                name_of((article := entry.article).id),
                isinstance(article.id, int),
                entry.digest,
                article.problem,
                article.lang,
                article.source,
                entry.time,
                entry.dated,
                len(article.text or article.description),
                merit,
                *places.get(entry.key, (None, entry.key)),
            )
            for entry, merit in zip(entries, merits, strict=True)
        ),
    )


def save_texts(db: Connection, entries: list[Entry]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        map(_text_row, entries),
    )


def _text_row(entry: Entry) -> tuple[Any, ...]:
    cleaned, article = entry.cleaned, entry.article
    start = 0 if article.text is cleaned.text else cleaned.text.index(article.text)
    return (
        entry.key,
        article.published and article.published.isoformat(),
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
