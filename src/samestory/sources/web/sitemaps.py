"""Read sitemaps (sitemaps.org) with Google's news extension, and their indexes."""

import re
from html import unescape

from lxml import etree

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.pages.published import first_date
from samestory.sources.web.failures import DownloadError
from samestory.sources.web.feed_kinds import FeedContent
from samestory.sources.web.item_links import absolute
from samestory.sources.web.secrets import safe_url

MAX_SITEMAPS = 50
_NEWS = re.compile(r"//[^/]*/.*news(?!letter)", re.IGNORECASE)
_DECLARATION = re.compile(r"^<\?xml[^>]*>")
_HTML_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)(\w+;)")


def parse_sitemap(markup: str, url: str | None, name: str) -> FeedContent:
    # Sites write HTML's entities, which XML does not know. The text is unescaped further down.
    markup = _HTML_ENTITY.sub(r"&amp;\1", _DECLARATION.sub("", markup))
    try:
        root = etree.fromstring(markup, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}: the sitemap is damaged or cut short ({error.msg}).") from error
    listed = (absolute(_text(entry, "loc"), url) for entry in root.iterfind("{*}sitemap"))
    entries = enumerate(root.iterfind("{*}url"), 1)
    items = [_article(entry, url, f"{name}, item {number}") for number, entry in entries]
    title = next((item.source for item in items if item.source), "")
    return FeedContent(title, items, list(filter(None, listed)))


def is_named_news(url: str) -> bool:
    return bool(_NEWS.search(url))


def news_sitemaps(index: str, listed: list[str]) -> list[str]:
    """Those of an index's sitemaps that hold news. The others may list a site's every page."""
    news = [url for url in listed if is_named_news(url)] or (listed if is_named_news(index) else [])
    if not 0 < len(news) <= MAX_SITEMAPS:
        cause = f"over {MAX_SITEMAPS} are" if news else "none is"
        raise DownloadError(
            f"it is an index of sitemaps, of which {cause} named for news; "
            f"give one of them, such as {safe_url((news or listed)[0])}"
        )
    return list(dict.fromkeys(news))


def _article(entry: etree._Element, base: str | None, origin: str) -> Article:
    # `lastmod` is left out: sites renew it whenever they build the page.
    published, date_only = first_date([_text(entry, "news", "publication_date")])
    return Article(
        title=" ".join(unescape(_text(entry, "news", "title")).split()),
        lang=_text(entry, "news", "publication", "language") or None,
        published=published,
        date_only=date_only,
        url=absolute(_text(entry, "loc"), base),
        source=unescape(_text(entry, "news", "publication", "name")) or None,
        origin=origin,
    )


def _text(entry: etree._Element, *path: str) -> str:
    return entry.findtext("/".join(f"{{*}}{tag}" for tag in path), "").strip()
