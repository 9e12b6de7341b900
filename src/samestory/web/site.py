"""What every route works with: the store, the running jobs, and articles sent in requests."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from samestory.article import Article
from samestory.errors import InputError
from samestory.monitor.monitor import Monitor
from samestory.sources.identity import is_url
from samestory.sources.objects import ArticleLike, to_articles
from samestory.sources.options import ReadCounts
from samestory.sources.web.failures import PRIVATE_ADDRESS
from samestory.sources.web.fetching import fetch_articles
from samestory.sources.web.links import is_blank
from samestory.sources.web.options import DownloadCounts
from samestory.store.results import Hit, Page
from samestory.store.store import Store
from samestory.web.jobs import Jobs
from samestory.web.settings import MAX_BATCH, Settings

OFFLINE = "This server was started with --offline, so it downloads nothing."
_ONLY_A_URL = re.compile(r"(https?://|www\.)\S+", re.IGNORECASE)


class Site:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store = store
        self.settings = settings
        download = replace(settings.reading.download, allow_private=settings.allow_private)
        self.reading = replace(settings.reading, download=download)
        self.jobs = Jobs(store)
        self.monitor = Monitor(store, download)

    def articles(self, given: Iterable[ArticleLike]) -> Iterator[Article]:
        """The articles, with those that are only a URL downloaded. A feed gives its items."""
        reading = replace(self.reading, keep_rows=True)
        return self._downloaded(to_articles(given, reading, ReadCounts()))

    def each(self, given: Mapping[str, ArticleLike]) -> list[Article]:
        """One article for each given, read as it would be alone. An error names its key."""
        articles = []
        for number, (name, one) in enumerate(given.items(), 1):
            try:
                [article] = to_articles([one], self.reading, ReadCounts())
            except InputError as error:
                raise InputError(str(error).replace("article 1", name, 1)) from error
            # A row with an id of its own is never replaced by a feed's items.
            articles.append(replace(article, id=number) if is_blank(article) else article)
        return list(self._downloaded(articles))

    def insisting(self, *given: ArticleLike) -> list[Article]:
        """Like `each`, but a URL that the server will not download refuses the request."""
        articles = self.each({f"article {n}": one for n, one in enumerate(given, 1)})
        for article in articles:
            if not (article.url and is_blank(article)):
                continue
            if not is_url(article.url):
                raise InputError("Only http and https URLs are downloaded.")
            if self.reading.offline:
                raise HTTPException(403, OFFLINE)
            if PRIVATE_ADDRESS in (article.problem or ""):
                cause = "was not downloaded, since it leads to a private address"
                advice = "Start the server with --allow-private to permit that"
                raise HTTPException(403, f"{article.url} {cause}. {advice}.")
        return articles

    def stored_or_downloaded(self, given: ArticleLike) -> ArticleLike:
        """What to search by: a text as it is, and for a URL the store's article if it has one."""
        if isinstance(given, str):
            return given
        [article] = to_articles([given], self.reading, ReadCounts())
        stored = article.url and is_blank(article) and self.store.article_at(article.url)
        return stored or self.insisting(given)[0]

    def search(self, wanted: ArticleLike, limit: int, offset: int, **where: Any) -> Page[Hit]:
        hits = self.store.search(wanted, limit=limit, offset=offset, **where)
        return Page(hits, hits.total)

    def _downloaded(self, articles: Iterable[Article]) -> Iterator[Article]:
        if self.reading.offline:
            return iter(articles)
        options, bodies = self.reading.download, self.reading.fetch
        return fetch_articles(articles, options, DownloadCounts(), bodies=bodies)


def text_or_url(given: ArticleLike) -> ArticleLike:
    """Read as text, any two URLs of one site would be the same story."""
    is_link = isinstance(given, str) and _ONLY_A_URL.fullmatch(given.strip())
    return {"url": str(given).strip()} if is_link else given


def check_batch(batch: Sized, noun: str) -> None:
    if len(batch) > MAX_BATCH:
        raise HTTPException(413, f"A request may hold {MAX_BATCH:,} {noun}, not {len(batch):,}.")


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


CurrentSite = Annotated[Site, Depends(_site_of)]
