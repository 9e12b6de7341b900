"""Tell a feed from a page, and the kinds of feed apart. Light to import."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from samestory.article import Article

_ROOT = re.compile(rb"<(?:\w+:)?([a-zA-Z]+)[\s>/]")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_JSON_FEED = re.compile(rb'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')


class FeedKind(Enum):
    XML = auto()
    """RSS, RDF or Atom."""
    JSON = auto()
    SITEMAP = auto()


_BY_ROOT = {
    **dict.fromkeys((b"rss", b"feed", b"RDF"), FeedKind.XML),
    **dict.fromkeys((b"urlset", b"sitemapindex"), FeedKind.SITEMAP),
}


@dataclass(frozen=True, slots=True)
class FeedContent:
    title: str
    items: list[Article]
    sitemaps: list[str] = field(default_factory=list)
    """What an index of sitemaps lists in place of items."""


def feed_kind(data: bytes) -> FeedKind | None:
    # Without its NULs and byte-order mark, UTF-16 reads as ASCII.
    start = data[:8192].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith(b"{"):
        # With sorted keys, the version comes last.
        ends = start + data[-1024:].replace(b"\0", b"")
        return FeedKind.JSON if _JSON_FEED.search(ends) else None
    root = _ROOT.search(_COMMENT.sub(b"", start))
    return _BY_ROOT.get(root[1]) if root else None


def is_feed(data: bytes) -> bool:
    return feed_kind(data) is not None
