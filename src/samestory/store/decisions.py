"""What people decide about stories. Later articles never overrule it."""

import json
import time
from collections.abc import Iterable
from itertools import product
from sqlite3 import Connection
from typing import Any

from samestory.errors import InputError, NotFoundError
from samestory.store import doubts, records, summaries
from samestory.store.database import IN_LIST, column, listed, take_numbers, value
from samestory.store.membership import LARGEST_ID, absorb, follow, resolve, sample_of
from samestory.store.results import ArticleId, Decision, DecisionKind
from samestory.store.reviewing import DOUBT_COLUMNS, decisions_where, latest, pair_of
from samestory.store.session import Session

_PAIRED_FROM_A_SIDE = 3
_KEYS = "SELECT key FROM articles WHERE story = ?"


def merge(session: Session, one: int, another: int) -> Decision:
    db = session.db
    story, other = sorted((resolve(db, one), resolve(db, another)))
    if story == other:
        raise InputError(f"Stories {one} and {another} are one story already.")
    decision = _record(db, "merge", story, other, _spanning(db, story, other), same=True)
    _pin(db, decision, column(db, _KEYS, story) + column(db, _KEYS, other))
    _join(session, story, other)
    return decision


def split(
    session: Session, story: int, ids: list[ArticleId], kind: DecisionKind = "split"
) -> Decision:
    db = session.db
    story = resolve(db, story)
    members = set(column(db, _KEYS, story))
    keys = set()
    for id_ in ids:
        if (key := records.key_of(db, id_)) not in members:
            raise InputError(f"The article {id_!r} is not in story {story}.")
        keys.add(key)
    if not keys or keys == members:
        raise InputError(f"To split story {story}, name some of its articles and leave some.")
    reprints = set(column(db, f"{_KEYS} AND copy_of {IN_LIST}", story, listed(keys)))
    if keys | reprints != members:
        keys |= reprints
    [other] = take_numbers(db, "last_story", 1)
    decision = _record(db, kind, story, other, [], same=False)
    _pin(db, decision, keys)
    _move(session, keys, story, other)
    _rule(db, decision.id, _spanning(db, story, other), same=False)
    return decision


def detach(session: Session, id_: ArticleId) -> Decision:
    db = session.db
    story = value(db, "SELECT story FROM articles WHERE key = ?", records.key_of(db, id_))
    if story is None or value(db, "SELECT size FROM stories WHERE id = ?", story) == 1:
        raise InputError(f"The article {id_!r} shares no story with another.")
    return split(session, story, [id_], "detach")


def confirm(session: Session, item: int) -> Decision:
    db = session.db
    query = "SELECT story, kind, subject, partner FROM doubts WHERE id = ?"
    if not (row := db.execute(query, (_storable(item),)).fetchone()):
        raise NotFoundError(f"The review queue has no item {item}. It may have been settled.")
    story, kind, subject, _ = row
    a, b = pair_of(db, *row)
    if kind == "merge":
        decision = _record(db, "confirm", story, subject, [(a, b)], same=False)
    else:
        decision = _record(db, "confirm", story, None, [(a, b)], same=True)
    _pin(db, decision, [a] if kind == "member" else [a, b])
    db.execute("DELETE FROM doubts WHERE id = ?", (item,))
    return decision


def undo(session: Session, number: int | None) -> Decision:
    db = session.db
    found = latest(db, 1) if number is None else decisions_where(db, "id = ?", _storable(number))
    if not found:
        named = "" if number is None else f" {number}"
        raise NotFoundError(f"There is no decision{named} to undo.")
    decision = found[0]
    answered = value(db, "SELECT answered FROM decisions WHERE id = ?", decision.id)
    moved = column(
        db, "SELECT key FROM pins WHERE decision = ? AND story IS ?", decision.id, decision.other
    )
    db.execute("DELETE FROM decisions WHERE id = ?", (decision.id,))
    story = follow(db, decision.story)
    if decision.other and decision.kind == "merge":
        db.execute("DELETE FROM merged WHERE id = ?", (decision.other,))
        _move(session, set(moved).intersection(column(db, _KEYS, story)), story, decision.other)
    elif decision.other and decision.kind != "confirm":
        older, newer = sorted((story, follow(db, decision.other)))
        if older != newer:
            _join(session, older, newer)
    _reopen(db, json.loads(answered))
    return decision


def _storable(number: int) -> int:
    return number if 0 < number <= LARGEST_ID else 0


def _record(
    db: Connection,
    kind: DecisionKind,
    story: int,
    other: int | None,
    pairs: Iterable[tuple[int, int]],
    same: bool,
) -> Decision:
    open_items = db.execute(
        f"SELECT id, {DOUBT_COLUMNS} FROM doubts "
        "WHERE story IN (:story, :other) OR (kind = 'merge' AND subject IN (:story, :other))",
        {"story": story, "other": other},
    )
    row = (kind, time.time(), story, other, json.dumps(open_items.fetchall()))
    number = db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
    _rule(db, number, pairs, same)
    return decisions_where(db, "id = ?", number)[0]


def _rule(db: Connection, decision: int, pairs: Iterable[tuple[int, int]], same: bool) -> None:
    rulings = ((decision, a, b, same) for a, b in pairs)
    db.executemany("INSERT INTO rulings VALUES (?, ?, ?, ?)", rulings)


def _pin(db: Connection, decision: Decision, keys: Iterable[int]) -> None:
    db.execute(
        f"INSERT INTO pins SELECT key, ?, story FROM articles WHERE key {IN_LIST}",
        (decision.id, listed(keys)),
    )


def _spanning(db: Connection, story: int, other: int) -> Iterable[tuple[int, int]]:
    """A few pairs of an article from each story."""
    ones, others = (sample_of(db, [s])[1][:_PAIRED_FROM_A_SIDE].tolist() for s in (story, other))
    return product(ones, others)


def _join(session: Session, story: int, other: int) -> None:
    moved = absorb(session.db, {other: story})
    _settle(session, moved, story, other)


def _move(session: Session, keys: set[int], story: int, other: int) -> None:
    doubts.drop_for_articles(session.db, keys)
    session.db.execute(f"UPDATE articles SET story = ? WHERE key {IN_LIST}", (other, listed(keys)))
    _settle(session, keys, story, other)


def _settle(session: Session, moved: Iterable[int], *stories: int) -> None:
    session.db.execute(f"UPDATE articles SET link = NULL WHERE key {IN_LIST}", (listed(moved),))
    summaries.count_facets(session.db, [], stories)
    summaries.refresh(session, stories)


def _reopen(db: Connection, items: list[list[Any]]) -> None:
    """Put back the review items that still fit the stories as they now are."""
    for item in items:
        _, story, kind, subject, partner, *_ = item
        members = column(db, _KEYS, story)
        if kind == "merge":
            fits = bool(members and column(db, _KEYS, subject))
        else:
            fits = len(members) > 1 and {subject, partner or subject} <= set(members)
        if fits:
            db.execute("INSERT OR REPLACE INTO doubts VALUES (?, ?, ?, ?, ?, ?, ?)", item)
