"""Polls feeds and adds their new items to a store."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from pathlib import Path

from anyio import to_thread

from samestory.article import Article
from samestory.errors import InputError
from samestory.plurals import counted
from samestory.sources.files import input_file
from samestory.sources.identity import complete, stable_id
from samestory.sources.web.downloader import Downloader, Feed, open_downloader
from samestory.sources.web.failures import DownloadError, UnchangedError
from samestory.sources.web.feeds import read_feed
from samestory.sources.web.options import DownloadCounts, DownloadOptions
from samestory.sources.web.run import Run
from samestory.sources.web.secrets import safe_url, without_password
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
    failed_feeds: list[tuple[str, str]] = field(default_factory=list)
    """Each with its reason."""
    downloads: DownloadCounts = field(default_factory=DownloadCounts)
    removed: int = 0


@dataclass
class _Memory:
    """What the store remembers of a feed. It is never longer than the feed."""

    validators: dict[str, str]
    seen: dict[str, int]
    """By the names of each item, how many more times to try for its page."""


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
    with open_downloader(replace(options, cache=False)) as (downloader, portal):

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
        self._listed: list[Article] = []
        self._feeds: list[str] = []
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
            to_fetch = self._to_fetch(wanted, feed.items)
            fetched = await self._run.fetch_items(replace(feed, items=list(to_fetch.values())))
        except UnchangedError:
            return
        except (DownloadError, InputError) as error:
            self._poll.failed_feeds.append((safe_url(str(place)), str(error).rstrip(".")))
            return
        failed = {url for url, _ in self._poll.downloads.failures}
        pages = dict(zip(to_fetch, fetched, strict=True))
        for number, item in enumerate(wanted):
            article = pages.get(number) or _without_password(item)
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
        return _Memory(validators, seen)

    def _sort(self, items: list[Article], before: _Memory) -> tuple[dict[str, int], list[Article]]:
        """What to remember of the items, and those that are new, changed or to be tried again."""
        seen: dict[str, int] = {}
        wanted = []
        for item in items:
            names = _names(item)
            tries = min(before.seen.get(name, _TRIES_FOR_A_PAGE) for name in names)
            too_old = self._oldest and item.published and item.published < self._oldest
            if too_old or self._claimed.intersection(names):
                tries = 0
            elif tries:
                self._claimed.update(names)
                wanted.append(item)
            else:
                self._listed.append(complete(_without_password(item)))
            seen |= dict.fromkeys(names, tries)
        return seen, wanted

    def _to_fetch(self, wanted: list[Article], items: list[Article]) -> dict[int, Article]:
        """Those whose pages tell something: a link that items share shows none of them, and the
        store may have the text from elsewhere."""
        links = Counter(link for link, _ in {(url_hash(i.url), _names(i)[0]) for i in items})
        rows = list(versions_of(complete(replace(item)) for item in wanted))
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


def _without_password(item: Article) -> Article:
    return replace(item, url=item.url and without_password(item.url))


def _read_file(path: Path) -> list[Article]:
    with input_file(path, None) as file:
        return list(read_feed(file.read_bytes(), None, file.name))
