"""Saving, listing and removing alerts and their destinations."""

from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, replace
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import Any

from samestory.errors import InputError, NotFoundError
from samestory.monitor.messages import Item, one_line
from samestory.monitor.schedule import Daily
from samestory.plurals import counted
from samestory.store.alerts import firing
from samestory.store.alerts.notices import SHOWN, Notice, notices_by_id
from samestory.store.browse.listing import window
from samestory.store.database.sql import LARGEST_ID, column, storable, to_time, value
from samestory.store.results import Page
from samestory.store.search.query import parse
from samestory.store.session import Session
from samestory.store.storylines.membership import resolve, storyline_now
from samestory.stories.headlines import reader_language

LONGEST_NAME = 200
MOST_ALERTS = 10_000
_ALL_ALERTS = 0
_RULE = "query, storyline, min_outlets, reader, daily, zone"


@dataclass(frozen=True)
class Rule:
    """What an alert watches."""

    query: str = ""
    storyline: int | None = None
    min_outlets: int = 1
    reader: str | None = None
    daily: str | None = None
    """For a brief: its time of day, in `zone`."""
    zone: str | None = None

    def __str__(self) -> str:
        words = [f"A brief at {self.daily}, {self.zone}"] if self.daily else []
        words += [f"Storyline {self.storyline}"] if self.storyline else []
        words += [self.query] if self.query else []
        words += [f"at least {self.min_outlets:,} outlets"] if self.min_outlets > 1 else []
        return " · ".join([*words, *([f"headlines in {self.reader}"] if self.reader else [])])


@dataclass(frozen=True)
class Alert:
    id: int
    name: str
    rule: Rule
    unread: int
    destinations: list[str]
    """What may be shown of each."""

    def overview(self) -> dict[str, Any]:
        rest = {"unread": self.unread, "destinations": self.destinations}
        return {"id": self.id, "name": self.name} | asdict(self.rule) | rest


@dataclass(frozen=True)
class Destination:
    id: int
    label: str
    for_all: bool
    """It gets every alert and brief."""
    waiting: int
    last_sent: datetime | None
    error: str | None
    """Why the latest message could not be sent."""

    def overview(self) -> dict[str, Any]:
        return asdict(self)


def add(session: Session, name: str, rule: Rule, destinations: Mapping[str, str]) -> Alert:
    """The same alert may be added again, as with another destination."""
    db, rule = session.db, _checked(session, rule)
    if not (name := one_line(name, LARGEST_ID)) or len(name) > LONGEST_NAME:
        raise InputError(f"An alert needs a name of at most {LONGEST_NAME} characters.")
    if not (id_ := value(db, "SELECT id FROM alerts WHERE name = ?", name)):
        if value(db, "SELECT count(*) FROM alerts") >= MOST_ALERTS:
            raise InputError(f"A store has at most {MOST_ALERTS:,} alerts.")
        due = rule.daily and Daily.parse(rule.daily, rule.zone).after(datetime.now(UTC)).timestamp()
        query = f"INSERT INTO alerts (name, {_RULE}, due) VALUES (?{', ?' * 7}) RETURNING id"
        id_ = value(db, query, name, *astuple(rule), due)
        if not rule.daily:
            firing.pass_over_backlog(session, id_)
    elif listing(db, id_)[0].rule != rule:
        raise InputError(f"Another alert is named {name!r}. Remove it, or choose a new name.")
    for url, label in destinations.items():
        route(db, url, label, id_)
    return listing(db, id_)[0]


def _checked(session: Session, rule: Rule) -> Rule:
    query, daily = one_line(rule.query, LARGEST_ID), None
    if rule.daily is not None:
        daily = Daily.parse(rule.daily, rule.zone)
    elif bool(query) == (rule.storyline is not None):
        raise InputError("An alert needs either a query or a storyline.")
    if not storable(rule.min_outlets):
        raise InputError("The least number of outlets must be 1 or more.")
    if query and not any(map(str.isalnum, query)):
        raise InputError("The query has no word in it.")
    parse(query)
    return replace(
        rule,
        query=query,
        storyline=None if rule.storyline is None else resolve(session.db, rule.storyline),
        reader=reader_language(rule.reader) if rule.reader else None,
        daily=f"{daily.time:%H:%M}" if daily else None,
        zone=daily.zone.key if daily else None,
    )


