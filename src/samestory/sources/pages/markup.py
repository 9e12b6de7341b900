"""From bytes to markup, and from markup to text."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement, document_fromstring

from samestory.sources.encodings import detect_encoding
from samestory.sources.pages.trees import whole_tree

_CHARSET = re.compile(r"charset=[\"']?(?!utf-?(?:16|32))([\w-]+)", re.IGNORECASE | re.ASCII)
_BLOCKS = re.compile(r"p|div|br|li|tr|td|h[1-6]|blockquote|pre|section|article|figure|dt|dd")
_UNSEEN = {"script", "style", "template", "svg"}
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
_NOT_LETTER = re.compile(r"[\W_]+")


def decode(data: bytes, content_type: str | None) -> str | None:
    """The text of a page or feed; None if it is binary.

    A declared charset counts unless the bytes contradict it.
    """
    # chardet reads declarations only from markup, so the header's goes in front as one.
    charset = _CHARSET.search(content_type or "")
    declared = f'<meta charset="{charset[1]}">'.encode() + data if charset else data
    encoding, _ = detect_encoding(declared)
    return data.decode(encoding, errors="replace") if encoding else None


def escape_ampersands(xml: str) -> str:
    """Feeds and OPML files often hold a bare `&`, which XML forbids."""
    return _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", xml)


def text_of(element: HtmlElement) -> str:
    """What a reader sees of an element, with a line for each paragraph."""
    lines = "".join(_pieces(element)).split("\0")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def line_of(element: HtmlElement) -> str:
    return text_of(element).replace("\n", " ")


def strip_markup(fragment: str) -> str:
    """The text of a piece of HTML."""
    tree = whole_tree(f"<body>{fragment}</body>", document_fromstring)
    return "" if tree is None else text_of(tree)


def _pieces(element: HtmlElement) -> Iterator[str]:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN:
        return
    edge = "\0" if _BLOCKS.fullmatch(element.tag) else ""
    yield edge + (element.text or "")
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""
    yield edge


def squeezed(text: str) -> str:
    """The letters and digits alone, to compare texts whose spacing and quotes may differ."""
    return _NOT_LETTER.sub("", text).casefold()
