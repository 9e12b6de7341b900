"""The public interface to a store's feeds, alerts and briefs."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samestory.monitor import alerts, destinations, feeds
from samestory.monitor.alerts import Alert, Destination, Rule
from samestory.monitor.brief import STORIES, Brief, make_brief
from samestory.monitor.delivery import deliver
from samestory.monitor.feeds import Feed
from samestory.monitor.files import keep_to_owner
from samestory.notebook import Results
from samestory.sources.web.options import DownloadOptions
from samestory.sources.web.subscriptions import Subscription, list_feeds, read_opml
from samestory.store.alerts.notices import Notice
from samestory.store.results import Page
from samestory.store.store import Store

if TYPE_CHECKING:
    from samestory.monitor.polling import Poll

Urls = str | Iterable[str]


class Monitor:
    """A store's feeds, alerts and briefs. All of it is kept in the store.

    Alerts fire in `Store.add`, which returns them as events and queues them. `deliver`, `poll` and
    `follow` send what is queued. An alert is named by its name, or by its id as a number.
    """

    def __init__(self, store: Store, options: DownloadOptions | None = None) -> None:
        self.store = store
        self.options = options or DownloadOptions()
        self._database = store.database

    def add_feeds(self, address: str) -> list[Feed]:
        """Follow a feed or news sitemap, or those that a site announces. Returns the new ones."""
        found, error = feeds.find(address, self.options)
        return feeds.add(self._database, found, self.options.allow_private, error)

    def import_feeds(self, path: str | Path) -> list[Feed]:
        """Follow the feeds in an OPML file or a list of URLs, or a feed file itself."""
        outlines = read_opml(Path(path).read_bytes()) if Path(path).is_file() else []
        titles = {feed.url: feed.title for feed in outlines}
        found = [
            Subscription(str(p.absolute()) if isinstance(p, Path) else p, titles.get(str(p), ""))
            for p in list_feeds([str(path)])
        ]
        return feeds.add(self._database, found, self.options.allow_private)

    def feeds(self) -> list[Feed]:
        with self._database.reading() as db:
            return Results(feeds.listing(db))

    def remove_feed(self, feed: int | str) -> Feed:
        """By its id or URL. Its articles stay."""
        with self._database.writing() as db:
            return feeds.remove(db, feed)

    def opml(self, *, with_secrets: bool = False) -> bytes:
        """The feeds as OPML. Passwords and tokens are left out unless they are asked for."""
        with self._database.reading() as db:
            return feeds.opml(db, with_secrets)

    def poll(self, *, fetch: bool = True, keep: timedelta | None = None) -> "Poll":
        """Poll the feeds once, and send what is queued."""
        from samestory.monitor.polling import Polling, watching

        with watching(self.store, Polling(None, self.options, fetch, keep)) as poll:
            result = poll()
        self.deliver()
        return result

    def follow(
        self,
        every: timedelta = timedelta(minutes=5),
        *,
        fetch: bool = True,
        keep: timedelta | None = None,
    ) -> Iterator["Poll"]:
        """Poll and send for as long as the caller iterates."""
        from samestory.monitor.polling import Polling
        from samestory.monitor.service import follow

        return follow(self.store, Polling(None, self.options, fetch, keep, every))

    def add_alert(
        self,
        name: str,
        query: str = "",
        *,
        storyline: int | None = None,
        min_outlets: int = 1,
        reader: str | None = None,
        notify: Urls = (),
    ) -> Alert:
        """Be told once of each story that comes to match a query, or to be in a storyline."""
        return self._add(name, Rule(query, storyline, min_outlets, reader), notify)

    def schedule_brief(
        self,
        at: str,
        zone: str | None = None,
        *,
        name: str = "Brief",
        query: str = "",
        reader: str | None = None,
        notify: Urls = (),
    ) -> Alert:
        """Send a brief each day at a time such as `07:30`. It is listed and removed as an alert."""
        return self._add(name, Rule(query, reader=reader, daily=at, zone=zone), notify)

    def alerts(self) -> list[Alert]:
        with self._database.reading() as db:
            return Results(alerts.listing(db))

    def remove_alert(self, alert: str | int) -> None:
        """With its notices, and the destinations that only it has."""
        with self._database.writing() as db:
            db.execute("DELETE FROM alerts WHERE id = ?", (alerts.id_of(db, alert),))

    def add_destination(self, url: str, alert: str | int | None = None) -> None:
        """Send one alert to an Apprise URL or a webhook, or by default all alerts and briefs."""
        [label] = self._labelled(url).values()
        with self._database.writing() as db:
            alerts.route(db, url, label, None if alert is None else alerts.id_of(db, alert))

    def destinations(self) -> list[Destination]:
        with self._database.reading() as db:
            return Results(alerts.destinations(db))

    def remove_destination(self, destination: int | str) -> None:
        with self._database.writing() as db:
            alerts.remove_destination(db, destination)

    def deliver(self) -> int:
        """Send what is queued, and any brief that is due. Returns how many messages went out."""
        return deliver(self.store)

    def notices(
        self,
        alert: str | int | None = None,
        *,
        unread: bool = False,
        limit: int = 20,
        offset: int = 0,
        reader: str | None = None,
    ) -> Page[Notice]:
        """What one alert, or all, have found, the latest first. `reader` yields to an alert's."""
        return self.store.engine.read(alerts.notices, alert, unread, limit, offset, reader)

    def count_unread(self, most: int) -> int:
        """Stops counting at `most`, so that every page can ask."""
        with self._database.reading() as db:
            return alerts.count_unread(db, most)

    def mark_read(self, alert: str | int | None = None, *, up_to: int | None = None) -> int:
        """`up_to` is the id of the latest notice that was seen. Returns how many were unread."""
        with self._database.writing() as db:
            return alerts.mark_read(db, alert, up_to)

    def brief(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        query: str = "",
        reader: str | None = None,
        zone: str | None = None,
        top: int = STORIES,
        **filters: Any,
    ) -> Brief:
        """The period's top stories, by default of the last 24 hours in which there were any.

        Filters are those of `Store.stories`.
        """
        return make_brief(self.store, since, until, query, reader, zone, top, **filters)

    def _add(self, name: str, rule: Rule, notify: Urls) -> Alert:
        return self.store.engine.write(alerts.add, name, rule, self._labelled(notify))

    def _labelled(self, urls: Urls) -> dict[str, str]:
        labels = {u: destinations.label_of(u) for u in ([urls] if isinstance(urls, str) else urls)}
        if labels:
            keep_to_owner(self.store.path)
        return labels
