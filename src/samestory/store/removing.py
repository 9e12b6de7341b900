"""Takes articles out of the indexes, or out of the store."""

from collections.abc import Collection
from datetime import datetime
from sqlite3 import Connection

import numpy as np

from samestory.store import doubts, records, summaries, vectors, words
from samestory.store.database import IN_LIST, column, listed, save_setting, setting, to_seconds
from samestory.store.results import ArticleId
from samestory.store.session import Session

_ARTICLES_AT_ONCE = 20_000
_UNPURGED_SHARE = 0.01


def remove(session: Session, ids: list[ArticleId], before: datetime | None) -> int:
    db = session.db
    keys = {records.key_of(db, id_) for id_ in ids}
    if before:
        older = "SELECT key FROM articles WHERE dated IN (0, 1) AND time < ?"
        keys.update(column(db, older, to_seconds(before)))
    stories = set(unindex(db, keys).values())
    chosen = listed(keys)
    for table in ("articles", "texts", "encodings", "pins"):
        db.execute(f"DELETE FROM {table} WHERE key {IN_LIST}", (chosen,))
    db.execute(f"DELETE FROM rulings WHERE a {IN_LIST} OR b {IN_LIST}", (chosen, chosen))
    summaries.count_facets(db, [], stories)
    summaries.refresh(session, stories)
    if keys:
        _purge_words(db, len(keys), now=bool(ids))
    return len(keys)


def _purge_words(db: Connection, removed: int, now: bool) -> None:
    """A purge rewrites the whole index, which is too slow for the few that each poll ages out."""
    unpurged = removed + (setting(db, "unpurged") or 0)
    if now or unpurged >= _UNPURGED_SHARE * vectors.size(db):
        words.purge(db)
        unpurged = 0
    save_setting(db, "unpurged", unpurged)


def unindex(db: Connection, keys: Collection[int]) -> dict[int, int]:
    """Returns the story of each of the articles that has one."""
    query = f"SELECT key, story FROM articles WHERE key {IN_LIST} AND +story NOT NULL"
    stories = dict(db.execute(query, (listed(keys),)))
    placed = sorted(stories)
    for start in range(0, len(placed), _ARTICLES_AT_ONCE):
        words.remove(
            db, records.articles(db, placed[start : start + _ARTICLES_AT_ONCE], whole=True)
        )
    vectors.remove(db, np.array(placed, np.int64))
    doubts.drop_for_articles(db, placed)
    return stories
