"""Reads the review queue and what people decided. Nothing here needs the model."""

from sqlite3 import Connection
from typing import Any, get_args

from samestory.errors import InputError
from samestory.store import browsing, records
from samestory.store.database import column, to_time
from samestory.store.results import Decision, Doubt, DoubtKind, Page

DOUBT_COLUMNS = "story, kind, subject, partner, link, doubt"
PAIR_COLUMNS = ("id1", "id2", "Overall", "decision")
_SAME, _DIFFERENT = 1, 4


def pair_of(db: Connection, story: int, kind: str, subject: int, partner: int | None) -> list[int]:
    """The keys of the two articles that a person compares to answer an item."""
    lead = "SELECT lead FROM stories WHERE id = ?"
    if kind == "merge":
        return column(db, lead, story) + column(db, lead, subject)
    others = "SELECT key FROM articles WHERE story = ? AND key != ? LIMIT 1"
    choices = [partner, *column(db, lead, story), *column(db, others, story, subject)]
    return [subject, next(key for key in choices if key not in (None, subject))]


def queue(db: Connection, kind: DoubtKind | None, limit: int, offset: int) -> Page[Doubt]:
    if kind not in (None, *get_args(DoubtKind)):
        raise InputError(f"The kind must be merge, member or link, and is {kind!r}.")
    chosen = f"FROM doubts WHERE kind = '{kind}'" if kind else "FROM doubts"
    rows = db.execute(
        f"SELECT id, {DOUBT_COLUMNS} {chosen} ORDER BY doubt DESC, id DESC LIMIT ? OFFSET ?",
        browsing.window(limit, offset),
    )
    items = []
    for id_, story, its_kind, subject, partner, link, doubt in rows.fetchall():
        pair = pair_of(db, story, its_kind, subject, partner)
        a, b = map(records.articles(db, pair).__getitem__, pair)
        own, *other = browsing.summaries(db, [story, subject] if its_kind == "merge" else [story])
        items.append(Doubt(id_, its_kind, doubt, link, own, next(iter(other), None), a, b))
    return browsing.page(db, items, chosen, [], offset)


def decisions_where(db: Connection, choice: str, *parameters: Any) -> list[Decision]:
    rows = db.execute(
        f"SELECT id, kind, made, story, other FROM decisions WHERE {choice}", parameters
    )
    return [Decision(id_, kind, to_time(made), *stories) for id_, kind, made, *stories in rows]


def latest(db: Connection, limit: int) -> list[Decision]:
    return decisions_where(db, "1 ORDER BY id DESC LIMIT ? OFFSET ?", *browsing.window(limit, 0))


def labelled_pairs(db: Connection) -> list[dict[str, Any]]:
    """The rulings that still hold: a later decision may have parted or joined their articles."""
    rows = db.execute(
        "SELECT x.id, x.id_is_number, y.id, y.id_is_number, same, kind, max(d.id) FROM rulings "
        "JOIN decisions d ON d.id = decision JOIN articles x ON x.key = a "
        "JOIN articles y ON y.key = b WHERE same = (x.story = y.story) "
        "GROUP BY min(a, b), max(a, b) ORDER BY d.id, a, b"
    )
    pairs = (
        (records.as_id(*row[:2]), records.as_id(*row[2:4]), _SAME if row[4] else _DIFFERENT, row[5])
        for row in rows
    )
    return [dict(zip(PAIR_COLUMNS, pair, strict=True)) for pair in pairs]
