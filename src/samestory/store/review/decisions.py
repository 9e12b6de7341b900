"""What people decide about stories. Later articles never overrule it.

`seen` is the store's revision when the person looked. With it, a request that comes twice applies
once, and one that another has overtaken is refused.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from sqlite3 import Connection

from samestory.errors import InputError, NotFoundError
from samestory.store import records
from samestory.store.alerts import firing
from samestory.store.database.sql import (
    IN_LIST,
    LARGEST_ID,
    column,
    listed,
    next_revision,
    setting,
    storable,
    take_numbers,
    value,
)
from samestory.store.results import ArticleId, Decision, DecisionKind
from samestory.store.review import queue
from samestory.store.review.history import check_unchanged, decisions_where, repeated
from samestory.store.session import Session
from samestory.store.stories import parting, summaries
from samestory.store.stories.membership import Join, add_joins, follow, regroup, resolve
from samestory.store.stories.sampling import sample_of
from samestory.store.storylines import moves

_PAIRED_FROM_A_SIDE = 3
_KEYS = "SELECT key FROM articles WHERE story = ?"
_LEAD = "SELECT lead FROM stories WHERE id = ?"
# A split whose story a merge in force names waits for that merge to be undone: its articles are
# where the person last put them.
_SPLITS_TO_TAKE_BACK = """
    SELECT id, other FROM decisions d WHERE undone NOT NULL AND kind IN ('split', 'detach')
    AND EXISTS (SELECT 1 FROM placements WHERE decision = d.id)
    AND NOT EXISTS (SELECT 1 FROM joins WHERE decision NOT NULL AND d.other IN (one, other))
