"""Get the article behind one URL: from the cache, the live site or the archive."""

import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace

from anyio import CapacityLimiter, to_thread
from anyio.from_thread import BlockingPortal, start_blocking_portal

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.errors import InputError
from samestory.sources.pages.extraction import NO_TEXT, SECTION_PAGE, Page
from samestory.sources.pages.parallel import Extractor
from samestory.sources.pages.rules import load_rules
from samestory.sources.web.cache import Copy, PageCache
from samestory.sources.web.client import Client, Download
from samestory.sources.web.failures import DownloadError, RefusedError
from samestory.sources.web.feed_kinds import FeedContent, is_feed
from samestory.sources.web.feeds import parse_feed
from samestory.sources.web.options import OBTAINED, ArchiveMode, DownloadOptions
from samestory.sources.web.secrets import (
    has_credentials,
    safe_url,
    without_password,
    without_secrets_of,
)
from samestory.sources.web.sitemaps import news_sitemaps

_METHODS = {
    ArchiveMode.FALLBACK: ("live", "archive"),
    ArchiveMode.FIRST: ("archive", "live"),
    ArchiveMode.OFF: ("live",),
}


@dataclass(frozen=True, slots=True)
class Feed:
    items: list[Article]
    private: bool
    """Whether its links may lead to private addresses."""
    validators: dict[str, str] = field(default_factory=dict)
    title: str = ""
    url: str = field(default="", repr=False)

    def shown(self, item: Article) -> Article:
        """An item as it may be kept. Those in `items` have the links that download."""
        return replace(item, url=item.url and without_secrets_of(self.url, item.url))


class Downloader:
    def __init__(self, options: DownloadOptions) -> None:
        self._mode = options.archive
        self.client = Client(options)
        self._cache = PageCache(options.cache_dir) if options.cache else None
        self._extractor = Extractor(load_rules(options.site_rules))
        self._threads = CapacityLimiter(2 * self._extractor.cores)

    async def download(self, url: str, allow_private: bool, secret: bool = False) -> Article | Feed:
        """What the URL holds. The DownloadError gives the reason of each attempt.

        A `secret` URL reaches neither the archive nor the cache.
        """
        # A page that was fetched from a private address must not answer a public site's link.
        key = f"{self._mode} {allow_private} {url}"
        if cached := await to_thread.run_sync(self._recall, key, limiter=self._threads):
            return cached
        reasons: list[str] = []
        for method in _METHODS[ArchiveMode.OFF if secret else self._mode]:
            try:
                if method == "live":
                    got = await self.client.get(url, allow_private=allow_private)
                else:
                    got = await self.client.get_archived(url)
                if not is_feed(got.body):
                    kept_as = None if secret else key
                    return await to_thread.run_sync(
                        self._read_page,
                        url,
                        got,
                        method,
                        kept_as,
                        limiter=self._threads,
                    )
                if method != "live":
                    raise DownloadError("an old copy of a feed")
                return await self.read_feed(got)
            except DownloadError as error:
                reasons.append(f"{method}: {error}")
                if isinstance(error, RefusedError):
                    break
        raise DownloadError("; ".join(reasons))

    async def poll(self, url: str, allow_private: bool, validators: dict[str, str]) -> Feed:
        """A live feed. Raises UnchangedError if it is as it was when it gave the validators."""
        got = await self.client.get(url, allow_private=allow_private, validators=validators)
        return await self.read_feed(got)

    async def read_feed(self, got: Download) -> Feed:
        """The feed that was downloaded. An index of sitemaps gives its news sitemaps' items."""
        content = await to_thread.run_sync(_parse, got, limiter=self._threads)
        if not content.sitemaps:
            return Feed(content.items, got.private, got.validators, content.title, got.url)
        items, private, title = [], got.private, ""
        for url in news_sitemaps(got.url, content.sitemaps):
            part = await self.client.get(url, allow_private=got.private)
            content = await to_thread.run_sync(_parse, part, limiter=self._threads)
            if content.sitemaps:
                raise DownloadError(f"it lists another index of sitemaps, {safe_url(url)}")
            items += content.items
            private, title = private and part.private, title or content.title
        # An index stays the same while its sitemaps change, so it gives no validators.
        return Feed(items, private, {}, title, got.url)

    def close(self) -> None:
        self._extractor.close()

    def _recall(self, key: str) -> Article | None:
        copy = self._cache.get(key) if self._cache else None
        return self._extract(copy) if copy else None

    def _read_page(self, url: str, got: Download, method: str, key: str | None) -> Article:
        address = without_password(got.url if method == "live" else url)
        copy = Copy(method, address, got.content_type, got.body)
        article = self._extract(copy)
        if article.problem == SECTION_PAGE and got.url.rstrip("/") == url.rstrip("/"):
            # After a redirect it may stand in for a deleted article; here it is what was asked.
            raise RefusedError(SECTION_PAGE)
        if problem := clean(article).problem:
            raise DownloadError(problem)
        if not (article.text or article.description):
            raise DownloadError(NO_TEXT)
        if self._cache and key and not any(map(has_credentials, (url, got.url))):
            self._cache.put(key, copy)
        return article

    def _extract(self, copy: Copy) -> Article:
        article = self._extractor.submit(Page(copy.html, copy.url, copy.content_type)).result()
        return replace(article, extra={OBTAINED: copy.method} | article.extra)


@contextmanager
def open_downloader(options: DownloadOptions) -> Iterator[tuple[Downloader, BlockingPortal]]:
    """A downloader, and the event loop in which to call it."""
    with ExitStack() as stack:
        downloader = stack.enter_context(closing(Downloader(options)))
        # The event loop has a thread of its own, since a notebook's is already running.
        portal = stack.enter_context(start_blocking_portal())
        stack.callback(portal.call, portal.stop, True)
        stack.callback(portal.call, downloader.client.aclose)
        # An unfinished stream is closed at exit, while that thread can still answer.
        stack.callback(weakref.finalize(portal, stack.close).detach)
        yield downloader, portal


def _parse(got: Download) -> FeedContent:
    if not is_feed(got.body):
        raise DownloadError("it is no feed or news sitemap")
    try:
        # Relative links keep the feed's password, since they need it too.
        return parse_feed(got.body, got.url, safe_url(got.url), got.content_type)
    except InputError as error:
        raise DownloadError(str(error).rstrip(".")) from error
