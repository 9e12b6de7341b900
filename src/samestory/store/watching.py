"""Polls feeds and adds their new items to a store."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from pathlib import Path

from anyio import to_thread
from anyio.from_thread import start_blocking_portal

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.files import input_file
from samestory.sources.identity import complete, stable_id
from samestory.sources.web.addresses import without_password
from samestory.sources.web.downloader import Downloader, Feed
from samestory.sources.web.failures import DownloadError, UnchangedError
from samestory.sources.web.feeds import read_feed
from samestory.sources.web.options import DownloadCounts, DownloadOptions
from samestory.sources.web.run import Run
from samestory.store.database import IN_LIST, column, listed
from samestory.store.results import Added
from samestory.store.store import Store

_TRIES_FOR_A_PAGE = 3


@dataclass
class Poll:
    """What one round over the feeds brought."""

    added: Added = field(default_factory=Added)
    failed_feeds: list[tuple[str, str]] = field(default_factory=list)
    """Each with its reason."""
    downloads: DownloadCounts = field(default_factory=DownloadCounts)
    removed: int = 0


@dataclass
class _Memory:
    """What the store remembers of a feed. It is never longer than the feed."""

    validators: dict[str, str]
    seen: dict[str, tuple[str, int]]
    """By each item's id, a hash of its words and how many more times to try for its page."""


@contextmanager
def watching(
    store: Store,
    feeds: Sequence[str | Path],
    options: DownloadOptions,
    *,
    fetch: bool = True,
    keep: timedelta | None = None,
) -> Iterator[Callable[[], Poll]]:
    """Gives a function that polls all the feeds once. The pauses that sites ask for carry over."""
    # The store is the record of what was downloaded, and a cached page would hide an update.
    with (
        closing(Downloader(replace(options, cache=False))) as downloader,
        start_blocking_portal() as portal,
    ):

        def poll() -> Poll:
            oldest = datetime.now(UTC) - keep if keep else None
            turn = _Turn(store, downloader, options.allow_private, fetch, oldest)
            for started in [portal.start_task_soon(turn.read, feed) for feed in feeds]:
                started.result()
            return turn.save()

        yield poll


class _Turn:
    def __init__(
        self,
        store: Store,
        downloader: Downloader,
        allow_private: bool,
        fetch: bool,
        oldest: datetime | None,
    ) -> None:
        self._store = store
        self._downloader = downloader
        self._allow_private = allow_private
        self._oldest = oldest
        self._poll = Poll()
        self._run = Run(downloader, self._poll.downloads, fetch)
        self._claimed: set[str] = set()
        self._articles: list[Article] = []
        self._memories: dict[bytes, _Memory] = {}

    async def read(self, place: str | Path) -> None:
        address = blake2b(str(place).encode(errors="replace"), digest_size=16).digest()
        before = self._recall(address)
        try:
            if isinstance(place, Path):
                feed = Feed(await to_thread.run_sync(_read_file, place), self._allow_private)
            else:
                feed = await self._downloader.poll(place, self._allow_private, before.validators)
            seen, wanted = self._sort(feed.items, before)
            articles = await self._run.fetch_items(replace(feed, items=list(wanted.values())))
        except UnchangedError:
            return
        except (DownloadError, InputError) as error:
            self._poll.failed_feeds.append((without_password(str(place)), str(error).rstrip(".")))
            return
        failed = {url for url, _ in self._poll.downloads.failures}
        for id_, article in zip(wanted, articles, strict=True):
            words, tries = seen[id_]
            seen[id_] = words, tries - 1 if article.url in failed else 0
            self._articles.append(complete(replace(article, id=id_)))
        # A page is tried again only if the feed is read again.
        pending = any(tries for _, tries in seen.values())
        if (after := _Memory({} if pending else feed.validators, seen)) != before:
            self._memories[address] = after

    def save(self) -> Poll:
        """The feeds are marked as read only once their articles are safe."""
        poll = self._poll
        for batch in self._store.add_batches(self._articles):
            poll.added.outcomes += batch.outcomes
            poll.added.events += batch.events
        if self._memories:
            with self._store.database.writing() as db:
                rows = (
                    (address, json.dumps(memory.validators), json.dumps(memory.seen))
                    for address, memory in self._memories.items()
                )
                db.executemany("INSERT OR REPLACE INTO feeds VALUES (?, ?, ?)", rows)
        if self._oldest:
            poll.removed = self._store.remove(before=self._oldest)
        return poll

    def _recall(self, address: bytes) -> _Memory:
        with self._store.database.reading() as db:
            query = "SELECT validators, seen FROM feeds WHERE address = ?"
            validators, seen = map(
                json.loads, db.execute(query, [address]).fetchone() or ["{}"] * 2
            )
        return _Memory(validators, {id_: tuple(entry) for id_, entry in seen.items()})

    def _sort(
        self, items: list[Article], before: _Memory
    ) -> tuple[dict[str, tuple[str, int]], dict[str, Article]]:
        """What to remember of the items, and those that are new, changed or to be tried again."""
        by_id = {stable_id(item): item for item in reversed(items)}
        with self._store.database.reading() as db:
            query = f"SELECT id FROM articles WHERE id {IN_LIST} AND problem IS NULL"
            stored = set(column(db, query, listed(by_id)))
        seen, wanted = {}, {}
        for id_, item in by_id.items():
            words = stable_id(Article("", item.title, item.description, item.text))
            known, tries = before.seen.get(id_) or (words if id_ in stored else "", 0)
            tries = tries if known == words else _TRIES_FOR_A_PAGE
            too_old = self._oldest and item.published and item.published < self._oldest
            if too_old or id_ in self._claimed:
                tries = 0
            elif tries:
                self._claimed.add(id_)
                wanted[id_] = item
            seen[id_] = words, tries
        return seen, wanted


def _read_file(path: Path) -> list[Article]:
    with input_file(path, None) as file:
        return list(read_feed(file.read_bytes(), None, file.name))
