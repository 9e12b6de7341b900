"""Read RSS, RDF and Atom feeds."""

import io
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

import feedparser

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.pages.markup import decode, strip_markup
from samestory.sources.pages.published import first_date
from samestory.sources.pages.trees import PastLimitError

_ROOT = re.compile(rb"<(?:\w+:)?([a-zA-Z]+)[\s>/]")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_LONG_ENTITY = re.compile(r'<!ENTITY\s+\w+\s+"[^"]{100}')
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
_ITEM_TAGS = ("<item>", "</item>", "<entry>", "</entry>")
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


def is_feed(data: bytes) -> bool:
    """Whether the first element is that of a feed."""
    root = _ROOT.search(_COMMENT.sub(b"", data[:8192].replace(b"\0", b"")))
    return root is not None and root[1] in (b"rss", b"feed", b"RDF")


def read_feed(
    data: bytes, url: str | None = None, name: str = "", content_type: str | None = None
) -> Iterator[Article]:
    """One article for each item. `name` is the feed's name in messages; nothing is downloaded."""
    name = name or "the feed"
    markup = (decode(data, content_type) or "").lstrip()
    if _LONG_ENTITY.search(markup):
        raise InputError(f"{name}: the feed defines an entity past the limit of 100 characters.")
    # feedparser would make "AT&T;" of "AT&T", and spoil a link's parameters likewise.
    markup = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", markup)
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
        raise InputError(f"{name}: this is no RSS, RDF or Atom feed.")
    # feedparser makes what it can of invalid XML, which must not cost an item.
    if parsed.bozo and not _END.search(markup):
        raise InputError(f"{name}, item {len(parsed.entries) or 1}: the feed is cut short.")
    if parsed.bozo and len(parsed.entries) < max(map(markup.count, _ITEM_TAGS)):
        raise InputError(f"{name}: the feed is damaged ({parsed.bozo_exception}).")
    for number, entry in enumerate(parsed.entries, 1):
        origin = f"{name}, item {number}"
        try:
            # As a plain dict, the entry answers with no stand-ins for missing keys.
            yield _article(dict(entry), url, parsed.feed.get("language"), origin)
        except PastLimitError as error:
            yield Article(origin=origin, problem=f"the item is {error}")


def _article(entry: dict[str, Any], base: str | None, lang: str | None, origin: str) -> Article:
    text = max(map(_text, entry.get("content", [])), key=len, default="")
    description = _text(entry.get("summary_detail"))
    return Article(
        title=" ".join(_text(entry.get("title_detail")).split()),
        description="" if description == text else description,
        text=text,
        lang=entry.get("language") or lang,
        published=first_date(entry.get(key) for key in ("published", "created", "updated")),
        url=_link(entry, base),
        source=entry.get("source", {}).get("title"),
        origin=origin,
    )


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
    try:
        return urljoin(base or "", link)
    except ValueError:
        return link
