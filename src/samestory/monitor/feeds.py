"""The feeds that a store keeps."""

import re
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from samestory.errors import InputError, NotFoundError
from samestory.monitor.files import keep_to_owner
from samestory.monitor.health import Health, address_of
from samestory.outputs.cells import without_surrogates
from samestory.sources.identity import is_url, site_of
from samestory.sources.web.failures import DownloadError, UnreachableError
from samestory.sources.web.options import DownloadOptions
from samestory.sources.web.secrets import has_secret, safe_url
from samestory.sources.web.subscriptions import Subscription, feed_url, write_opml
from samestory.store.database.connection import Database
from samestory.store.database.sql import IN_LIST, column, listed, to_time, value

MOST_FEEDS = 10_000
_LONGEST_TITLE, _LONGEST_READ = 200, 2000
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:://|\w\.[a-z]{2,}(?::\d+)?[/?]\S)\S*")


@dataclass(frozen=True)
class Feed:
    id: int
    url: str
    """Without any password or token."""
    title: str
    last_success: datetime | None
    last_failure: datetime | None
    last_error: str | None
    failures: int
    """In a row, up to now."""
    rests_until: datetime | None
    """Set while polling backs off from it."""
    items_a_day: float | None

    def overview(self) -> dict[str, Any]:
        return asdict(self)


def find(address: str, options: DownloadOptions) -> tuple[list[Subscription], str | None]:
    """The feeds at an address. One that is down is taken as it is, and comes with the cause."""
    from samestory.sources.web.discovery import find_feeds

    url = feed_url(address)
    if not is_url(url) or len(url.split()) > 1:
        raise InputError(f"{safe_url(address)[:200]!r} is not the address of a feed or a site.")
    try:
        return find_feeds(url, options), None
    except UnreachableError as error:
        return [Subscription(url)], str(error)
    except DownloadError as error:
        raise InputError(f"No feed was found at {safe_url(url)}: {error}.") from error


def add(
    database: Database, feeds: Iterable[Subscription], allow_private: bool, error: str | None = None
) -> list[Feed]:
    """Returns those that are new. Adding a known one again ends its rest after failures."""
    given = [replace(feed, url=without_surrogates(feed.url)) for feed in feeds]
    if any(has_secret(feed.url) for feed in given):
        keep_to_owner(database.path)
    with database.writing() as db:
        new = []
        for feed in given:
            address = address_of(feed.url)
            known = "UPDATE subscriptions SET allow_private = allow_private OR ? WHERE address = ?"
            if db.execute(known, (allow_private, address)).rowcount:
                db.execute(
                    "UPDATE feed_health SET failing_since = NULL WHERE address = ?", [address]
                )
                continue
            query = "INSERT INTO subscriptions VALUES (NULL, ?, ?, ?, ?) RETURNING id"
            new += column(db, query, address, feed.url, _title(feed.title), allow_private)
            if error:
                Health(failed=time.time(), error=error, failures=1).save(db, address)
        if value(db, "SELECT count(*) FROM subscriptions") > MOST_FEEDS:
            raise InputError(f"A store follows at most {MOST_FEEDS:,} feeds.")
        return listing(db, new)


def listing(db: Connection, ids: list[int] | None = None) -> list[Feed]:
    rows = db.execute(
        f"SELECT id, address, url, title FROM subscriptions WHERE ? OR id {IN_LIST} ORDER BY id",
        (ids is None, listed(ids or ())),
    )
    found, now = [], time.time()
    for id_, address, url, title in rows.fetchall():
        health = Health.read(db, address)
        rate = health.rate(now)
        found.append(
            Feed(
                id_,
                safe_url(url) if is_url(url) else url,
                title or site_of(url) or Path(url).name,
                _time(health.succeeded),
                _time(health.failed),
                health.error,
                health.failures,
                _time(health.rests_until) if health.rests_until > now else None,
                None if rate is None else round(rate, 1),
            )
        )
    return found


def remove(db: Connection, name: int | str) -> Feed:
    """By its id, its URL, or its URL as it is shown. Its articles stay."""
    rows = db.execute("SELECT id, address, url FROM subscriptions").fetchall()
    spellings = {str(name), feed_url(str(name)), str(Path(str(name)).absolute())}
    found = [row for row in rows if spellings & {str(row[0]), row[2]}]
    found = found or [row for row in rows if safe_url(row[2]) in spellings]
    if not found:
        raise NotFoundError(f"The store follows no feed {safe_url(str(name))}.")
    if len(found) > 1:
        raise InputError(f"{len(found)} feeds are shown as {safe_url(str(name))}. Give its id.")
    [(id_, address, _)] = found
    [feed] = listing(db, [id_])
    for table in ("subscriptions", "feed_health", "feeds"):
        db.execute(f"DELETE FROM {table} WHERE address = ?", (address,))
    return feed


def followed(db: Connection) -> dict[str | Path, bool]:
    """Each feed, and whether it may lie at a private address."""
    rows = db.execute("SELECT url, allow_private FROM subscriptions ORDER BY id")
    return {url if is_url(url) else Path(url): bool(private) for url, private in rows}


def name_untitled(db: Connection, address: bytes, title: str) -> None:
    query = "UPDATE subscriptions SET title = ? WHERE address = ? AND title = ''"
    db.execute(query, (_title(title), address))


def opml(db: Connection, with_secrets: bool) -> bytes:
    rows = db.execute("SELECT url, title FROM subscriptions ORDER BY id")
    return write_opml(
        Subscription(url if with_secrets else safe_url(url), title)
        for url, title in rows
        if is_url(url)
    )


def _title(text: str) -> str:
    """Feed readers give an untitled feed its URL as a title."""
    shown = _ADDRESS.sub(lambda found: safe_url(found[0]), " ".join(text.split())[:_LONGEST_READ])
    return str(without_surrogates(shown[:_LONGEST_TITLE]))


def _time(seconds: float | None) -> datetime | None:
    return to_time(round(seconds)) if seconds else None
