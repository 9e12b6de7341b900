"""Download what a stream of rows and URLs calls for, in order. Light until it has to download."""

from collections.abc import Iterable, Iterator
from itertools import chain

from samestory.article import Article
from samestory.sources.web.links import Link, needs_download
from samestory.sources.web.options import DownloadCounts, DownloadOptions


def fetch_articles(
    items: Iterable[Article | Link],
    options: DownloadOptions,
    counts: DownloadCounts,
    *,
    bodies: bool = False,
) -> Iterator[Article]:
    """Stream the articles, with each Link replaced by its page or by its feed's items.

    An article that has only a URL is always downloaded; with `bodies`, so is one that lacks a
    full text. One that fails keeps what it had, and has a `problem` if that is nothing.
    Pass a stream through once: only this call knows which links came from a public feed.
    """
    rest = iter(items)
    for item in rest:
        if isinstance(item, Link) or needs_download(item, bodies):
            from samestory.sources.web.run import download_all

            yield from download_all(chain([item], rest), options, counts, bodies)
            return
        yield item
