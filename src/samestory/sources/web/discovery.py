"""Find the feeds of a site, given its address."""

import re
from contextlib import suppress
from dataclasses import replace

from anyio import to_thread
from lxml.etree import LxmlError
from lxml.html import document_fromstring

from samestory.sources.pages.markup import decode
from samestory.sources.web.client import Download
from samestory.sources.web.downloader import Downloader, open_downloader
from samestory.sources.web.failures import DownloadError, RefusedError
from samestory.sources.web.feed_kinds import is_feed
from samestory.sources.web.item_links import absolute
from samestory.sources.web.options import DownloadOptions
from samestory.sources.web.sitemaps import is_named_news
from samestory.sources.web.subscriptions import Subscription, feed_url

MAX_CANDIDATES = 8
_FEED_TYPE = re.compile(r"application/(?:(?:rss|atom|rdf)\+xml|(?:feed\+)?json)\b|text/xml")
# WordPress announces its API and its readers' comments in the same way.
_NO_NEWS = re.compile(r"/wp-json/|/comments/|feed=comments")


def find_feeds(address: str, options: DownloadOptions) -> list[Subscription]:
    """The feed at this address, else those that its page announces, else its news sitemaps.

    Each has been read under the address guard. Raises DownloadError if there is none.
    """
    with open_downloader(replace(options, cache=False)) as (downloader, portal):
        return portal.call(_find, downloader, feed_url(address), options.allow_private)


async def _find(downloader: Downloader, url: str, allow_private: bool) -> list[Subscription]:
    failure = DownloadError("the page announces no feed, and robots.txt no news sitemap")
    try:
        page = await downloader.client.get(url, allow_private=allow_private)
    except DownloadError as error:
        # Sites that turn robots away from their pages still offer them a sitemap.
        if isinstance(error, RefusedError) or url.rstrip("/").count("/") > 2:
            raise
        failure, page = error, Download(url, "", b"", private=False)
    if is_feed(page.body):
        return [Subscription(url, (await downloader.read_feed(page)).title)]
    announced = await to_thread.run_sync(_announced, page)
    if found := await _readable(downloader, announced, page.private):
        return found
    with suppress(DownloadError):
        listed = await downloader.client.sitemaps(page.url, allow_private=page.private)
        urls = filter(None, (absolute(link, page.url) for link in listed))
        sitemaps = list(map(Subscription, sorted(urls, key=is_named_news, reverse=True)))
        found = await _readable(downloader, sitemaps, page.private, need_headlines=True)
    if not found:
        raise failure
    return found


async def _readable(
    downloader: Downloader, feeds: list[Subscription], private: bool, need_headlines: bool = False
) -> list[Subscription]:
    found: list[Subscription] = []
    seen: set[str | None] = set()
    for candidate in list({feed.url: feed for feed in feeds}.values())[:MAX_CANDIDATES]:
        with suppress(DownloadError):
            feed = await downloader.poll(candidate.url, private, {})
            links = {item.url for item in feed.items if item.title}
            # Sites offer the same items as RSS and Atom, or in a sitemap and its index.
            if (links or not need_headlines) and not (links - {None} and links == seen):
                found.append(Subscription(candidate.url, feed.title or candidate.title))
                seen = links
    return found


def _announced(page: Download) -> list[Subscription]:
    markup = re.sub(r"^\s*<\?xml[^>]*>", "", decode(page.body, page.content_type) or "")
    try:
        tree = document_fromstring(markup)
    except LxmlError:
        return []
    base = absolute(str(tree.xpath("string(//base/@href)")), page.url) or page.url
    return [
        Subscription(url, link.get("title", "").strip())
        for link in tree.iter("link")
        if "alternate" in link.get("rel", "").lower().split()
        and _FEED_TYPE.match(link.get("type", "").strip().lower())
        and (url := absolute(link.get("href", "").strip(), base))
        and not _NO_NEWS.search(url)
    ]
