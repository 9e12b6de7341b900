"""A period's top stories, by how many outlets reported them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from samestory.errors import InputError
from samestory.monitor.alerts import reach_of
from samestory.monitor.messages import Item, Message, one_line
from samestory.monitor.schedule import zone_named
from samestory.monitor.summary import summary_of
from samestory.plurals import counted
from samestory.store import records
from samestory.store.alerts.bulletins import Bulletin, bulletins
from samestory.store.browse.catalog import catalog
from samestory.store.database.sql import IN_LIST, column, listed, to_seconds, to_time, value
from samestory.store.results import StorySummary
from samestory.store.session import Session
from samestory.store.store import Store
from samestory.store.storylines.membership import storyline_of
from samestory.stories.headlines import reader_language
from samestory.stories.precedence import earliest

Status = Literal["new", "continues", "running"]

STORIES = 20
MOST_STORIES = 200
_DAY = timedelta(days=1)
_CANDIDATES_FOR_A_PLACE = 4
_MOST_OF_A_STORYLINE = 3
_COMPARED = 4
_SAME_EVENT = 0.5
_SHORT_STORYLINE, _EARLIER_COMPARED = 3, 30
_FIRSTS_NAMED = 2
_LINKS = 3
_EARLIER_HEADLINE = 50
_READ_FOR_A_SUMMARY = 20
_EARLIER = """
    SELECT s.id FROM storyline_members m JOIN stories s ON s.id = m.story
    WHERE m.storyline = ?1 AND s.id != ?3
    AND s.first < max(?2, (SELECT first - 86400 FROM stories WHERE id = ?3))
    ORDER BY s.size > 2 DESC, s.first DESC LIMIT ?4
"""
# The reports that came out before the first was surely out.
_OPENING = """
    SELECT key FROM articles WHERE story = ?1 AND +dated
    AND +time <= (SELECT min(time + slack) FROM articles WHERE story = ?1 AND +dated)
