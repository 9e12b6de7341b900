"""What alerts have found. A notice is put into words from the articles as they are now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from samestory.store import records
from samestory.store.alerts.bulletins import Bulletin, bulletins
from samestory.store.alerts.matching import AlertMatches
from samestory.store.database.sql import IN_LIST, listed, to_time
from samestory.store.results import ArticleId, Event
from samestory.store.session import Session

SHOWN = "FROM notices n JOIN articles a ON a.key = n.key AND +a.story"


@dataclass(frozen=True, slots=True)
class Notice:
    """One story that met one alert."""

    id: int
    alert: str
    made: datetime
    unread: bool
    article: ArticleId
    """The one that matched."""
    matched: list[str]
    """The query's words that it has, or its own words for them."""
    bulletin: Bulletin

    def event(self) -> Event:
        story = self.bulletin
        return Event(
            "alert",
            story.story,
            story.size,
            story.headline,
            [self.article],
            story.lang,
            alert=self.alert,
            note=story.note,
            outlets=story.outlets,
            links=list(dict.fromkeys(filter(None, [story.url, *(k.url for k in story.links)]))),
            matched=self.matched,
        )

    def overview(self) -> dict[str, Any]:
        story = {"story": self.bulletin.story, "headline": self.bulletin.headline}
        return {"alert": self.alert, "made": self.made} | story


def notices_by_id(
    session: Session,
    ids: Sequence[int],
    matches: AlertMatches | None = None,
    usual_reader: str | None = None,
) -> list[Notice]:
    """`usual_reader` holds for the alerts that have none of their own."""
    rows = session.db.execute(
        "SELECT l.reader, n.key, l.id, n.id, l.name, n.made, n.unread, a.id, a.id_is_number "
        f"{SHOWN} JOIN alerts l ON l.id = n.alert WHERE n.id {IN_LIST} ORDER BY n.key",
        (listed(ids),),
    ).fetchall()
    if not rows:
        return []
    matches = matches or AlertMatches(session, {r[1] for r in rows}, {r[2] for r in rows})
    by_reader: dict[str | None, list[Any]] = defaultdict(list)
    matched = matches.words([(alert, key) for _, key, alert, *_ in rows])
    for (reader, key, _, *row), words in zip(rows, matched, strict=True):
        by_reader[reader or usual_reader].append((key, words, *row))
    found = {}
    for reader, own in by_reader.items():
        for row, story in zip(own, bulletins(session, [r[0] for r in own], reader), strict=True):
            key, words, id_, name, made, unread, *article = row
            when = to_time(round(made))
            found[id_] = Notice(
                id_, name, when, bool(unread), records.as_id(*article), words, story
            )
    return [found[id_] for id_ in ids if id_ in found]