def listing(db: Connection, only: int | None = None) -> list[Alert]:
    rule = _RULE.replace("storyline", storyline_now("l.storyline"))
    unread = f"SELECT count(*) {SHOWN} WHERE n.alert = l.id AND n.unread"
    labels = (
        "SELECT label FROM destinations WHERE id IN "
        f"(SELECT destination FROM routes WHERE alert IN (?, {_ALL_ALERTS})) ORDER BY id"
    )
    rows = db.execute(
        f"SELECT id, name, ({unread}), {rule} FROM alerts l WHERE id BETWEEN ? AND ? ORDER BY id",
        (only or 0, only or LARGEST_ID),
    )
    return [
        Alert(id_, name, Rule(*own), unread, column(db, labels, id_))
        for id_, name, unread, *own in rows.fetchall()
    ]


def id_of(db: Connection, alert: str | int) -> int:
    """A text is its name, and a number its id."""
    if isinstance(alert, str):
        found = value(db, "SELECT id FROM alerts WHERE name = ?", one_line(alert, LARGEST_ID))
    else:
        found = value(db, "SELECT id FROM alerts WHERE id = ?", storable(alert))
    if not found:
        raise NotFoundError(f"The store has no alert {alert!r}.")
    return int(found)


def route(db: Connection, url: str, label: str, alert: int | None) -> None:
    url = url.strip()
    db.execute("INSERT OR IGNORE INTO destinations (url, label) VALUES (?, ?)", (url, label))
    query = "INSERT OR IGNORE INTO routes SELECT ?, id FROM destinations WHERE url = ?"
    db.execute(query, (alert or _ALL_ALERTS, url))


def destinations(db: Connection) -> list[Destination]:
    rows = db.execute(
        "SELECT id, label, "
        f"EXISTS (SELECT 1 FROM routes WHERE alert = {_ALL_ALERTS} AND destination = d.id), "
        "(SELECT count(*) FROM deliveries WHERE destination = d.id), sent, error "
        "FROM destinations d ORDER BY id"
    )
    return [
        Destination(id_, label, bool(for_all), waiting, sent and to_time(round(sent)), error)
        for id_, label, for_all, waiting, sent, error in rows
    ]


def remove_destination(db: Connection, name: int | str) -> None:
    """By its id or its URL. What waits for it is dropped."""
    chosen = "SELECT id FROM destinations WHERE ? IN (cast(id AS TEXT), url)"
    if not db.execute(f"DELETE FROM routes WHERE destination IN ({chosen})", [str(name)]).rowcount:
        raise NotFoundError("The store has no such destination. `samestory alerts list` has them.")


def notices(
    session: Session,
    alert: str | int | None,
    unread: bool,
    limit: int,
    offset: int,
    reader: str | None,
) -> Page[Notice]:
    db = session.db
    chosen = f"{SHOWN} WHERE {_of_alert(db, alert)} AND n.unread >= {int(unread)}"
    query = f"SELECT n.id {chosen} ORDER BY n.id DESC LIMIT ? OFFSET ?"
    ids = column(db, query, *window(limit, offset))
    return Page(
        notices_by_id(session, ids, None, reader and reader_language(reader)),
        value(db, f"SELECT count(*) {chosen}"),
    )


def count_unread(db: Connection, most: int) -> int:
    return int(value(db, f"SELECT count(*) FROM (SELECT 1 {SHOWN} WHERE n.unread LIMIT ?)", most))


def mark_read(db: Connection, alert: str | int | None, up_to: int | None) -> int:
    query = f"UPDATE notices AS n SET unread = 0 WHERE {_of_alert(db, alert)} AND n.unread"
    last = LARGEST_ID if up_to is None else storable(up_to)
    return db.execute(f"{query} AND key NOT NULL AND id <= ?", (last,)).rowcount


def _of_alert(db: Connection, alert: str | int | None) -> str:
    return "1" if alert is None else f"n.alert = {id_of(db, alert)}"


def item_of(notice: Notice, *alerts: str) -> Item:
    """`alerts` are the names to show with it."""
    story = notice.bulletin
    facts = [f"Alert: {', '.join(alerts)}"] if alerts else []
    facts += [f"Matched: {', '.join(notice.matched)}"] if notice.matched else []
    return Item(story, [*facts, reach_of(len(story.outlets), story.size)])


def reach_of(outlets: int, articles: int) -> str:
    return counted(outlets, "outlet") if outlets else counted(articles, "article")
