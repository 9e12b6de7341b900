"""The feeds that a user names: one by one, in a list of URLs, or in an OPML file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

from lxml import etree

from samestory.errors import InputError
from samestory.sources import plain_text
from samestory.sources.files import input_file
from samestory.sources.identity import is_url, site_of
from samestory.sources.options import ReadCounts
from samestory.sources.pages.markup import decode, escape_ampersands
from samestory.sources.web.feed_kinds import is_feed

_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Subscription:
    url: str
    title: str = ""


def feed_url(address: str) -> str:
    """The URL for an address as people type it, or as feed readers export it."""
    address = re.sub(r"(?i)^feed:(?=https?:)", "", address.strip())
    address = re.sub(r"(?i)^feed://", "http://", address)
    return address if re.match(r"\w+://", address) else f"https://{address}"


def list_feeds(names: Iterable[str]) -> list[str | Path]:
    """Each feed once: a URL, or a feed file that another program keeps up to date."""
    feeds = (feed for name in names for feed in ([name] if is_url(name) else _in_file(name)))
    return list(dict.fromkeys(feeds))


def _in_file(name: str) -> list[str | Path]:
    with input_file(name, None) as file:
        if plain_text.is_url_list(file):
            rows = plain_text.read_url_list(file, ReadCounts())
            return [feed_url(row["url"]) for _, row in rows]
        data = file.read_bytes()
    if is_feed(data) and name != "-":
        return [Path(name)]
    if feeds := list[str | Path](feed.url for feed in read_opml(data)):
        return feeds
    raise InputError(f"{name} names no feed. Give feed URLs, a list of them, or an OPML file.")


def read_opml(data: bytes) -> list[Subscription]:
    """Each feed once, from all folders. Empty for a file that is no OPML."""
    outlines = _Outlines()
    outlines.feed(escape_ampersands(decode(data, None) or ""))
    return list(outlines.feeds.values())


def write_opml(feeds: Iterable[Subscription]) -> bytes:
    """OPML 2.0. The URLs are written as they are, with any password or token."""
    root = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(root, "head"), "title").text = "samestory feeds"
    body = etree.SubElement(root, "body")
    for feed in feeds:
        url = _NOT_XML.sub("", feed.url)
        title = _NOT_XML.sub(" ", feed.title) or site_of(url) or ""
        etree.SubElement(body, "outline", type="rss", text=title, title=title, xmlUrl=url)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)


class _Outlines(HTMLParser):
    """Feed readers export OPML that is not well-formed, which an HTML parser gets through."""

    def __init__(self) -> None:
        super().__init__()
        self.feeds: dict[str, Subscription] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        fields = {name: (value or "").strip() for name, value in attrs}
        if tag == "outline" and fields.get("xmlurl"):
            url = feed_url(fields["xmlurl"])
            title = " ".join((fields.get("title") or fields.get("text", "")).split())
            self.feeds.setdefault(url, Subscription(url, title))
