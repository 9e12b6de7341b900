"""Read RSS, RDF and Atom feeds."""

import io
import re
from collections.abc import Iterator
from typing import Any

import feedparser

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.web.markup import decode, strip_markup
from samestory.sources.web.published import first_date

_ROOT = re.compile(rb"<(?:\w+:)?([a-zA-Z]+)[\s>/]")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_LONG_ENTITY = re.compile(r'<!ENTITY\s+\w+\s+"[^"]{100}')
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


def is_feed(data: bytes) -> bool:
    """Whether the first element is that of a feed."""
    root = _ROOT.search(_COMMENT.sub(b"", data[:8192].replace(b"\0", b"")))
    return root is not None and root[1] in (b"rss", b"feed", b"RDF")


def read_feed(
    data: bytes, url: str | None = None, name: str = "", content_type: str | None = None
) -> Iterator[Article]:
    """One article for each item. `name` is the feed's name in messages; nothing is downloaded."""
    name = name or url or "the feed"
    markup = (decode(data, content_type) or "").lstrip()
    if _LONG_ENTITY.search(markup):
        raise InputError(f"{name}: the feed defines an entity past the limit of 100 characters.")
    headers = {"content-type": "application/xml; charset=utf-8", "content-location": url or ""}
    try:
        # Given anything but a stream, feedparser may open it as a file or a URL.
        parsed = feedparser.parse(
            io.BytesIO(markup.encode()),
            response_headers=headers,
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # feedparser has no error type of its own for broken input
        raise InputError(f"{name}: the feed is damaged ({error}).") from error
    if not parsed.get("version") and not parsed.entries:
        raise InputError(f"{name}: this is no RSS, RDF or Atom feed.")
    if parsed.bozo and not _END.search(markup):
        raise InputError(f"{name}, item {len(parsed.entries) or 1}: the feed is cut short.")
    for number, entry in enumerate(parsed.entries, 1):
        # As a plain dict, the entry answers with no stand-ins for missing keys.
        yield _article(dict(entry), parsed.feed.get("language"), f"{name}, item {number}")


def _article(entry: dict[str, Any], lang: str | None, origin: str) -> Article:
    text = max(map(_text, entry.get("content", [])), key=len, default="")
    description = _text(entry.get("summary_detail"))
    return Article(
        title=" ".join(_text(entry.get("title_detail")).split()),
        description="" if description == text else description,
        text=text,
        lang=entry.get("language") or lang,
        published=first_date(entry.get(key) for key in ("published", "created", "updated")),
        url=_link(entry),
        source=entry.get("source", {}).get("title"),
        origin=origin,
    )


def _text(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    value = detail.get("value", "")
    return strip_markup(value) if "html" in detail.get("type", "") else value.strip()


def _link(entry: dict[str, Any]) -> str | None:
    link: str = entry.get("link", "")
    # feedparser offers an item's id as its link, though it may be a bare number.
    if entry.get("guidislink") and not link.startswith(("http://", "https://")):
        return None
    return link or None
