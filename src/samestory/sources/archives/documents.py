"""Turn text, HTML, DOCX and RTF into the same lines, so that a layout serves them all."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from samestory.errors import InputError
from samestory.sources.files import InputFile

BOLD = "bold"
_HTML_BLOCKS = re.compile(r"p|div|li|t[rdh]|h[1-6]|blockquote|pre|article|section|header|footer|hr")
_HTML_UNSEEN = ("script", "style", "title")
_RTF_CONTROL = re.compile(r"\\\\|\\(line|cell|b1?)(?![a-z\d]) ?|HYPERLINK")
# striprtf tells neither a line break nor bold type, and puts bars and addresses into the text.
_RTF_STAND_INS = {"line": "\u2028", "cell": "\\par ", "b": "{}\ue000", "b1": "{}\ue000"}


class Line(NamedTuple):
    """An empty one ends a paragraph."""

    text: str
    marks: frozenset[str] = frozenset()
    """The HTML tags and classes around its start, in lower case; or BOLD."""


def text_lines(text: str) -> list[Line]:
    return [Line(_spaced(line)) for line in text.splitlines()]


def html_lines(markup: str) -> list[Line]:
    from lxml import etree

    parser = etree.HTMLParser(target=_HtmlLines(), huge_tree=True)  # type: ignore[call-overload]
    parser.feed(markup)
    lines: list[Line] = parser.close()
    return lines


class _HtmlLines:
    """A parser's target. It builds no tree, since exports leave thousands of tags unclosed."""

    def __init__(self) -> None:
        self._lines: list[Line] = []
        self._open: list[frozenset[str]] = [frozenset()]
        self._pieces: list[str] = []
        self._marks: frozenset[str] | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(self._open[-1].union([tag], attributes.get("class", "").lower().split()))
        # Europresse's style sheet alone puts the outlet on a line of its own.
        follows_outlet = "docheader" in self._open[-1] and "docpublicationname" in (
            self._marks or ()
        )
        if tag == "br" or follows_outlet:
            self._end_line()
        elif _HTML_BLOCKS.fullmatch(tag):
            self.close()

    def end(self, tag: str) -> None:
        self._open.pop()
        if _HTML_BLOCKS.fullmatch(tag):
            self.close()

    def data(self, text: str) -> None:
        if self._open[-1].isdisjoint(_HTML_UNSEEN):
            self._pieces.append(text)
            if self._marks is None and text.strip():
                self._marks = self._open[-1]

    def close(self) -> list[Line]:
        self._end_line()
        self._end_line()
        return self._lines

    def _end_line(self) -> None:
        if self._marks or (self._lines and self._lines[-1].text):
            self._lines.append(Line(_spaced("".join(self._pieces)), self._marks or frozenset()))
        self._pieces, self._marks = [], None


def docx_lines(file: InputFile) -> list[Line]:
    import docx
    from docx.oxml.ns import qn

    try:
        body = docx.Document(io.BytesIO(file.read_bytes())).element.body
    except Exception as error:  # from zipfile, zlib, lxml or python-docx, with no common base
        raise InputError(f"{file.name} cannot be read as a Word document: {error}.") from error
    texts = (
        _spaced(paragraph.text) if (paragraph.style or "").startswith("Heading") else paragraph.text
        for paragraph in body.iter(qn("w:p"))
    )
    return [line for text in texts for line in _paragraph(text)]


def rtf_lines(file: InputFile) -> list[Line]:
    from striprtf.striprtf import rtf_to_text

    def stand_in(control: re.Match[str]) -> str:
        return "link" if control[0] == "HYPERLINK" else _RTF_STAND_INS.get(control[1], control[0])

    markup = _RTF_CONTROL.sub(stand_in, file.read_text())
    try:
        text = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, OverflowError, TypeError) as error:
        raise InputError(f"{file.name} cannot be read as RTF: {error}.") from error
    # RTF writes an emoji as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return [
        line
        for part in text.split("\n")
        for line in _paragraph(part.replace("\ue000", ""), part.lstrip().startswith("\ue000"))
    ]


def _paragraph(text: str, is_bold: bool = False) -> Iterator[Line]:
    for line in text.splitlines():
        yield Line(_spaced(line), frozenset([BOLD] if is_bold else []))
    yield Line("")


def _spaced(text: str) -> str:
    return " ".join(text.replace("\ufeff", "").split())
