"""The feeds that a user names: one by one, in a list of URLs, or in an OPML file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

from samestory.errors import InputError
from samestory.sources import plain_text
from samestory.sources.files import input_file
from samestory.sources.identity import is_url
from samestory.sources.web.feeds import is_feed


def list_feeds(names: Iterable[str]) -> list[str | Path]:
    """Each feed once: a URL, or a feed file that another program keeps up to date."""
    feeds = (feed for name in names for feed in ([name] if is_url(name) else _in_file(name)))
    return list(dict.fromkeys(feeds))


def _in_file(name: str) -> list[str | Path]:
    with input_file(name, None) as file:
        if plain_text.is_url_list(file):
            urls = [row["url"] for _, row in plain_text.read_url_list(file)]
            return [url if is_url(url) else f"https://{url}" for url in urls]
        data = file.read_bytes()
    if is_feed(data) and name != "-":
        return [Path(name)]
    if feeds := list[str | Path](_in_opml(data)):
        return feeds
    raise InputError(f"{name} names no feed. Give feed URLs, a list of them, or an OPML file.")


def _in_opml(data: bytes) -> Iterator[str]:
    # Readers export OPML with bare ampersands, which an HTML parser leaves in place.
    root = etree.fromstring(data.strip() or b"<a/>", etree.HTMLParser(no_network=True))
    for outline in () if root is None else root.iter("outline"):
        if url := outline.get("xmlurl", "").strip():
            yield url.replace("feed://", "http://", 1)
