"""Read a feed of any kind. RSS, RDF and Atom are parsed here."""

import io
import re
from collections.abc import Iterator
from typing import Any

import feedparser

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.identity import is_url
from samestory.sources.pages.markup import decode, escape_ampersands, strip_markup
from samestory.sources.pages.published import first_date
from samestory.sources.pages.trees import PastLimitError
from samestory.sources.web.aggregators import unwrapped
from samestory.sources.web.feed_kinds import FeedContent, FeedKind, feed_kind
from samestory.sources.web.item_links import absolute
from samestory.sources.web.json_feeds import parse_json_feed
from samestory.sources.web.secrets import safe_url
from samestory.sources.web.sitemaps import parse_sitemap

_LONG_ENTITY = re.compile(r'<!ENTITY\s+\w+\s+"[^"]{100}')
_MEDIA_PREFIX = re.compile(r"xmlns:(\w+)\s*=\s*.https?://search\.yahoo\.com/mrss")
_ITEM_TAGS = ("<item>", "</item>", "<entry>", "</entry>")
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


def read_feed(
    data: bytes, url: str | None = None, name: str = "", content_type: str | None = None
) -> Iterator[Article]:
    """One article for each item. `name` is the feed's name in messages; nothing is downloaded."""
    name = name or "the feed"
    content = parse_feed(data, url, name, content_type)
    if content.sitemaps:
        raise InputError(
            f"{name} is an index of sitemaps and holds no articles. Give its URL, "
            f"or one of the sitemaps, such as {safe_url(content.sitemaps[0])}."
        )
    yield from content.items


def parse_feed(data: bytes, url: str | None, name: str, content_type: str | None) -> FeedContent:
    kind, markup = feed_kind(data), (decode(data, content_type) or "").lstrip()
    if kind is FeedKind.JSON or markup.startswith("{"):
        return parse_json_feed(markup, url, name)
    if _LONG_ENTITY.search(markup):
        raise InputError(f"{name}: the feed defines an entity past the limit of 100 characters.")
    # feedparser would make "AT&T;" of "AT&T", and spoil a link's parameters likewise.
    markup = escape_ampersands(markup)
    return (parse_sitemap if kind is FeedKind.SITEMAP else _parse_xml)(markup, url, name)


def _parse_xml(markup: str, url: str | None, name: str) -> FeedContent:
    # feedparser takes media:description, a photo's caption, for the item's description or text.
    prefixes = "|".join({"media", *_MEDIA_PREFIX.findall(markup)})
    markup = re.sub(rf"(</?(?:{prefixes}):)description\b", r"\1caption", markup)
    try:
        # Given anything but a stream, feedparser may open it as a file or a URL.
        parsed = feedparser.parse(
            io.BytesIO(markup.encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # feedparser has no error type of its own for broken input
        raise InputError(f"{name}: the feed is damaged ({error}).") from error
    if not parsed.get("version") and not parsed.entries:
        raise InputError(f"{name}: this is no RSS, RDF or Atom feed, and no sitemap.")
    # feedparser makes what it can of invalid XML, which must not cost an item.
    if parsed.bozo and not _END.search(markup):
        raise InputError(f"{name}, item {len(parsed.entries) or 1}: the feed is cut short.")
    if parsed.bozo and len(parsed.entries) < max(map(markup.count, _ITEM_TAGS)):
        raise InputError(f"{name}: the feed is damaged ({parsed.bozo_exception}).")
    # A saved feed has no address, but it names its site's.
    own_links = [parsed.feed.get("link"), *(k.get("href") for k in parsed.feed.get("links", []))]
    base = url or next((link for link in own_links if link and is_url(link)), None)
    items = []
    for number, entry in enumerate(parsed.entries, 1):
        origin = f"{name}, item {number}"
        try:
            # As a plain dict, the entry answers with no stand-ins for missing keys.
            items.append(_article(dict(entry), base, parsed.feed.get("language"), origin))
        except PastLimitError as error:
            items.append(Article(origin=origin, problem=f"the item is {error}"))
    return FeedContent(" ".join(parsed.feed.get("title", "").split()), items)


def _article(entry: dict[str, Any], base: str | None, lang: str | None, origin: str) -> Article:
    text = max(map(_text, entry.get("content", [])), key=len, default="")
    description = _text(entry.get("summary_detail"))
    if "yt_videoid" in entry and isinstance(entry.get("media_caption"), str):
        # On YouTube the video is the item.
        description = description or entry["media_caption"]
    published, date_only = first_date(map(entry.get, ("published", "created", "updated")))
    item = Article(
        title=" ".join(_text(entry.get("title_detail")).split()),
        description="" if description == text else description,
        text=text,
        lang=entry.get("language") or lang,
        published=published,
        date_only=date_only,
        url=_link(entry, base),
        source=entry.get("source", {}).get("title") or _outlet_at_bing(entry),
        origin=origin,
    )
    return unwrapped(item)


def _outlet_at_bing(entry: dict[str, Any]) -> str | None:
    name = entry.get("news_source")
    return name if isinstance(name, str) else None


def _text(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    value = detail.get("value", "")
    return strip_markup(value) if "html" in detail.get("type", "") else value.strip()


def _link(entry: dict[str, Any], base: str | None) -> str | None:
    link: str = entry.get("link", "")
    # feedparser offers an item's id as its link, though it may be a bare number.
    if not link or (link == entry.get("id") and entry.get("guidislink") and "://" not in link):
        return None
    return absolute(link, base)
