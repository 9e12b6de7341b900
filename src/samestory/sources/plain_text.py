"""Read a text file: one article, a list of URLs, or a table saved as text."""

import re
from collections.abc import Iterator, Mapping

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.files import InputFile
from samestory.sources.options import ReadCounts
from samestory.sources.tables.columns import Row
from samestory.sources.tables.delimited import find_layout

_URL_LINE = re.compile(r"(https?://|www\.)\S+", re.IGNORECASE)
_LINES_TO_JUDGE = 20
_TITLE_LINES = 6


def is_url_list(file: InputFile) -> bool:
    """Whether the file starts with a URL and goes on with little else."""
    lines = [line.strip() for line in file.head.splitlines() if not _is_remark(line)]
    urls = [bool(_URL_LINE.fullmatch(line)) for line in lines[:_LINES_TO_JUDGE]]
    return bool(urls) and urls[0] and 2 * sum(urls) > len(urls)


def read_url_list(file: InputFile, counts: ReadCounts) -> Iterator[tuple[str, Row]]:
    for number, line in enumerate(file.lines(), 1):
        if _is_remark(line):
            continue
        origin, url = f"{file.name}, line {number}", line.strip()
        if _URL_LINE.fullmatch(url):
            yield origin, {"url": url}
        else:
            cause = f"{url[:60]!r} is not a URL, unlike the lines around it."
            counts.reject(origin, InputError(f"{origin}: {cause}"))


def is_table(file: InputFile, mapping: Mapping[str, str]) -> bool:
    """Whether text without a table's extension has a header, which prose hardly ever has."""
    header = find_layout(file, mapping).header
    if header.position > _TITLE_LINES or any(len(cell.split()) > 5 for cell in header.cells):
        return False
    if len(header.cells) == 1:
        return header.known == 1 and header.position == 0 and file.suffix != ".txt"
    return header.known >= 2 or (header.known == 1 and header.position == 0 and not file.suffix)


def read_plain_article(file: InputFile) -> Iterator[Article]:
    """The whole file as an article's text, just as a string is in Python."""
    with file.open_text() as stream:
        text = stream.read(limits.MAX_TEXT_CHARACTERS + 1)
    if len(text) > limits.MAX_TEXT_CHARACTERS:
        raise limits.too_long(file.name)
    if text.strip():
        yield Article(text=re.sub(r"\r\n?", "\n", text).strip(), origin=file.name)


def _is_remark(line: str) -> bool:
    return line.strip()[:1] in ("", "#")
