"""Polls feeds and adds their new items to a store."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from anyio import to_thread
from anyio.from_thread import BlockingPortal

from samestory.article import Article
from samestory.errors import InputError
from samestory.monitor import feeds as stored_feeds
from samestory.monitor.files import lock
from samestory.monitor.health import Health, address_of
from samestory.outputs.cells import without_surrogates
from samestory.plurals import counted
from samestory.sources.files import input_file
from samestory.sources.identity import complete, stable_id
from samestory.sources.web.downloader import Downloader, Feed, open_downloader
from samestory.sources.web.failures import DownloadError, UnchangedError
from samestory.sources.web.feeds import read_feed
from samestory.sources.web.options import DownloadCounts, DownloadOptions
from samestory.sources.web.run import Run
from samestory.sources.web.secrets import safe_url
from samestory.store.ingest.batches import versions_of
from samestory.store.ingest.imports import Source
from samestory.store.ingest.matching import Matcher
from samestory.store.ingest.versions import url_hash
from samestory.store.results import Added
from samestory.store.store import Store

_TRIES_FOR_A_PAGE = 3


@dataclass
class Poll:
    """What one round over the feeds brought."""

    added: Added = field(default_factory=Added)
    polled: int = 0
    """How many feeds were asked. The others were not due, or are resting after failures."""
    failed_feeds: list[tuple[str, str]] = field(default_factory=list)
    """Each with its reason."""
    downloads: DownloadCounts = field(default_factory=DownloadCounts)
    removed: int = 0

    def warnings(self) -> Iterator[str]:
        yield from (f"Could not read the feed {feed}: {why}." for feed, why in self.failed_feeds)
        yield from (f"Could not download {url}: {why}." for url, why in self.downloads.failures)


@dataclass
class _Memory:
    """What the store remembers of a feed. It is never longer than the feed."""

    validators: dict[str, str]
    seen: dict[str, int]
    """By the names of each item, how many more times to try for its page."""


@dataclass(frozen=True)
class Polling:
    """What to poll, and how."""

    feeds: Sequence[str | Path] | None = None
    """By default, those that the store keeps."""
    options: DownloadOptions = field(default_factory=DownloadOptions)
    fetch: bool = True
    keep: timedelta | None = None
    every: timedelta = timedelta(minutes=5)


@contextmanager
def watching(store: Store, polling: Polling) -> Iterator["Poller"]:
    """The pauses that sites ask for carry over from one poll to the next."""
    # The store is the record of what was downloaded, and a cached page would hide an update.
    with open_downloader(replace(polling.options, cache=False)) as (downloader, portal):
        yield Poller(store, polling, downloader, portal)


@dataclass(frozen=True)
class Poller:
    store: Store
    polling: Polling
    downloader: Downloader
    portal: BlockingPortal

    def __call__(self, unless_since: float | None = None) -> Poll:
        """Poll each feed once, unless any process has done so since a time; by default now."""
        cutoff = time.time() if unless_since is None else unless_since
        if not self._due(cutoff):
            return Poll()
        with lock(self.store.path, "poll"):
            oldest = datetime.now(UTC) - self.polling.keep if self.polling.keep else None
            turn = _Turn(self.store, self.downloader, self.polling.fetch, oldest)
            due = self._due(cutoff).items()
            for started in [self.portal.start_task_soon(turn.read, *feed) for feed in due]:
                started.result()
            return turn.save()

    def _due(self, cutoff: float) -> dict[str | Path, bool]:
        named, now = self.polling.feeds, time.time()
        with self.store.database.reading() as db:
            if named is None:
                feeds = stored_feeds.followed(db)
            else:
                feeds = dict.fromkeys(named, self.polling.options.allow_private)
            health = {place: Health.read(db, address_of(place)) for place in feeds}
        return {
            place: feeds[place]
            for place, own in health.items()
            # A time in the future was written before the clock was set back.
            if (own.polled <= cutoff and own.rests_until <= now) or own.polled > time.time()
        }


class _Turn:
    def __init__(
        self, store: Store, downloader: Downloader, fetch: bool, oldest: datetime | None
    ) -> None:
        self._store = store
        self._downloader = downloader
        self._oldest = oldest
        self._poll = Poll()
        self._run = Run(downloader, self._poll.downloads, fetch)
        self._claimed: set[str] = set()
        self._listed: list[Article] = []
        self._feeds: list[str] = []
        self._articles: list[Article] = []
        self._memories: dict[bytes, _Memory] = {}
        self._answers: dict[bytes, Feed | str] = {}
        """Each feed with only its new items, or why it could not be read."""

    async def read(self, place: str | Path, allow_private: bool) -> None:
        address = address_of(place)
        before = self._recall(address)
        try:
            if isinstance(place, Path):
                feed = Feed(await to_thread.run_sync(_read_file, place), allow_private)
            else:
                feed = await self._downloader.poll(place, allow_private, before.validators)
            seen, wanted = self._sort(feed, before)
            to_fetch = self._to_fetch(wanted, feed)
            fetched = await self._run.fetch_items(replace(feed, items=list(to_fetch.values())))
        except UnchangedError:
            self._answers[address] = Feed([], False)
            return
        except (DownloadError, InputError) as error:
            self._answers[address] = reason = str(error).rstrip(".")
            self._poll.failed_feeds.append((safe_url(str(place)), reason))
            return
        new = [item for item in feed.items if before.seen.keys().isdisjoint(_names(item))]
        self._answers[address] = replace(feed, items=new)
        failed = {url for url, _ in self._poll.downloads.failures}
        pages = dict(zip(to_fetch, fetched, strict=True))
        for number, item in enumerate(wanted):
            article = pages.get(number) or feed.shown(item)
            for name in _names(item):
                seen[name] = seen[name] - 1 if article.url in failed else 0
            self._articles.append(complete(article))
        self._feeds += [safe_url(str(place))] if wanted else []
        # A page is tried again only if the feed is read again.
        pending = any(seen.values())
        if (after := _Memory({} if pending else feed.validators, seen)) != before:
            self._memories[address] = after

    def save(self) -> Poll:
        """The feeds are marked as read only once their articles are safe."""
        poll = self._poll
        name = self._feeds[0] if len(self._feeds) == 1 else counted(len(self._feeds), "feed")
        for batch in self._store.add_batches(self._articles, Source(name, "poll"), self._listed):
            poll.added.extend(batch)
        poll.polled, now = len(self._answers), time.time()
        with self._store.database.writing() as db:
            rows = (
                (address, json.dumps(memory.validators), json.dumps(memory.seen))
                for address, memory in self._memories.items()
            )
            db.executemany("INSERT OR REPLACE INTO feeds VALUES (?, ?, ?)", rows)
            for address, answer in self._answers.items():
                health = Health.read(db, address)
                if isinstance(answer, str):
                    health.note_failure(now, without_surrogates(answer))
                else:
                    health.note_success(now, answer.items)
                    stored_feeds.name_untitled(db, address, answer.title)
                health.save(db, address)
        if self._oldest:
            poll.removed = self._store.remove(before=self._oldest)
        return poll

    def _recall(self, address: bytes) -> _Memory:
        with self._store.database.reading() as db:
            query = "SELECT validators, seen FROM feeds WHERE address = ?"
            validators, seen = map(
                json.loads, db.execute(query, [address]).fetchone() or ["{}"] * 2
            )
        return _Memory(validators, seen)

    def _sort(self, feed: Feed, before: _Memory) -> tuple[dict[str, int], list[Article]]:
        """What to remember of the items, and those that are new, changed or to be tried again."""
        seen: dict[str, int] = {}
        wanted = []
        for item in feed.items:
            names = _names(item)
            tries = min(before.seen.get(name, _TRIES_FOR_A_PAGE) for name in names)
            too_old = self._oldest and item.published and item.published < self._oldest
            if too_old or self._claimed.intersection(names):
                tries = 0
            elif tries:
                self._claimed.update(names)
                wanted.append(item)
            else:
                self._listed.append(complete(feed.shown(item)))
            seen |= dict.fromkeys(names, tries)
        return seen, wanted

    def _to_fetch(self, wanted: list[Article], feed: Feed) -> dict[int, Article]:
        """Those whose pages tell something: a link that items share shows none of them, and the
        store may have the text from elsewhere."""
        if not wanted:
            return {}
        links = Counter(link for link, _ in {(url_hash(i.url), _names(i)[0]) for i in feed.items})
        rows = list(versions_of(complete(feed.shown(item)) for item in wanted))
        with self._store.database.reading() as db:
            known = [t and t.load(db).article.text for t in Matcher(db, rows).repeats()]
        return {
            number: item
            for number, (item, text) in enumerate(zip(wanted, known, strict=True))
            if links[url_hash(item.url)] == 1 and not text
        }


def _names(item: Article) -> list[str]:
    """An item is known by its words together with its date, or with its link. Either may change."""
    words = stable_id(Article("", item.title, item.description, item.text))
    has_body = bool(item.description or item.text)
    names = []
    if item.published or has_body:
        names.append(f"{words} {stable_id(Article(published=item.published, source=item.source))}")
    if has_body or not item.published:
        names.append(f"{words} {stable_id(item)}")
    return names


def _read_file(path: Path) -> list[Article]:
    with input_file(path, None) as file:
        return list(read_feed(file.read_bytes(), None, file.name))
