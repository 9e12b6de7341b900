"""Reads what people decided, and tells whether a request was overtaken. It needs no model."""

from collections.abc import Collection
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from samestory.errors import ConflictError
from samestory.store import records
from samestory.store.browse.listing import window
from samestory.store.database.sql import IN_LIST, listed, to_time, value
from samestory.store.results import Decision
from samestory.store.stories.membership import story_of
from samestory.stories.headlines import headline_of

PAIR_COLUMNS = ("id1", "id2", "Overall", "decision")
_SAME, _DIFFERENT = 1, 4
_ONE, _OTHER = (
    f"{story_of(side)} IN (SELECT value FROM json_each(?2))"
    for side in ("decisions.story", "other")
)
_IN_THE_WAY = f"""
    max(revision, coalesce(undone, 0)) > ?1 AND CASE
        WHEN kind = 'confirm' THEN undone IS NULL AND iif(
            other, {_ONE} AND {_OTHER}, EXISTS (SELECT 1 FROM json_each(?3) WHERE value IN (a, b))
        )
        WHEN kind IN ('move_in', 'move_out') THEN ?4 AND {_ONE}
        ELSE {_ONE} OR {_OTHER}
    END ORDER BY id DESC LIMIT 1
"""


def decisions_where(db: Connection, choice: str, *parameters: Any) -> list[Decision]:
    query = f"SELECT id, kind, made, story, other, a, b, undone FROM decisions WHERE {choice}"
    rows = db.execute(query, parameters).fetchall()
    articles = records.headlines(db, {key for row in rows for key in row[5:7]} - {None})
    shown = {key: headline_of(article) for key, article in articles.items()}
    return [
        Decision(id_, kind, to_time(made), story, other, shown.get(a), shown.get(b), bool(undone))
        for id_, kind, made, story, other, a, b, undone in rows
    ]


def latest(db: Connection, limit: int) -> list[Decision]:
    in_force = "undone IS NULL ORDER BY id DESC LIMIT ? OFFSET ?"
    return decisions_where(db, in_force, *window(limit, 0))


def repeated(db: Connection, request: str, seen: int | None) -> Decision | None:
    """The decision in force that the same request made after `seen`, as on a double click."""
    found = decisions_where(db, "revision > ? AND request = ? AND undone IS NULL", seen, request)
    return replace(found[0], repeated=True) if found else None


def check_unchanged(
    db: Connection,
    stories: Collection[int],
    seen: int | None,
    leaving: Collection[int] = (),
    moving: bool = False,
) -> None:
    """Refuse to decide about stories that were merged or split after the revision `seen`.

    A confirmation or a move changes no story, so it is in the way only of its opposite: joining
    the two stories, a confirmed article `leaving`, or `moving` the story elsewhere.
    """
    if seen is None:
        return
    chosen = listed(stories)
    for decision in decisions_where(db, _IN_THE_WAY, seen, chosen, listed(leaving), moving):
        change = (
            f"took back this: {decision.in_words()}" if decision.undone else decision.in_words()
        )
        raise ConflictError(f"Nothing was changed, since in the meantime someone {change}.")
    joined = f"SELECT 1 FROM joins WHERE revision > ? AND {story_of('one')} {IN_LIST}"
    if value(db, joined, seen, chosen):
        raise ConflictError(
            "Nothing was changed, since new articles have merged this story with another."
        )


def labelled_pairs(db: Connection) -> list[dict[str, Any]]:
    """The labels that still hold: a later decision may have parted or joined their articles."""
    rows = db.execute(
        "SELECT p.a, p.b, same, kind, max(d.id) FROM pair_labels p "
        "JOIN decisions d ON d.id = decision JOIN articles x ON x.key = p.a "
        "JOIN articles y ON y.key = p.b WHERE same = (x.story = y.story) "
        "GROUP BY min(p.a, p.b), max(p.a, p.b) ORDER BY d.id, p.a, p.b"
    ).fetchall()
    articles = records.articles(db, {key for row in rows for key in row[:2]})
    pairs = (
        (articles[a].ref, articles[b].ref, _SAME if same else _DIFFERENT, kind)
        for a, b, same, kind, _ in rows
    )
    return [dict(zip(PAIR_COLUMNS, pair, strict=True)) for pair in pairs]
