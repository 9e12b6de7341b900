"""Parse HTML to its end, where lxml alone would stop without a word.

It stops at the first `</html>`, at 255 levels of nesting, which the unclosed tags of an old page
can reach, and at a script, style or inlined image of over 10 MB.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

from lxml import etree
from lxml.html import HtmlElement
from lxml.html.defs import empty_tags

MAX_ELEMENTS = 100_000
MAX_DEPTH = 10_000
_TOO_MANY = f"past the limit of {MAX_ELEMENTS:,} elements"
_HTML_END = re.compile(r"</[hH][tT][mM][lL]\s*>")
_IS_DEEP = etree.XPath(f"boolean({'/*' * 200})")
_HUGE_PAGE = 5_000_000
_HUGE_VALUE = 1_000_000
_LEVELS_KEPT = 64


class PastLimitError(Exception):
    """The message says which limit, as in `nested past the limit of 10,000 levels`."""


def whole_tree(markup: str, parse: Callable[[str], HtmlElement | None]) -> HtmlElement | None:
    """What `parse`, a parser built on lxml, makes of all of the markup."""
    markup = _HTML_END.sub("", markup)
    tree = parse(markup)
    if tree is not None and (len(markup) > _HUGE_PAGE or _IS_DEEP(tree)):
        # Each end tag may cost a search through all open elements.
        if markup.count("</") > MAX_ELEMENTS:
            raise PastLimitError(_TOO_MANY)
        rewriter: Any = _Rewriter()
        parser: Any = etree.HTMLParser(target=rewriter, encoding="utf-8", huge_tree=True)
        tree = parse(str(etree.fromstring(markup.encode(errors="replace"), parser)))
    if tree is not None and tree.xpath("count(//*)") > MAX_ELEMENTS:
        raise PastLimitError(_TOO_MANY)
    return tree


@dataclass(slots=True)
class _Element:
    tag: str
    start_tag: str
    before: int
    """The empty piece in front of its start tag."""
    is_ended: bool
    height: int = 0


class _Rewriter:
    """A parser target, to which lxml's limits do not apply, that writes the page within them.

    The innermost levels stay, and so do the outermost unless their start tag keeps recurring. Any
    other element ends where its deep child starts, as if it had been closed there.
    """

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._open: list[_Element] = []
        self._text: list[str] = []
        self._start_tags: Counter[str] = Counter()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) >= MAX_DEPTH:
            raise PastLimitError(f"nested past the limit of {MAX_DEPTH:,} levels")
        if len(self._pieces) > 5 * MAX_ELEMENTS:  # an element takes at most five
            raise PastLimitError(_TOO_MANY)
        self._write_text()
        kept = (f' {k}="{escape(v)}"' for k, v in attributes.items() if len(v) < _HUGE_VALUE)
        start_tag = f"<{tag}{''.join(kept)}>"
        self._start_tags[start_tag] += 1
        self._open.append(_Element(tag, start_tag, len(self._pieces), is_ended=tag in empty_tags))
        self._pieces += ["", start_tag]

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, tag: str) -> None:
        self._write_text()
        element = self._open.pop()
        if not element.is_ended:
            self._pieces.append(f"</{tag}>")
        if self._open:
            parent = self._open[-1]
            parent.height = max(parent.height, element.height + 1)
            is_frame = max(len(self._open), self._start_tags[parent.start_tag]) <= _LEVELS_KEPT
            if parent.height > _LEVELS_KEPT and not (is_frame or parent.is_ended):
                self._pieces[element.before] = f"</{parent.tag}>"
                parent.is_ended = True

    def close(self) -> str:
        return "".join(self._pieces)

    def _write_text(self) -> None:
        text = "".join(self._text)
        self._text.clear()
        if not (self._open and self._open[-1].tag in ("script", "style")):
            self._pieces.append(escape(text, quote=False))
        elif len(text) < _HUGE_VALUE:
            self._pieces.append(text)