"""


def merge(session: Session, one: int, another: int, seen: int | None) -> Decision:
    db, request = session.db, f"merge {sorted((one, another))}"
    if done := repeated(db, request, seen):
        return done
    check_unchanged(db, (follow(db, one), follow(db, another)), seen)
    story, other = stories = sorted((resolve(db, one), resolve(db, another)))
    if story == other:
        raise InputError(f"Stories {one} and {another} are one story already.")
    number = _record(db, "merge", request, story, other, [value(db, _LEAD, s) for s in stories])
    _label(db, number, _spanning(db, story, other), same=True)
    _place(db, number, column(db, _KEYS, other))
    [yielding] = column(
        db,
        "SELECT part FROM stories s JOIN articles ON key = lead WHERE s.id IN (?, ?) "
        "ORDER BY size, s.id DESC LIMIT 1",
        *stories,
    )
    add_joins(db, [Join(one, another, yielding, number)], setting(db, "last_article"))
    regroup(db, stories)
    summaries.refresh(db, stories)
    firing.fire(session, [], [story])
    return _decision(db, number)


def split(session: Session, story: int | None, ids: list[ArticleId], seen: int | None) -> Decision:
    """Without a `story`, it detaches one article from whichever story that is in."""
    db = session.db
    named = {records.key_of(db, id_): id_ for id_ in ids}
    request = f"split {sorted(named)}"
    if done := repeated(db, request, seen):
        return done
    own = column(db, f"SELECT story FROM articles WHERE key {IN_LIST} AND +story", listed(named))
    check_unchanged(db, {*own, follow(db, story or 0)}, seen, leaving=named)
    kind: DecisionKind = "detach" if story is None else "split"
    if story is None and (not own or len(column(db, f"{_KEYS} LIMIT 2", own[0])) < 2):
        raise InputError(f"The article {ids[0]!r} shares no story with another.")
    story = own[0] if story is None else resolve(db, story)
    members, keys = set(column(db, _KEYS, story)), set(named)
    if stranger := min(keys - members, default=None):
        raise InputError(f"The article {named[stranger]!r} is not in story {story}.")
    if not keys or keys == members:
        raise InputError(f"To split story {story}, name some of its articles and leave some.")
    reprints = set(column(db, f"{_KEYS} AND copy_of {IN_LIST}", story, listed(keys)))
    if keys | reprints != members:
        keys |= reprints

    [other] = take_numbers(db, "last_story", 1)
    number = _record(db, kind, request, story, other, [None, None])
    chosen = f"WHERE key {IN_LIST}"
    db.execute(
        f"INSERT INTO placements SELECT key, ?, part FROM articles {chosen}", (number, listed(keys))
    )
    db.execute(f"UPDATE articles SET part = ?, story = ? {chosen}", (other, other, listed(keys)))
    summaries.refresh(db, (story, other))
    leads = value(db, _LEAD, story), value(db, _LEAD, other)
    db.execute("UPDATE decisions SET a = ?, b = ? WHERE id = ?", (*leads, number))
    _label(db, number, _spanning(db, story, other), same=False)
    return _decision(db, number)


def move(session: Session, story: int, storyline: int | None, seen: int | None) -> Decision:
    db, request = session.db, f"move {story} {storyline}"
    if done := repeated(db, request, seen):
        return done
    check_unchanged(db, [follow(db, story)], seen, moving=True)
    story = resolve(db, story)
    target, beside = moves.plan(db, story, storyline)
    leads = [value(db, _LEAD, each) for each in (story, beside)]
    number = _record(db, "move_in" if target else "move_out", request, story, None, leads)
    moves.carry_out(session, number, story, target)
    return _decision(db, number)


def confirm(session: Session, item: int, seen: int | None) -> Decision:
    db, request = session.db, f"confirm {item}"
    if done := repeated(db, request, seen):
        return done
    query = "SELECT is_open, kind, story, other, a, b FROM review_items WHERE id = ?"
    if row := db.execute(query, (storable(item),)).fetchone():
        is_open, kind, story, other, *subject = row
        check_unchanged(db, (story, other or story), seen)
    if not (row and is_open):
        raise NotFoundError(f"The review queue has no item {item}. It may have been settled.")
    a, b = queue.pair_of(db, kind, story, other, *subject)
    number = _record(db, "confirm", request, story, other, [a, b])
    _label(db, number, [(a, b)], same=kind != "merge")
    _place(db, number, {"merge": [], "member": [a], "link": [a, b]}[kind])
    queue.settle(db, [story])
    return _decision(db, number)


def undo(session: Session, number: int | None, seen: int | None) -> Decision:
    db, then = session.db, LARGEST_ID - 1 if seen is None else seen
    in_force = "revision <= ?1 AND coalesce(undone, ?1 + 1) > ?1"
    if number is None:
        found = decisions_where(db, f"{in_force} ORDER BY id DESC LIMIT 1", then)
    else:
        found = decisions_where(
            db, "id = ?2 AND coalesce(undone, ?1 + 1) > ?1", then, storable(number)
        )
    if not found:
        raise NotFoundError(
            f"There is no decision{'' if number is None else f' {number}'} to undo."
        )
    decision = found[0]
    if decision.undone:
        return replace(decision, repeated=True)
    stories = {follow(db, decision.story), follow(db, decision.other or decision.story)}
    check_unchanged(db, stories, seen)

    db.execute("UPDATE decisions SET undone = ? WHERE id = ?", (next_revision(db), decision.id))
    db.execute("DELETE FROM pair_labels WHERE decision = ?", (decision.id,))
    moves.take_back(session, decision.id)
    freed = "DELETE FROM placements WHERE decision = ? AND former IS NULL RETURNING key"
    keys = listed(column(db, freed, decision.id))
    stories.update(column(db, f"SELECT story FROM articles WHERE key {IN_LIST} AND +story", keys))
    stories |= parting.drop_joins(session, "decision = ?", decision.id)
    for split_, part in db.execute(_SPLITS_TO_TAKE_BACK).fetchall():
        stories |= _take_back_split(db, split_, part)
    summaries.refresh(db, stories)
    return _decision(db, decision.id)


def _take_back_split(db: Connection, decision: int, part: int) -> set[int]:
    """Returns the stories that changed."""
    query = "DELETE FROM placements WHERE decision = ? RETURNING former, key"
    moves = db.execute(query, (decision,)).fetchall()
    formers = [former for former, _ in moves]
    keys = listed(key for _, key in moves)
    parts = {
        part,
        *formers,
        *column(db, f"SELECT part FROM articles WHERE key {IN_LIST} AND +part", keys),
    }
    stories = {follow(db, each) for each in parts}
    # An article that a later split took on goes back further when that one is undone.
    db.executemany(f"UPDATE placements SET former = ? WHERE key = ? AND former = {part}", moves)
    db.executemany(f"UPDATE articles SET part = ? WHERE key = ? AND part = {part}", moves)
    # The story's id still resolves, and the articles that have joined it since come along.
    home = max(sorted(set(formers)), key=formers.count)
    add_joins(db, [Join(home, part, part)], setting(db, "last_article"))
    regroup(db, parts)
    return stories | {follow(db, each) for each in parts}


def _decision(db: Connection, number: int) -> Decision:
    return decisions_where(db, "id = ?", number)[0]


def _record(
    db: Connection,
    kind: DecisionKind,
    request: str,
    story: int,
    other: int | None,
    articles: Sequence[int | None],
) -> int:
    row = (kind, time.time(), story, other, *articles, request, next_revision(db))
    insert = "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL)"
    return db.execute(insert, row).lastrowid or 0


def _label(db: Connection, decision: int, pairs: Iterable[tuple[int, int]], same: bool) -> None:
    labels = ((decision, a, b, same) for a, b in pairs)
    db.executemany("INSERT INTO pair_labels VALUES (?, ?, ?, ?)", labels)


def _place(db: Connection, decision: int, keys: Iterable[int]) -> None:
    db.executemany("INSERT INTO placements VALUES (?, ?, NULL)", ((key, decision) for key in keys))


def _spanning(db: Connection, story: int, other: int) -> Iterable[tuple[int, int]]:
    """A few pairs of an article from each story."""
    ones, others = (sample_of(db, [s])[1][:_PAIRED_FROM_A_SIDE].tolist() for s in (story, other))
    return product(ones, others)
