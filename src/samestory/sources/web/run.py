"""Run many downloads at once behind an ordinary iterator."""

import weakref
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace

import anyio
from anyio.from_thread import start_blocking_portal

from samestory.article import Article
from samestory.sources.identity import complete
from samestory.sources.pages.parallel import finished, in_order
from samestory.sources.web.addresses import without_password
from samestory.sources.web.downloader import Downloader, Feed
from samestory.sources.web.failures import DownloadError
from samestory.sources.web.fetching import Link, is_blank, needs_download
from samestory.sources.web.options import OBTAINED, DownloadCounts, DownloadOptions

# Looking this far ahead keeps other sites busy while one site's rows wait for their turn.
ROWS_AHEAD = 2000


def download_all(
    items: Iterable[Article | Link], options: DownloadOptions, counts: DownloadCounts, bodies: bool
) -> Iterator[Article]:
    with ExitStack() as stack:
        downloader = stack.enter_context(closing(Downloader(options)))
        # The event loop has a thread of its own, since a notebook's is already running.
        portal = stack.enter_context(start_blocking_portal())
        stack.callback(portal.call, portal.stop, True)
        # An unfinished stream is closed at exit, while that thread can still answer.
        stack.callback(weakref.finalize(portal, stack.close).detach)
        run = Run(downloader, counts, bodies)

        def start(item: Article | Link) -> Future[list[Article]]:
            if isinstance(item, Link) or needs_download(item, bodies):
                return portal.start_task_soon(run.fetch, item, options.allow_private)
            return finished([item])

        for articles in in_order(map(start, items), ROWS_AHEAD):
            yield from articles


class Run:
    def __init__(self, downloader: Downloader, counts: DownloadCounts, bodies: bool) -> None:
        self._downloader = downloader
        self._counts = counts
        self._bodies = bodies

    async def fetch(self, item: Article | Link, allow_private: bool) -> list[Article]:
        url = item.url or ""
        shown = without_password(url)
        # A line in a list of URLs is no more than a Link, and may hold a feed too.
        bare = isinstance(item, Link) or item == complete(Article(url=url))
        own = item if isinstance(item, Article) and not bare else Article()
        row = replace(own, url=shown, origin=without_password(item.origin or url))
        try:
            found = await self._downloader.download(url, allow_private)
            if isinstance(found, Feed):
                if bare:
                    return await self.fetch_items(found)
                raise DownloadError("the URL holds a feed; give it as an input of its own")
        except DownloadError as error:
            self._counts.failures.append((shown, str(error)))
            return [replace(row, problem=f"download failed ({error})") if is_blank(row) else row]
        self._counts.methods[found.extra[OBTAINED]] += 1
        return [_completed(row, found)]

    async def fetch_items(self, feed: Feed) -> list[Article]:
        articles = [replace(a, url=a.url and without_password(a.url)) for a in feed.items]

        async def fetch_item(index: int) -> None:
            [articles[index]] = await self.fetch(feed.items[index], feed.private)

        try:
            async with anyio.create_task_group() as group:
                for index, item in enumerate(feed.items):
                    if needs_download(item, self._bodies):
                        group.start_soon(fetch_item, index)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return articles


def _completed(row: Article, page: Article) -> Article:
    """The row's own fields stand; the page fills the gaps and replaces a cut text."""
    return replace(
        row,
        title=row.title.strip() or page.title,
        description=row.description.strip() or page.description,
        text=max(row.text, page.text.removeprefix(f"{page.title}\n"), key=len),
        lang=row.lang or page.lang,
        published=row.published or page.published,
        source=row.source or page.source,
        extra=page.extra | row.extra,
    )