"""


@dataclass(frozen=True)
class Entry:
    bulletin: Bulletin
    outlets: int
    """Within the period, as are the `articles`."""
    articles: int
    status: Status
    """It is `new`, `continues` a storyline, or has been `running` since before the period."""
    storyline: int | None
    earlier: str | None
    """The headline of the story that it follows on."""
    first: list[str]
    """The outlet that had it first, or those that may have."""
    first_time: datetime | None
    summary: str | None
    """A sentence or two, as one of its articles has them."""

    def item(self, zone: tzinfo) -> Item:
        began = self.bulletin.first.astimezone(zone)
        status = {
            "new": "New",
            "continues": f"Follows “{one_line(self.earlier or '', _EARLIER_HEADLINE)}”",
            "running": f"Since {began.day} {began:%b}",
        }
        facts = [status[self.status], reach_of(self.outlets, self.articles)]
        if self.first and len(self.bulletin.outlets) > 1:
            names = " or ".join(self.first[:_FIRSTS_NAMED])
            if self.first[_FIRSTS_NAMED:]:
                names = f"one of {len(self.first):,}"
            time = self.first_time and self.first_time.astimezone(zone)
            facts.append(f"First: {names}" + (f", {time.day} {time:%b %H:%M}" if time else ""))
        return Item(self.bulletin, facts, self.summary, most_links=_LINKS)


@dataclass(frozen=True, repr=False)
class Brief:
    since: datetime
    until: datetime
    query: str
    entries: list[Entry]
    """Those of the most outlets first."""

    def message(self, name: str | None = None) -> Message:
        zone = self.until.tzinfo or UTC
        items = [entry.item(zone) for entry in self.entries]
        ends = (f"{_day(end)} {end.year}, {end:%H:%M}" for end in (self.since, self.until))
        top = f"The top {len(items)} stories by outlets" if items[1:] else "One story"
        about = f" for “{self.query}”" if self.query else ""
        note = f"{top if items else 'No story'}{about}, {' to '.join(ends)} ({zone})."
        return Message(f"{name or 'Brief'}, {_day(self.until)}", note, items, most=MOST_STORIES)

    def markdown(self) -> str:
        return self.message().markdown()

    def html(self) -> str:
        """A page that also holds up as the body of a mail."""
        return self.message().html()

    _repr_markdown_ = markdown

    def __repr__(self) -> str:
        return f"Brief({counted(len(self.entries), 'story', 'stories')} to {self.until})"


def make_brief(
    store: Store,
    since: datetime | None = None,
    until: datetime | None = None,
    query: str = "",
    reader: str | None = None,
    zone: str | None = None,
    top: int = STORIES,
    **filters: Any,
) -> Brief:
    if not 0 < top <= MOST_STORIES:
        raise InputError(f"A brief has from 1 to {MOST_STORIES} stories.")
    local, reader = zone_named(zone or "UTC"), reader_language(reader) if reader else None
    since, until = period_of(store, since, until)
    asked: dict[str, Any] = {"since": since, "until": until, "order": "outlets", **filters}
    asked["limit"] = _CANDIDATES_FOR_A_PLACE * top
    if query := query.strip():
        found = [hit.story for hit in store.search(query, loose=False, **asked)]
    else:
        found = store.stories(**asked).items
    entries = store.engine.read(_entries, found, since, reader, top) if found else []
    return Brief(since.astimezone(local), until.astimezone(local), query, entries)


def period_of(
    store: Store, since: datetime | None, until: datetime | None
) -> tuple[datetime, datetime]:
    """By default the last 24 hours, or those up to the newest article if it is older than that."""
    now = datetime.now(UTC)
    if not until:
        newest = store.totals().last
        is_stale = newest and newest < now - _DAY
        is_asked = newest and (not since or to_seconds(since) <= newest.timestamp())
        until = newest if newest and is_stale and is_asked else now
    try:
        until = to_time(to_seconds(until))
        since = to_time(to_seconds(since)) if since else until - _DAY
        _ = since - _DAY, until + _DAY  # room for any time zone
    except OverflowError:
        raise InputError("The period of a brief must lie between the years 2 and 9998.") from None
    if since > until:
        raise InputError(f"The period ends before it begins, at {since:%Y-%m-%d %H:%M} UTC.")
    return since, until


def _entries(
    session: Session, found: list[StorySummary], since: datetime, reader: str | None, top: int
) -> list[Entry]:
    # The store may have changed since they were listed.
    query = "SELECT story FROM articles WHERE key = ?"
    found = [story for story in found if value(session.db, query, story.lead.key) == story.id]
    chosen = _one_for_each_event(session, found, top) if found else []
    # A story that runs for days must not come with the same headline each morning.
    in_period = {key for story in chosen for key in story.keys}
    shown = bulletins(session, [story.lead.key for story in chosen], reader, in_period)
    return [
        _entry(session, story, bulletin, to_seconds(since), reader)
        for story, bulletin in zip(chosen, shown, strict=True)
    ]


def _one_for_each_event(
    session: Session, found: list[StorySummary], top: int
) -> list[StorySummary]:
    """The top stories, without lesser ones that a reader would take for the same.

    Grouping errs towards keeping stories apart, and a brief must err the other way.
    """
    likeness = _likeness(session, [story.id for story in found], len(found))
    distinct: list[int] = []
    for place in range(len(found)):
        if likeness[distinct, place].max(initial=0) < _SAME_EVENT:
            distinct.append(place)
    # One affair may fill the brief only if there is nothing else.
    places, crowded = Counter[int](), set()
    for place in distinct:
        storyline = value(session.db, f"SELECT {storyline_of('?')}", found[place].id)
        places[storyline] += 1
        if places[storyline] > _MOST_OF_A_STORYLINE:
            crowded.add(place)
    return [found[place] for place in sorted(sorted(distinct, key=crowded.__contains__)[:top])]


def _likeness(session: Session, stories: Sequence[int], rows: int) -> NDArray[np.float64]:
    """For each of the first `rows` stories and each later one, the mean chance that their most
    central articles are one story."""
    query = "SELECT key FROM articles WHERE story = ? ORDER BY copy_of > 0, standing DESC LIMIT ?"
    samples = [column(session.db, query, story, _COMPARED) for story in stories]
    owner = np.repeat(np.arange(len(stories)), list(map(len, samples)))
    encoded = session.decode(np.array([key for own in samples for key in own], np.int64)).fast
    left, right = np.nonzero(owner[owner < rows, None] < owner)
    totals, counts = np.zeros((2, rows, len(stories)))
    np.add.at(totals, (owner[left], owner[right]), encoded.score(left, right).probability)
    np.add.at(counts, (owner[left], owner[right]), 1)
    return np.asarray(totals / np.maximum(counts, 1))


def _entry(
    session: Session, story: StorySummary, bulletin: Bulletin, since: float, reader: str | None
) -> Entry:
    db, id_ = session.db, bulletin.story
    storyline = value(db, f"SELECT {storyline_of('?')}", id_)
    is_running = value(db, "SELECT min(time + slack) FROM articles WHERE story = ?", id_) < since
    before = None if is_running else _followed_on(session, id_, storyline, since)
    firsts, certainty = earliest(list(records.articles(db, column(db, _OPENING, id_)).values()))
    outlets = catalog(db).outlets
    names = (outlets.label(article.source, "source") or "an unnamed outlet" for article in firsts)
    query = f"SELECT key FROM articles WHERE key {IN_LIST} AND lang IS ? ORDER BY standing DESC"
    keys = column(db, query, listed(story.keys), bulletin.lang)[:_READ_FOR_A_SUMMARY]
    articles = list(records.articles(db, [story.lead.key, *keys], whole=True).values())
    is_readable = not reader or bulletin.lang in (reader, "en", None)
    return Entry(
        bulletin,
        len(story.sources),
        story.size,
        "running" if is_running else "continues" if before else "new",
        storyline,
        bulletins(session, [before], reader)[0].headline if before else None,
        list(dict.fromkeys(names)),
        firsts[0].published if firsts and certainty != "unknown" and firsts[0].has_time else None,
        summary_of(bulletin.headline, articles, bulletin.lang) if is_readable else None,
    )


def _followed_on(session: Session, story: int, storyline: int, since: float) -> int | None:
    """The lead of the storyline's nearest earlier story. A long storyline has far ends, and to
    name one of those would puzzle the reader."""
    if not (earlier := column(session.db, _EARLIER, storyline, since, story, _EARLIER_COMPARED)):
        return None
    likeness = _likeness(session, [story, *earlier], 1)[0, 1:]
    if len(earlier) > _SHORT_STORYLINE and likeness.max() < _SAME_EVENT:
        return None
    return int(
        value(session.db, "SELECT lead FROM stories WHERE id = ?", earlier[likeness.argmax()])
    )


def _day(moment: datetime) -> str:
    return f"{moment:%a} {moment.day} {moment:%b}"
