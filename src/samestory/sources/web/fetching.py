"""Download what a stream of rows and URLs calls for, in order. Light until it has to download."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from samestory.article import Article
from samestory.sources.web.options import DownloadCounts, DownloadOptions

# Exports and feeds cut bodies to a few hundred characters.
SHORTEST_FULL_TEXT = 600


@dataclass(frozen=True, slots=True)
class Link:
    """A URL that the user gave as an input. It may hold a page or a feed."""

    url: str
    origin: str = ""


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


def needs_download(article: Article, bodies: bool) -> bool:
    if not article.url or article.problem:
        return False
    return len(article.text) < SHORTEST_FULL_TEXT if bodies else is_blank(article)


def is_blank(article: Article) -> bool:
    return not (article.title.strip() or article.description.strip() or article.text.strip())
