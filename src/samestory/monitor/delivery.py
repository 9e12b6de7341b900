"""Works off the queue of deliveries. One leaves it only once its destination has taken it."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

from samestory.errors import SamestoryError
from samestory.monitor import destinations
from samestory.monitor.alerts import item_of
from samestory.monitor.brief import make_brief
from samestory.monitor.files import lock
from samestory.monitor.messages import Message
from samestory.monitor.schedule import Daily
from samestory.plurals import counted
from samestory.store.alerts.bulletins import outlets_of
from samestory.store.alerts.notices import SHOWN, notices_by_id
from samestory.store.database.sql import IN_LIST, column, listed, to_time, value
from samestory.store.session import Session
from samestory.store.store import Store

_LONGEST_WAIT = 300
# After a few messages in a row, a destination gets one a minute, with all that came meanwhile.
_BURST, _SECONDS_APART = 5, 60
_NOTICES_IN_A_MESSAGE = 1000
_DUE = (
    "SELECT id, url, label FROM destinations d "
    "WHERE EXISTS (SELECT 1 FROM deliveries WHERE destination = d.id) AND not_before <= ?"
)


def deliver(store: Store, paced: bool = False) -> int:
    """Returns how many messages were sent. Unless `paced`, even a failing destination is tried,
    and briefs that are due are queued first."""
    if not paced:
        queue_briefs(store)
    if not _due(store, paced):
        return 0
    with lock(store.path, "deliver"):
        return sum(_send_all(store, *destination) for destination in _due(store, paced))


def _due(store: Store, paced: bool) -> list[tuple[int, str, str]]:
    with store.database.reading() as db:
        return db.execute(_DUE, (time.time() if paced else float("inf"),)).fetchall()


def _send_all(store: Store, id_: int, url: str, label: str) -> int:
    sent = 0
    try:
        for deliveries, message in _messages(store, id_):
            if message.items:
                destinations.send(url, message)
                sent += 1
            _take_off_queue(store, deliveries, id_ if message.items else None)
    except SamestoryError as error:
        cause = str(error).rstrip(".")
        if _note_failure(store, id_, cause) == 1:
            log = logging.getLogger("samestory")
            log.warning("Could not send to %s: %s. The message stays queued.", label, cause)
    return sent


def _messages(store: Store, destination: int) -> Iterator[tuple[list[int], Message]]:
    """One for all waiting notices, then one for each brief, with the deliveries in it."""
    yield store.engine.read(_alerts_message, destination)
    with store.database.reading() as db:
        briefs = db.execute(
            "SELECT d.id, name, query, reader, zone, since, until FROM deliveries d "
            "JOIN alerts l ON l.id = d.alert WHERE destination = ? AND notice IS NULL ORDER BY 1",
            (destination,),
        ).fetchall()
    for id_, name, query, reader, zone, since, until in briefs:
        brief = make_brief(store, to_time(since), to_time(until), query, reader, zone)
        yield [id_], brief.message(name)


def _alerts_message(session: Session, destination: int) -> tuple[list[int], Message]:
    db = session.db
    query = "SELECT id, notice FROM deliveries WHERE destination = ? AND notice NOT NULL"
    queued = dict(db.execute(query, (destination,)))
    query = f"SELECT n.id, a.story {SHOWN} WHERE n.id {IN_LIST}"
    stories = dict(db.execute(query, (listed(queued.values()),)))
    outlets = outlets_of(db, set(stories.values()))
    ranked = sorted(stories, key=lambda id_: (-outlets[stories[id_]], stories[id_], id_))
    notices = notices_by_id(session, ranked[:_NOTICES_IN_A_MESSAGE])
    by_story = defaultdict(list)
    for notice in notices:
        by_story[notice.bulletin.story].append(notice)
    query = f"SELECT name FROM alerts WHERE id IN (SELECT alert FROM notices WHERE id {IN_LIST})"
    names = column(db, query, listed(stories))
    items = [
        item_of(own[0], *dict.fromkeys(notice.alert for notice in own if names[1:]))
        for own in by_story.values()
    ]
    title = ", ".join(names) if len(names) <= 3 else counted(len(names), "alert")
    title += f", {len(outlets):,} stories" if len(outlets) > 1 else ""
    data = {"alerts": [notice.event().to_dict() for notice in notices], "total": len(stories)}
    return list(queued), Message(title, "", items, len(outlets), data=data)


def _take_off_queue(store: Store, deliveries: list[int], sent_to: int | None) -> None:
    """An empty brief goes to no one, and says nothing of its destination's health."""
    if not deliveries:
        return
    now = time.time()
    with store.database.writing() as db:
        db.execute(f"DELETE FROM deliveries WHERE id {IN_LIST}", (listed(deliveries),))
        db.execute(
            "UPDATE destinations SET sent = ?1, error = NULL, failures = 0, "
            "not_before = iif(failures, ?2, max(min(not_before, ?1), ?2)) + ?3 WHERE id = ?4",
            (now, now - _BURST * _SECONDS_APART, _SECONDS_APART, sent_to),
        )


def _note_failure(store: Store, id_: int, cause: str) -> int | None:
    """Returns how often it has failed in a row."""
    with store.database.writing() as db:
        query = (
            "UPDATE destinations SET error = ?, failures = failures + 1, "
            "not_before = ? + min(1 << min(failures, 20), ?) WHERE id = ? RETURNING failures"
        )
        return next(iter(column(db, query, cause, time.time(), _LONGEST_WAIT, id_)), None)


def queue_briefs(store: Store) -> None:
    """After a pause of days, one brief covers them all."""
    now = datetime.now(UTC)
    due = "SELECT id, daily, zone, due FROM alerts WHERE due < ?"
    with store.database.reading() as db:
        if not value(db, due, now.timestamp()):
            return
    with store.database.writing() as db:
        for id_, at, zone, first in db.execute(due, (now.timestamp(),)).fetchall():
            daily = Daily.parse(at, zone)
            since, until = daily.before(to_time(first)), daily.before(now)
            db.execute(
                "INSERT INTO deliveries (destination, alert, since, until) "
                "SELECT DISTINCT destination, ?1, ?2, ?3 FROM routes WHERE alert IN (?1, 0)",
                (id_, since.timestamp(), until.timestamp()),
            )
            db.execute(
                "UPDATE alerts SET due = ? WHERE id = ?", (daily.after(now).timestamp(), id_)
            )
