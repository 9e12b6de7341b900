"""Run many downloads at once behind an ordinary iterator."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace

import anyio

from samestory.article import Article
from samestory.sources.identity import complete
from samestory.sources.pages.parallel import finished, in_order
from samestory.sources.web.downloader import Downloader, Feed, open_downloader
from samestory.sources.web.failures import DownloadError
from samestory.sources.web.links import Link, is_blank, needs_download, with_page
from samestory.sources.web.options import OBTAINED, DownloadCounts, DownloadOptions
from samestory.sources.web.secrets import (
    has_credentials,
    safe_url,
    without_password,
    without_secrets_of,
)

# Looking this far ahead keeps other sites busy while one site's rows wait for their turn.
ROWS_AHEAD = 2000


def download_all(
    items: Iterable[Article | Link], options: DownloadOptions, counts: DownloadCounts, bodies: bool
) -> Iterator[Article]:
    with open_downloader(options) as (downloader, portal):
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

    async def fetch(
        self, item: Article | Link, allow_private: bool, feed: str = ""
    ) -> list[Article]:
        """`feed` is the URL of the feed that lists the item."""
        url = item.url or ""
        public = without_secrets_of(feed, url)
        row = item if isinstance(item, Article) else Article(url=url, origin=item.origin)
        # A line in a list of URLs is no more than a Link, and may hold a feed too.
        if bare := isinstance(item, Link) or row == complete(Article(url=url)):
            # The id and the outlet were made from the URL, unless the user gave just that outlet.
            source = row.source if row.source in (row.row or {}).values() else None
            row = Article(source=source, origin=row.origin, row=row.row)
        shown = safe_url(public) if bare else public
        row = replace(row, url=public, origin=row.origin or shown)
        try:
            found = await self._downloader.download(
                url, allow_private, public != without_password(url)
            )
            if isinstance(found, Feed):
                if bare:
                    return await self.fetch_items(found)
                raise DownloadError("the URL holds a feed; give it as an input of its own")
        except DownloadError as error:
            self._counts.failures.append((shown, str(error)))
            if isinstance(item, Link) and has_credentials(url):
                row.url = shown
            return [replace(row, problem=f"download failed ({error})") if is_blank(row) else row]
        self._counts.methods[found.extra[OBTAINED]] += 1
        return [with_page(row, found)]

    async def fetch_items(self, feed: Feed) -> list[Article]:
        articles = list(map(feed.shown, feed.items))

        async def fetch_item(index: int) -> None:
            [articles[index]] = await self.fetch(feed.items[index], feed.private, feed.url)

        try:
            async with anyio.create_task_group() as group:
                for index, item in enumerate(feed.items):
                    if needs_download(item, self._bodies):
                        group.start_soon(fetch_item, index)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return articles
