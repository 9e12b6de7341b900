"""Takes articles, or all that an import brought, out of the store for good."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from functools import reduce
from itertools import groupby
from sqlite3 import Connection

from samestory.store import records
from samestory.store.alerts import firing
from samestory.store.database.sql import IN_LIST, column, listed, save_setting, setting, to_seconds
from samestory.store.ingest import imports, saving
from samestory.store.ingest.batches import versions_of
from samestory.store.ingest.entries import Entry, is_same
from samestory.store.ingest.versions import unpack, updated
from samestory.store.results import ArticleId, Undone
from samestory.store.review import queue
from samestory.store.search import vectors, words
from samestory.store.session import Session
from samestory.store.stories import parting, summaries
from samestory.store.storylines import membership as storylines

_ARTICLES_AT_ONCE = 10_000
_UNPURGED_SHARE = 0.01


def remove(session: Session, ids: list[ArticleId], before: datetime | None) -> int:
    db = session.db
    keys = {records.key_of(db, id_) for id_ in ids}
    if before:
        older = "SELECT key FROM articles WHERE dated IN (0, 1) AND time < ?1 AND time + slack < ?1"
        keys.update(column(db, older, to_seconds(before)))
    if not keys:
        return 0
    versions = listed(
        column(db, f"DELETE FROM versions WHERE key {IN_LIST} RETURNING id", listed(keys))
    )
    touched = column(
        db, f"DELETE FROM import_rows WHERE version {IN_LIST} RETURNING import", versions
    )
    db.execute(
        f"DELETE FROM imports WHERE id {IN_LIST} AND finished "
        "AND NOT EXISTS (SELECT 1 FROM import_rows WHERE import = imports.id)",
        (listed(set(touched)),),
    )
    stories = _delete_articles(session, keys)
    summaries.refresh(db, stories)
    queue.forget(db, versions, stories)
    _purge_words(db, len(keys), now=bool(ids))
    return len(keys)


def remove_import(session: Session, id_: int) -> Undone:
    """Leave the store as if the import had not been made. What others brought too is spared."""
    db = session.db
    undone = imports.named(db, id_)
    own = listed(set(column(db, "DELETE FROM import_rows WHERE import = ? RETURNING version", id_)))
    db.execute("DELETE FROM imports WHERE id = ?", (id_,))
    keys = sorted(set(column(db, f"SELECT key FROM versions WHERE id {IN_LIST}", own)))
    unused = "NOT EXISTS (SELECT 1 FROM import_rows WHERE version = versions.id)"
    query = f"DELETE FROM versions WHERE id {IN_LIST} AND {unused} RETURNING id"
    versions = listed(column(db, query, own))
    spared = sorted(set(column(db, f"SELECT key FROM versions WHERE key {IN_LIST}", listed(keys))))

    stories = _delete_articles(session, set(keys).difference(spared))
    summaries.refresh(db, stories)
    restored = 0
    for start in range(0, len(spared), _ARTICLES_AT_ONCE):
        if entries := list(_restored(db, spared[start : start + _ARTICLES_AT_ONCE])):
            saving.save(session, entries, restoring=True)
            restored += len(entries)
    summaries.refresh(db, parting.drop_joins(session, f"version {IN_LIST}", versions))
    queue.take_back(db, versions)
    storylines.take_back(db, versions)
    _purge_words(db, 0, now=True)
    return Undone(undone, len(keys) - len(spared), restored, len(spared) - restored)


def _restored(db: Connection, keys: list[int]) -> Iterator[Entry]:
    """Those of the articles that their remaining rows now add up to something else."""
    present = records.as_cleaned(db, keys)
    rows = db.execute(
        "SELECT v.key, v.id, v.data, a.added, a.id_is_given FROM versions v "
        "JOIN import_rows r ON r.version = v.id JOIN articles a ON a.key = v.key "
        f"WHERE v.key {IN_LIST} ORDER BY v.key, r.number",
        (listed(keys),),
    )
    for key, group in groupby(rows.fetchall(), lambda row: row[0]):
        _, ids, data, added, had_own_id = zip(*group, strict=True)
        result = reduce(updated, versions_of(map(unpack, data)))
        article = result.article
        if not (result.id_is_given or had_own_id[0]):
            article = replace(article, id=present[key].id)
        if not is_same(article, present[key]):
            yield Entry(key, ids[-1], result.id_is_given, added[0], article, article)


def _delete_articles(session: Session, keys: Collection[int]) -> set[int]:
    """Returns the stories that they were in."""
    db, chosen = session.db, listed(keys)
    query = f"SELECT key, story FROM articles WHERE key {IN_LIST} AND +story"
    stories = dict(db.execute(query, (chosen,)))
    firing.hand_over(session, stories)
    saving.unindex(session, list(stories))
    for table in ("articles", "texts", "encodings", "placements"):
        db.execute(f"DELETE FROM {table} WHERE key {IN_LIST}", (chosen,))
    db.execute(f"DELETE FROM pair_labels WHERE a {IN_LIST} OR b {IN_LIST}", (chosen, chosen))
    return set(stories.values())


def _purge_words(db: Connection, removed: int, now: bool) -> None:
    """A purge rewrites the whole index, which is too slow for the few that each poll ages out."""
    unpurged = removed + (setting(db, "unpurged") or 0)
    if now or unpurged >= _UNPURGED_SHARE * vectors.size(db):
        words.purge(db)
        unpurged = 0
    save_setting(db, "unpurged", unpurged)
