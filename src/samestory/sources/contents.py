"""Tell what a file holds, where its first bytes and its extension do not say, and get its rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samestory.sources import limits, plain_text
from samestory.sources.archives import documents, ris
from samestory.sources.archives.documents import Line
from samestory.sources.files import BLOCK, InputFile
from samestory.sources.formats import EmptyFileError, Format, detect_format
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.tables.columns import Row
from samestory.sources.tables.rows import read_table


class Contents(NamedTuple):
    format: Format
    rows: Iterator[tuple[str, Row]] | None = None
    """None for a format without rows, such as a page."""
    text: str = ""
    """That of `Format.ARTICLE`."""


def open_contents(file: InputFile, options: ReadOptions, counts: ReadCounts) -> Contents:
    found = detect_format(file)
    if found in (Format.TEXT, Format.DELIMITED) and plain_text.is_url_list(file):
        return Contents(Format.URLS, plain_text.read_url_list(file, counts))
    match found:
        case Format.FEED | Format.WARC | Format.ZIP:
            return Contents(found)
        case Format.PAGE:
            return _exported_page(file, counts) or Contents(found)
        case Format.DOCX | Format.RTF:
            lines = (documents.docx_lines if found is Format.DOCX else documents.rtf_lines)(file)
            text = "\n".join(line.text for line in lines if line.text)
            return _export(file, lines, counts) or _prose(file, text, counts)
        case Format.TEXT if not plain_text.is_table(file, options.columns):
            text = file.read_text().replace("\r\n", "\n").replace("\r", "\n")
            if ris.is_ris(text):
                return Contents(Format.RIS, _numbered(file, ris.read_ris(text)))
            if len(text) > limits.MAX_TEXT_CHARACTERS:
                _refuse_one_article(file, text[:BLOCK])
            return _export(file, documents.text_lines(text), counts) or _prose(file, text, counts)
        case Format.TEXT:
            found = Format.DELIMITED
    return Contents(found, read_table(file, found, options, counts))


def _refuse_one_article(file: InputFile, start: str) -> None:
    """A text past an article's limit is judged by its start, so that the refusal is quick."""
    from samestory.sources.archives.exports import find_layout

    is_list = plain_text.several_articles(start, file.name, ReadCounts())
    if not (is_list or find_layout(documents.text_lines(start))):
        raise limits.too_long(file.name)


def _exported_page(file: InputFile, counts: ReadCounts) -> Contents | None:
    from samestory.sources.archives.exports import may_be_export
    from samestory.sources.pages.markup import decode

    if may_be_export(page := file.read_bytes()):
        markup = file.read_text() if file.encoding else decode(page, None)
        try:
            return _export(file, documents.html_lines(markup or " "), counts)
        except EmptyFileError:
            pass  # a page that only quotes a line of an export
    return None


def _export(file: InputFile, lines: list[Line], counts: ReadCounts) -> Contents | None:
    from samestory.sources.archives.exports import export_rows, find_layout

    if (layout := find_layout(lines)) is None:
        return None
    if not (rows := list(export_rows(lines, layout, file.name, counts))):
        raise EmptyFileError(f"{file.name} looks like a {layout.name} export, but has no article.")
    return Contents(Format.EXPORT, _numbered(file, rows))


def _prose(file: InputFile, text: str, counts: ReadCounts) -> Contents:
    if not text.strip():
        raise EmptyFileError(f"{file.name} is empty.")
    if rows := plain_text.several_articles(text, file.name, counts):
        return Contents(Format.ARTICLES, iter(rows))
    return Contents(Format.ARTICLE, text=text.strip())


def _numbered(file: InputFile, rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    return ((f"{file.name}, article {number}", row) for number, row in enumerate(rows, 1))
