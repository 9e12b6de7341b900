"""Reads stored articles."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import Any

from samestory.article import Article
from samestory.errors import InputError, NotFoundError
from samestory.outputs.cells import without_surrogates
from samestory.store.database.sql import IN_LIST, column, listed, storable, to_time
from samestory.store.results import ArticleId, Member, StoredArticle
from samestory.stories.headlines import headline_of

_START_SHOWN = 300
_NAMESAKES_SHOWN = 8
_DATE_LENGTH = len("2025-05-12")
SHARES_ID = "EXISTS (SELECT 1 FROM articles n WHERE n.id = a.id AND n.key != a.key)"
_FIELDS = (
    f"a.key, a.id, a.id_is_number, {SHARES_ID}, a.source, a.problem, t.published, t.url, t.extra"
)
_STRIPPED = (
    "a.lang, coalesce(t.new_title, t.title), iif(t.keeps_description, t.description, ''), "
    "t.text, t.text_start, t.text_end"
)
_AS_CLEANED = "a.given_lang, t.title, t.description, t.text, 0, NULL"
_TABLES = "articles a JOIN texts t USING (key)"


def key_of(db: Connection, ref: ArticleId) -> int:
    """The article that an id names. Where several have one id, `ID@KEY` names each."""
    name = name_of(ref)
    keys = column(db, "SELECT key FROM articles WHERE id = ? ORDER BY key", name)
    id_, _, number = name.rpartition("@")
    if number.isascii() and number.isdigit() and len(number) < 20:
        query = "SELECT key FROM articles WHERE key = ? AND id = ?"
        keys += column(db, query, storable(int(number)), id_)
    if not keys:
        raise NotFoundError(f"The store has no article with the id {ref!r}.")
    if len(keys) > 1:
        found = articles(db, keys[:_NAMESAKES_SHOWN]).items()
        choices = "; ".join(f"{a.id}@{key} ({headline_of(a)[:60]})" for key, a in found)
        raise InputError(f"{len(keys):,} articles have the id {ref!r}. Name one: {choices}.")
    return int(keys[0])


def name_of(id_: ArticleId) -> str:
    """7 and "7" are one id, as they are when one file is a spreadsheet and the next is not."""
    name: str = without_surrogates(str(id_))
    return name.replace("\0", "\ufffd")


def as_id(name: Any, is_number: int) -> Any:
    return int(name) if is_number else name


def articles(
    db: Connection, keys: Iterable[int], *, whole: bool = False
) -> dict[int, StoredArticle]:
    """Without their outlets' boilerplate, and with their detected languages."""
    return _select(db, _STRIPPED, keys, whole)


def as_cleaned(db: Connection, keys: Iterable[int]) -> dict[int, StoredArticle]:
    """What their versions add up to, before the store made anything of it."""
    return _select(db, _AS_CLEANED, keys, whole=True)


def _select(
    db: Connection, texts: str, keys: Iterable[int], whole: bool
) -> dict[int, StoredArticle]:
    query = f"SELECT {_FIELDS}, {texts} FROM {_TABLES} WHERE key {IN_LIST}"
    return {row[0]: _article(row, whole) for row in db.execute(query, (listed(keys),))}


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
    """The earliest first. A bare date comes after the times of its day."""
    rows = db.execute(
        "SELECT a.story, a.time, a.dated, o.id, o.id_is_number, a.copy_of, "
        "iif((SELECT size FROM stories WHERE id = a.story) > 1, a.link, NULL), "
        f"EXISTS (SELECT 1 FROM placements p WHERE p.key = a.key), {_FIELDS}, {_STRIPPED} "
        f"FROM {_TABLES} LEFT JOIN articles o ON o.key = a.copy_of "
        f"WHERE {condition} ORDER BY a.time + a.slack, a.copy_of, a.key",
        parameters,
    )
    return [
        Member(
            _article(rest, False),
            story,
            to_time(time),
            bool(dated),
            as_id(name, number),
            original or None,
            link,
            bool(by_hand),
        )
        for story, time, dated, name, number, original, link, by_hand, *rest in rows
    ]


def _article(row: Iterable[Any], whole: bool) -> StoredArticle:
    key, name, number, is_shared, source, problem, published, url, extra, *texts = row
    lang, title, description, text, start, end = texts
    shown = slice(None if whole else _START_SHOWN)
    moment = datetime.fromisoformat(published) if published else None
    date_only = moment is not None and len(published) == _DATE_LENGTH
    return StoredArticle(
        as_id(name, number),
        title,
        description[shown],
        text[start:end][shown],
        lang,
        moment.replace(tzinfo=UTC) if moment and date_only else moment,
        url,
        source,
        problem,
        json.loads(extra) if extra else {},
        date_only=date_only,
        key=key,
        shares_id=bool(is_shared),
    )
