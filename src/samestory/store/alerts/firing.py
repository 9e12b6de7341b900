"""Decides which stories meet an alert for the first time, and queues what is to be sent."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from sqlite3 import Connection

from samestory.store.alerts.bulletins import outlets_of
from samestory.store.alerts.matching import AlertMatches
from samestory.store.alerts.notices import notices_by_id
from samestory.store.database.sql import IN_LIST, column, listed, value
from samestory.store.results import Event
from samestory.store.session import Session
from samestory.store.stories.membership import story_of
from samestory.store.storylines.membership import storyline_now

_Matches = defaultdict[tuple[int, int], set[int]]
"""By alert and story, the keys of the articles that match."""

_FOLLOWED = f"""
    SELECT l.id, s.lead FROM alerts l
    JOIN storyline_members m ON m.storyline = {storyline_now("l.storyline")}
    JOIN stories s ON s.id = m.story
"""
_QUEUE = """
    INSERT INTO deliveries (destination, alert, notice)
    SELECT DISTINCT r.destination, n.alert, n.id
    FROM notices n JOIN routes r ON r.alert IN (n.alert, 0) WHERE n.id > ?
"""


def fire(session: Session, keys: Collection[int], stories: Collection[int]) -> list[Event]:
    """`keys` are the new and changed articles. `stories` have changed in some other way."""
    db = session.db
    if not ((keys or stories) and value(db, "SELECT 1 FROM alerts WHERE daily IS NULL")):
        return []
    query = f"SELECT story FROM articles WHERE key {IN_LIST} AND +story"
    changed = listed({*stories, *column(db, query, listed(keys))})
    waiting = column(
        db,
        "DELETE FROM waiting_matches "
        f"WHERE key IN (SELECT key FROM articles WHERE story {IN_LIST}) RETURNING key",
        changed,
    )
    followed = db.execute(f"{_FOLLOWED} WHERE m.story {IN_LIST}", (changed,)).fetchall()
    matches = AlertMatches(session, {*keys, *waiting})
    met = _first_met(db, followed + matches.pairs())

    last, now = value(db, "SELECT coalesce(max(id), 0) FROM notices"), time.time()
    db.executemany(
        "INSERT INTO notices SELECT NULL, ?, part, key, ?, 1 FROM articles WHERE key = ?",
        ((alert, now, key) for alert, key in _best_of_each(db, met)),
    )
    db.execute(_QUEUE, (last,))
    made = column(db, "SELECT id FROM notices WHERE id > ? ORDER BY id", last)
    return [notice.event() for notice in notices_by_id(session, made, matches)]


def pass_over_backlog(session: Session, alert: int) -> None:
    """The stories that meet a new alert already will never fire it."""
    db = session.db
    followed = db.execute(f"{_FOLLOWED} WHERE l.id = ?", (alert,)).fetchall()
    met = _first_met(db, followed + AlertMatches(session, None, [alert]).pairs())
    db.executemany(
        "INSERT INTO notices SELECT NULL, ?, part, NULL, ?, 0 FROM articles WHERE key = ?",
        ((alert, time.time(), min(keys)) for keys in met.values()),
    )


def hand_over(session: Session, leaving: Mapping[int, int]) -> None:
    """Before articles are removed, gives their notices to others of their stories that match too.

    `leaving` has each one's story. A notice that none takes goes with its article.
    """
    db = session.db
    notices = db.execute(
        "SELECT n.id, n.alert, n.key, l.storyline FROM notices n JOIN alerts l ON l.id = n.alert "
        f"WHERE n.key NOT NULL AND n.key {IN_LIST}",
        (listed(leaving),),
    ).fetchall()
    query = f"SELECT key, story FROM articles WHERE story {IN_LIST}"
    members = db.execute(query, (listed({leaving[key] for _, _, key, _ in notices}),))
    if not (staying := {key: story for key, story in members if key not in leaving}):
        return
    matches = AlertMatches(session, staying, {alert for _, alert, _, _ in notices}).pairs()
    matching = {(alert, staying[key]): key for alert, key in matches}
    any_member = {story: key for key, story in staying.items()}
    for id_, alert, key, storyline in notices:
        story = leaving[key]
        if other := any_member.get(story) if storyline else matching.get((alert, story)):
            db.execute("UPDATE notices SET key = ? WHERE id = ?", (other, id_))


def _best_of_each(db: Connection, met: _Matches) -> list[tuple[int, int]]:
    """The article to show: in the reader's language, no reprint, and with a good headline."""
    readers = dict(db.execute("SELECT id, reader FROM alerts"))
    query = f"SELECT key, lang, copy_of = 0, merit + standing FROM articles WHERE key {IN_LIST}"
    several = {key for keys in met.values() if len(keys) > 1 for key in keys}
    facts = {key: rest for key, *rest in db.execute(query, (listed(several),))}

    def best(alert: int, keys: set[int]) -> int:
        if len(keys) == 1:
            return min(keys)
        return max(sorted(keys), key=lambda k: (facts[k][0] == readers[alert], *facts[k][1:]))

    return [(alert, best(alert, met[alert, story])) for alert, story in sorted(met)]


def _first_met(db: Connection, matches: list[tuple[int, int]]) -> _Matches:
    """Of these pairs of an alert and an article, those that fire. The rest wait for outlets."""
    query = f"SELECT key, story FROM articles WHERE key {IN_LIST} AND +story"
    story_by_key = dict(db.execute(query, (listed({key for _, key in matches}),)))
    stories = set(story_by_key.values())
    noticed, outlets = _noticed(db, stories), outlets_of(db, stories)
    least = dict(db.execute("SELECT id, min_outlets FROM alerts"))
    met, waiting = _Matches(set), []
    for alert, key in matches:
        story = story_by_key.get(key)
        if not story or (alert, story) in noticed:
            continue
        if outlets[story] >= least[alert]:
            met[alert, story].add(key)
        else:
            waiting.append((key, alert))
    db.executemany("INSERT OR IGNORE INTO waiting_matches VALUES (?, ?)", sorted(waiting))
    return met


def _noticed(db: Connection, stories: Collection[int]) -> set[tuple[int, int]]:
    """A notice counts for the story of its part, and for any that its article has moved to."""
    parts = f"SELECT id FROM merged WHERE story {IN_LIST} UNION SELECT value FROM json_each(?)"
    return set(
        db.execute(
            f"SELECT alert, {story_of('part')} FROM notices WHERE part IN ({parts}) UNION ALL "
            "SELECT alert, story FROM articles a CROSS JOIN notices n ON n.key = a.key "
            f"WHERE story {IN_LIST}",
            [listed(stories)] * 3,
        )
    )
