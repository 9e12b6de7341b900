"""Get the article behind one URL: from the cache, the live site or the archive."""

from dataclasses import dataclass, field, replace

from anyio import CapacityLimiter, to_thread

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.errors import InputError
from samestory.sources.pages.extraction import NO_TEXT, SECTION_PAGE, Page
from samestory.sources.pages.parallel import Extractor
from samestory.sources.pages.rules import load_rules
from samestory.sources.web.addresses import without_password
from samestory.sources.web.cache import Copy, PageCache
from samestory.sources.web.client import Client, Download
from samestory.sources.web.failures import DownloadError, RefusedError
from samestory.sources.web.feeds import is_feed, read_feed
from samestory.sources.web.options import OBTAINED, ArchiveMode, DownloadOptions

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


class Downloader:
    def __init__(self, options: DownloadOptions) -> None:
        self._mode = options.archive
        self._client = Client(options)
        self._cache = PageCache(options.cache_dir) if options.cache else None
        self._extractor = Extractor(load_rules(options.site_rules))
        self._threads = CapacityLimiter(2 * self._extractor.cores)

    async def download(self, url: str, allow_private: bool) -> Article | Feed:
        """What the URL holds. The DownloadError gives the reason of each attempt."""
        # A page that was fetched from a private address must not answer a public site's link.
        key = f"{self._mode} {allow_private} {url}"
        if cached := await to_thread.run_sync(self._recall, key, limiter=self._threads):
            return cached
        reasons: list[str] = []
        for method in _METHODS[self._mode]:
            try:
                if method == "live":
                    got = await self._client.get(url, allow_private=allow_private)
                else:
                    got = await self._client.get_archived(url)
                return await to_thread.run_sync(
                    self._read, url, got, method, key, limiter=self._threads
                )
            except DownloadError as error:
                reasons.append(f"{method}: {error}")
                if isinstance(error, RefusedError):
                    break
        raise DownloadError("; ".join(reasons))

    async def poll(self, url: str, allow_private: bool, validators: dict[str, str]) -> Feed:
        """A live feed. Raises UnchangedError if it is as it was when it gave the validators."""
        got = await self._client.get(url, allow_private=allow_private, validators=validators)
        if not is_feed(got.body):
            raise DownloadError("it is no RSS, RDF or Atom feed")
        return await to_thread.run_sync(_read_feed, got, limiter=self._threads)

    def close(self) -> None:
        self._extractor.close()

    def _recall(self, key: str) -> Article | None:
        copy = self._cache.get(key) if self._cache else None
        return self._extract(copy) if copy else None

    def _read(self, url: str, got: Download, method: str, key: str) -> Article | Feed:
        address = without_password(got.url if method == "live" else url)
        if is_feed(got.body):
            if method != "live":
                raise DownloadError("an old copy of a feed")
            return _read_feed(got)
        copy = Copy(method, address, got.content_type, got.body)
        article = self._extract(copy)
        if article.problem == SECTION_PAGE and got.url.rstrip("/") == url.rstrip("/"):
            # After a redirect it may stand in for a deleted article; here it is what was asked.
            raise RefusedError(SECTION_PAGE)
        if problem := clean(article).problem:
            raise DownloadError(problem)
        if not (article.text or article.description):
            raise DownloadError(NO_TEXT)
        if self._cache:
            self._cache.put(key, copy)
        return article

    def _extract(self, copy: Copy) -> Article:
        article = self._extractor.submit(Page(copy.html, copy.url, copy.content_type)).result()
        return replace(article, extra={OBTAINED: copy.method} | article.extra)


def _read_feed(got: Download) -> Feed:
    try:
        # Relative links keep the feed's password, since they need it too.
        items = read_feed(got.body, got.url, without_password(got.url), got.content_type)
        return Feed(list(items), got.private, got.validators)
    except InputError as error:
        raise DownloadError(str(error).rstrip(".")) from error
