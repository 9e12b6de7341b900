"""Alerts and briefs as Markdown, as plain text, and as HTML for mail. Article text stays text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from samestory.plurals import counted
from samestory.sources.identity import site_of
from samestory.store.alerts.bulletins import Bulletin, Link

if TYPE_CHECKING:
    from jinja2 import Environment

_LONGEST_LINE = 300
_LONGEST_SUBJECT = 150
_UNPRINTABLE = re.compile(
    r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
)
_MARKUP = re.compile(r"[\\`*_\[\]<>~]|&(?=#?\w+;)|^[-+#=|]")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?: |$))")


def one_line(text: str, most: int = _LONGEST_LINE) -> str:
    """Without the controls that would end a header, break XML or turn the text around."""
    line = _UNPRINTABLE.sub(" ", text).strip()
    if len(line) <= most:
        return line
    whole_words = line[:most].rpartition(" ")[0]
    start = whole_words if len(whole_words) > 0.7 * most else line[: most - 1]
    return f"{start.rstrip(' ,;:，、')}…"


def outlet_of(link: Link) -> str:
    return one_line(link.outlet or (link.url and site_of(link.url)) or "", 40)


@dataclass(frozen=True)
class Item:
    bulletin: Bulletin
    facts: list[str]
    """Short statements for the line under it."""
    summary: str | None = None
    most_links: int | None = None

    @property
    def links(self) -> list[Link]:
        return [link for link in self.bulletin.links if outlet_of(link)][: self.most_links]

    @property
    def url(self) -> str | None:
        return next(filter(None, [self.bulletin.url, *(link.url for link in self.links)]), None)


@dataclass(frozen=True)
class Message:
    title: str
    note: str
    items: list[Item]
    total: int = 0
    """How many stories there are, if `items` are only some."""
    most: int = 50
    data: dict[str, Any] = field(default_factory=dict)
    """What a webhook gets beside the text."""

    @property
    def subject(self) -> str:
        top = max(self.items, key=lambda item: len(item.bulletin.outlets), default=None)
        subject = f"{self.title}: {top.bulletin.headline}" if top else self.title
        # A mail client would decode what follows "=?", line breaks included.
        return one_line(subject, _LONGEST_SUBJECT).replace("=?", "= ?")

    @property
    def shown(self) -> list[Item]:
        return self.items[: self.most]

    @property
    def ending(self) -> str:
        left = max(self.total, len(self.items)) - len(self.shown)
        return f"And {counted(left, 'more story', 'more stories')}." if left else ""

    def html(self, for_mail: bool = False) -> str:
        return templates().get_template("message.html").render(message=self, for_mail=for_mail)

    def markdown(self) -> str:
        blocks = [f"# {_escaped(self.title)}", _escaped(self.note)]
        blocks += ["- " + "  \n  ".join(_lines(item, _MARKDOWN)) for item in self.shown]
        return _joined(*blocks, self.ending)

    def chat(self, as_html: bool = False) -> str:
        """Only bold text and links, as Markdown or as HTML, since chats lack the rest."""
        style = _CHAT_HTML if as_html else _CHAT_MARKDOWN
        blocks = [style.bold.format(style.text(self.title)), style.text(self.note)]
        blocks += ["  \n".join(_lines(item, style)) for item in self.shown]
        body = _joined(*blocks, self.ending)
        return body.replace("\n", "<br>") if as_html else body

    def text(self, muted: bool = False) -> str:
        line: Callable[[str], str] = _muted if muted else one_line
        blocks = [line(self.title), line(self.note)]
        blocks += ["\n".join(_text_lines(item, line)) for item in self.shown]
        return _joined(*blocks, self.ending)


@cache
def templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    found = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters |= {"one_line": one_line, "outlet": outlet_of, "href": href}
    return found


def href(url: str) -> str:
    """Without the characters that would end a link in Markdown or in a chat."""
    return quote(url.strip(), safe="%/:?#@!$&'+,;=", errors="replace")


def _joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escaped(text: str) -> str:
    return _NUMBERED.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def _muted(text: str) -> str:
    """A zero-width space keeps `@everyone` from calling anyone."""
    return one_line(text).replace("@", "@\u200b")


class _Style(NamedTuple):
    text: Callable[[str], str]
    url: Callable[[str], str]
    bold: str
    link: str

    def linked(self, text: str, url: str | None) -> str:
        return self.link.format(self.text(text), self.url(href(url))) if url else self.text(text)


_MARKDOWN = _Style(_escaped, partial(_ENTITY.sub, "&amp;"), "**{}**", "[{}]({})")
_CHAT_MARKDOWN = _MARKDOWN._replace(text=lambda text: _escaped(_muted(text)))
_CHAT_HTML = _Style(lambda text: escape(_muted(text)), escape, "<b>{}</b>", '<a href="{1}">{0}</a>')


def _lines(item: Item, style: _Style) -> Iterator[str]:
    story = item.bulletin
    yield style.bold.format(style.linked(story.headline, story.url))
    yield from map(style.text, filter(None, (story.note, item.summary)))
    links = ", ".join(style.linked(outlet_of(link), link.url) for link in item.links)
    yield " · ".join(filter(None, [*map(style.text, item.facts), links]))


def _text_lines(item: Item, line: Callable[[str], str]) -> Iterator[str]:
    story = item.bulletin
    outlets = ", ".join(map(outlet_of, item.links))
    facts = " · ".join(filter(None, [*item.facts, outlets]))
    yield from map(line, filter(None, (story.headline, story.note, item.summary, facts)))
    urls = dict.fromkeys(filter(None, [story.url, *(link.url for link in item.links)]))
    yield from map(href, urls)
