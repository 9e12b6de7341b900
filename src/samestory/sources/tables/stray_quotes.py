"""Tell a quoted text of several lines from rows that two stray quotes have run together."""

import re
from functools import cache
from typing import NamedTuple

_VARYING = re.compile(r"https?://\S+|\d+")
_FEWEST_LINES_OF_A_LIST = 3


class Swallowed(NamedTuple):
    rows: list[list[str]]
    is_certain: bool
    """Only where the record is not valid CSV. A valid one is always read as it is written."""


def swallowed_rows(
    lines: list[str], cells: list[str], separator: str, width: int, padded: bool
) -> Swallowed | None:
    """The rows that the lines of one CSV record may be; None if `cells` is what they mean."""
    if width == 1:
        return Swallowed([split_plainly(line, separator) for line in lines], False)
    is_misfit = len(cells) != width
    filled = [line for line in lines if line.strip()]
    unlike_prose = _separator_unlike_prose(separator, padded)
    quoted = [line for cell in cells for line in cell.splitlines() if line != cell]
    like_rows = sum(1 for line in quoted if unlike_prose.search(line))
    if not is_misfit and separator != "\t" and 2 * like_rows < max(len(filled) - 1, 1):
        return None
    rows = [_split_line(line, separator, padded) for line in lines]
    fitting = [row for row in rows if len(row) == width]
    if len(fitting) == len(filled):
        return Swallowed(rows, is_misfit)
    mostly_fit = len(fitting) >= max(_FEWEST_LINES_OF_A_LIST, len(filled) / 2)
    return Swallowed(rows, False) if mostly_fit and _share_a_column(fitting) else None


def split_plainly(line: str, separator: str) -> list[str]:
    return line.rstrip("\r\n").split(separator)


def _split_line(line: str, separator: str, padded: bool) -> list[str]:
    """A line's cells, where only a cell that is quoted as CSV says counts as quoted."""
    gap = re.escape(separator)
    cell = rf'{gap}{" ?" if padded else ""}(?:"((?:[^"]|"")*+)"(?={gap}|$)|([^{gap}]*))'
    found = re.findall(cell, separator + line.rstrip("\r\n"))
    return [quoted.replace('""', '"') or bare for quoted, bare in found]


@cache
def _separator_unlike_prose(separator: str, padded: bool) -> re.Pattern[str]:
    """In prose a comma has a space after it, or stands within a number."""
    follower = r"." if padded else r"\S"
    return re.compile(rf"{re.escape(separator)}(?!(?<=\d.)\d{{1,3}}\b){follower}")


def _share_a_column(rows: list[list[str]]) -> bool:
    """Whether some column holds an id, a date or a URL of one shape in every row."""
    shapes = ([_VARYING.sub("0", cell) for cell in row] for row in rows)
    return any(len(set(column)) == 1 and "0" in column[0] for column in zip(*shapes, strict=True))
