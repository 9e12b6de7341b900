"""From bytes to markup, and from markup to text."""

import re
from collections.abc import Iterator

import chardet
from lxml.html import HtmlElement, document_fromstring

_CHARSET = re.compile(r"charset=[\"']?(?!utf-?(?:16|32))([\w-]+)", re.IGNORECASE | re.ASCII)
_UTF8 = re.compile(rb"<(?:meta[^<>]*charset|\?xml[^<>]*encoding)=[\"']?utf-8", re.IGNORECASE)
_BLOCKS = re.compile(r"p|div|br|li|tr|td|h[1-6]|blockquote|pre|section|article|figure|dt|dd")
_UNSEEN = {"script", "style", "template", "svg"}
_NOT_LETTER = re.compile(r"[\W_]+")


def decode(data: bytes, content_type: str | None) -> str | None:
    """The text of a page or feed; None if it is binary.

    A declared charset counts unless the bytes contradict it.
    """
    # chardet reads declarations only from markup, so the header's goes in front as one.
    charset = _CHARSET.search(content_type or "")
    declared = f'<meta charset="{charset[1]}">'.encode() + data if charset else data
    # Where the server and the page agree on UTF-8, one stray byte must not overrule them.
    agreed = charset and charset[1].lower() == "utf-8" and _UTF8.search(data, 0, 4096)
    found = chardet.detect(
        declared,
        max_bytes=len(declared) + 1,
        prefer_superset=True,
        include_encodings=["utf-8"] if agreed else None,
        no_match_encoding="utf-8",
    )
    return data.decode(found["encoding"], errors="replace") if found["encoding"] else None


def text_of(element: HtmlElement) -> str:
    """What a reader sees of an element, with a line for each paragraph."""
    lines = "".join(_pieces(element)).split("\0")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def line_of(element: HtmlElement) -> str:
    return text_of(element).replace("\n", " ")


def strip_markup(fragment: str) -> str:
    """The text of a piece of HTML."""
    return text_of(document_fromstring(f"<body>{fragment}</body>"))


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
