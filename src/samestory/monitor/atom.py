"""Alerts and stories as an Atom feed."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from lxml import etree

from samestory.monitor.messages import Item, href, one_line, templates

_NAMESPACE = "http://www.w3.org/2005/Atom"


class Entry(NamedTuple):
    id: str
    """A URL that stays the same, so that a reader shows it once."""
    time: datetime
    item: Item


def atom(title: str, id_: str, site: str, entries: Sequence[Entry]) -> bytes:
    """`site` is the server's address, ending in a slash."""
    feed = etree.Element(f"{{{_NAMESPACE}}}feed", nsmap={None: _NAMESPACE})
    _add(feed, "id", id_)
    _add(feed, "title", one_line(title))
    _add(feed, "updated", _stamp(max((e.time for e in entries), default=datetime.now(UTC))))
    _add(feed, "link", href=site)
    _add(_add(feed, "author"), "name", "samestory")
    body = templates().get_template("item.html").module.body  # type: ignore[attr-defined]
    for entry in entries:
        story, element = entry.item.bulletin, _add(feed, "entry")
        page = f"{site}stories/{story.story}"
        _add(element, "id", entry.id)
        _add(element, "title", one_line(story.headline))
        _add(element, "published", _stamp(entry.time))
        _add(element, "updated", _stamp(entry.time))
        _add(element, "link", href=href(story.url or page))
        _add(element, "link", rel="related", href=page)
        more = f'<p><a href="{href(page)}">Full coverage</a></p>'
        _add(element, "content", str(body(entry.item)) + more, type="html")
    return etree.tostring(feed, encoding="utf-8", xml_declaration=True)


def _add(
    parent: etree._Element, tag: str, text: str | None = None, **fields: str
) -> etree._Element:
    child = etree.SubElement(parent, f"{{{_NAMESPACE}}}{tag}", fields)
    child.text = text
    return child


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")
