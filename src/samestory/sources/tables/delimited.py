"""Read CSV and TSV files as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.files import InputFile
from samestory.sources.options import ReadCounts
from samestory.sources.tables.columns import Row, match_columns
from samestory.sources.tables.grids import HEADER_SEARCH_ROWS, Header, find_header, name_cells
from samestory.sources.tables.spreadsheet_text import unguard_formula

_AS_WRITTEN = "They are read as one text, as CSV says."
_UNCLOSED = 'has a quote that is not closed, or one inside a quoted text that is not doubled ("").'


class Layout(NamedTuple):
    separator: str
    padded: bool
    """Whether a space follows each separator."""
    header: Header


def find_layout(file: InputFile, mapping: Mapping[str, str]) -> Layout:
    """The separator under which the start of the file has the most convincing header."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_CHARACTERS))
    declared = re.match(r'"?sep=(.)"?\s*[\r\n]', file.head)
    layouts = []
    for separator in declared[1] if declared else "\t,;|" if file.suffix == ".tsv" else ",;\t|":
        reader = csv.reader(io.StringIO(file.head, newline=""), delimiter=separator)
        rows = list(islice(reader, HEADER_SEARCH_ROWS))
        header = find_header(rows, mapping)
        padded = len(header.cells) > 1 and all(cell[:1] in " " for cell in header.cells[1:])
        merit = _is_plain_table(header, rows), header.known, len(header.cells)
        layouts.append((merit, Layout(separator, padded, header)))
    return max(layouts, key=itemgetter(0))[1]


def _is_plain_table(header: Header, rows: list[list[str]]) -> bool:
    """Then what looks like a better header under another separator is a part of some cell."""
    # The last row may be cut off.
    is_even = all(len(row) == len(header.cells) for row in rows[:-1] if row)
    return is_even and header.position == 0 and header.known > 0 and len(header.cells) > 1


def read_delimited(
    file: InputFile, mapping: Mapping[str, str], counts: ReadCounts
) -> Iterator[tuple[str, Row]]:
    layout = find_layout(file, mapping)
    header = layout.header
    if len(layout.separator.join(header.cells)) > limits.MAX_HEADER_CHARACTERS / 2:
        raise InputError(f"{file.name} has a header of millions of characters, past the limit.")
    if layout.padded:
        header = header._replace(cells=[cell.lstrip().strip('"') for cell in header.cells])
    rows: Iterable[list[str] | None] = _split_rows(file, layout, mapping, counts)
    if len(header.cells) == 1:
        # In a single column, a comma is part of the text.
        rows = (cells and [layout.separator.join(cells)] for cells in rows)
    if "problem" in header.cells:
        # Every table that samestory writes has this column.
        rows = (cells and [unguard_formula(cell) for cell in cells] for cells in rows)
    return name_cells(rows, header, file.name, counts)


def _split_rows(
    file: InputFile, layout: Layout, mapping: Mapping[str, str], counts: ReadCounts
) -> Iterator[list[str] | None]:
    """The cells of each row, or None for one that was rejected."""
    separator, width = layout.separator, len(layout.header.cells)
    # In a lone column any line looks like a row, which says nothing if it is one of bodies.
    fields = match_columns(tuple(layout.header.cells), mapping)
    holds_paragraphs = width == 1 and bool(fields["text"] or fields["description"])
    unread, number = file.lines(), 0
    lines: list[str] = []
    again: list[str] = []

    def remembered_lines() -> Iterator[str]:
        while line := again.pop() if again else next(unread, ""):
            lines.append(line)
            yield line

    while True:
        try:
            for cells in _strict_reader(remembered_lines(), layout):
                is_long = len(lines) > 1 and not holds_paragraphs
                if is_long and _look_like_rows(lines, cells, layout):
                    cause = (
                        f"opens a quote that runs to row {number + len(lines)}, "
                        "over lines that look like rows. If they are, remove the two quotes."
                    )
                    if len(cells) != width:
                        break
                    counts.note("quotes", f"{file.name}, row {number + 1} {cause} {_AS_WRITTEN}")
                number += 1
                lines.clear()
                yield cells
            else:
                return
        except csv.Error:
            cause = _UNCLOSED
            if loose := _split_loosely(lines, layout, above_header=number < layout.header.position):
                number += len(loose)
                lines.clear()
                yield from loose
                continue
        number += 1
        origin = f"{file.name}, row {number}"
        counts.reject(origin, InputError(f"{origin} {cause}"))
        # The quote may have swallowed good rows.
        if any(line.count(separator) + 1 >= width for line in lines[1:]):
            again += lines[:0:-1]
        lines.clear()
        yield None


def _look_like_rows(lines: list[str], cells: list[str], layout: Layout) -> bool:
    """Whether the lines of one record may be rows that two stray quotes have run together."""
    separator, width = layout.separator, len(layout.header.cells)
    filled = [line for line in lines if line.strip()]
    if width > 1 and len(cells) == width and separator != "\t":
        # In prose a comma has a space after it, or stands within a number.
        follower = "." if layout.padded else r"\S"
        unlike_prose = rf"{re.escape(separator)}(?!(?<=\d.)\d{{1,3}}\b){follower}"
        quoted = [line for cell in cells for line in cell.splitlines() if line != cell]
        if 2 * sum(bool(re.search(unlike_prose, line)) for line in quoted) < len(filled) - 1:
            return False
    fitting = sum(line.count(separator) + 1 >= width for line in filled)
    return fitting == len(filled) or fitting >= max(3, 0.75 * len(filled))


def _strict_reader(lines: Iterable[str], layout: Layout) -> Iterator[list[str]]:
    return csv.reader(
        lines, delimiter=layout.separator, skipinitialspace=layout.padded, strict=True
    )


def _split_loosely(lines: list[str], layout: Layout, above_header: bool) -> list[list[str]] | None:
    """Read a row that breaks CSV's quoting rules, where its meaning is still plain."""
    separator, width = layout.separator, len(layout.header.cells)
    unpadded = re.sub(rf'" +(?={re.escape(separator)}|[\r\n]*\Z)', '"', lines[-1])
    try:
        return list(_strict_reader([*lines[:-1], unpadded], layout))
    except csv.Error:
        pass
    # Unquoted files, as most TSV is, keep the quotes of: "We won", says the coach
    rows = [line.rstrip("\r\n").split(separator) for line in lines]
    if separator != "\t" and (len(lines) > 1 or lines[0].count('"') % 2):
        return None
    fits = all(len(cells) == width or cells == [""] for cells in rows)
    return rows if fits or above_header or width == 1 else None
