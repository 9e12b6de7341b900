"""Find the header in a grid of cells, as in a CSV file or a sheet, and name the cells below it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from samestory.errors import InputError
from samestory.sources.options import ReadCounts
from samestory.sources.tables.cells import is_filled
from samestory.sources.tables.columns import Row, is_content_column, is_known_column

HEADER_SEARCH_ROWS = 50
_TOTALS = re.compile(
    r"((grand |sub)?totals?|total général|sum|summe|gesamt(summe|ergebnis)?) ?:?", re.IGNORECASE
)
_INITIALS = "tTgGsS"
"""Those of the words for totals, which spare most rows a closer look."""
_AMOUNT = re.compile(r"(?!\d\d?\.\d\d?\.)[-$€£ ]*\d[\d.,'\s]*[%€]?")
_UNIT = re.compile(r"[-–%$€£#]|[(\[][^\d]{1,20}[)\]]|words|Wörter|mots|EUR|USD|GBP|CHF")


class Header(NamedTuple):
    position: int
    cells: Sequence[Any]
    known: int
    """How many of its names are recognised."""


def find_header(rows: Sequence[Sequence[Any]], mapping: Mapping[str, str]) -> Header:
    """The first row that names most known columns; titles and export details may precede it."""
    known = [sum(is_known_column(cell, mapping) for cell in row) for row in rows]
    widths = [sum(map(is_filled, row)) for row in rows]
    widest, named = max(widths, default=0), set(filter(None, mapping.values()))
    for position in range(1, len(rows)):
        # Within a table, a lone cell such as "Link" or "Text" is a value.
        within = min(widths[:position]) >= widths[position] > 2
        if within and known[position] == 1 and not named.intersection(rows[position]):
            known[position] = -1

    def merit(position: int) -> tuple[int, ...]:
        width, next_width = [*widths, 0][position : position + 2]
        has_content = any(map(is_content_column, rows[position]))
        return known[position], 2 * width > widest, width > 0, has_content, next_width > 0

    best = max(range(len(rows)), key=merit, default=None)
    return Header(0, [], 0) if best is None else Header(best, rows[best], known[best])


def name_cells(
    rows: Iterable[Sequence[Any] | None], header: Header, place: str, counts: ReadCounts
) -> Iterator[tuple[str, Row]]:
    """The origin and the named cells of each row below the header. None is a rejected row."""
    names = _column_names(header.cells)
    width, last_name = len(names), header.cells[-1] if names else None
    unnamed = [name for name, cell in zip(names, header.cells, strict=True) if not is_filled(cell)]
    blank = dict.fromkeys((n for n, c in zip(names, header.cells, strict=True) if is_filled(c)), "")
    named_width = max((n for n, c in enumerate(header.cells, 1) if is_filled(c)), default=0)
    numbered = ((number, cells) for number, cells in enumerate(rows, 1) if cells is not None)
    for number, cells in numbered:
        if number > header.position:
            break
        if any(map(is_filled, cells)) and not str(cells[0]).lower().startswith("sep="):
            counts.note("preamble", f"{place}, row {number} is above the header and was skipped.")

    for number, cells in numbered:
        if not cells:
            yield f"{place}, row {number}", blank.copy()
            continue
        is_first = number == header.position + 2
        is_suspect = is_first or (type(cells[0]) is str and cells[0][:1] in _INITIALS)
        if is_suspect and (remark := _remark(cells, named_width or width, is_first)):
            counts.note("remark", f"{place}: {remark} was skipped.")
            continue
        if len(cells) != width:
            if cells == ["```"]:
                continue
            if any(map(is_filled, cells[width:])):
                origin = f"{place}, row {number}"
                error = InputError(
                    f"{origin} has {len(cells):,} cells, but the header has {width:,}. "
                    "Put quotes around a text that holds the separator."
                )
                counts.reject(origin, error)
                continue
            if len(cells) < named_width and any(map(is_filled, cells)):
                counts.note(
                    "short",
                    f"{place}, row {number} has only {len(cells)} of the header's {named_width} "
                    "cells. If a text runs over several lines, put quotes around it.",
                )
            cells = [*cells[:width], *[""] * (width - len(cells))]
        if cells and cells[-1] == last_name and _repeats(cells, header):
            counts.note("header", f"{place}, row {number} repeats the header and was skipped.")
            continue
        row = dict(zip(names, cells))  # noqa: B905  (equal by now, and this is the hot loop)
        for name in unnamed:
            if not is_filled(row[name]):
                del row[name]
        yield f"{place}, row {number}", row


def _remark(cells: Sequence[Any], width: int, is_first: bool) -> str | None:
    """What a row is, if it is no part of the table's data."""
    if not is_first and cells[0] and not _TOTALS.fullmatch(cells[0].strip()):
        return None
    if not (filled := [str(cell).strip() for cell in cells if is_filled(cell)]):
        return None
    if not any(map(is_filled, cells[:width])):
        return f"the stray cell {filled[0][:60]!r} beside the table"
    if len(cells) > 1 and _TOTALS.fullmatch(filled[0]) and all(map(_AMOUNT.fullmatch, filled[1:])):
        return f"the row of totals, {filled[0]!r},"
    if len(cells) > 1 and is_first and all(map(_UNIT.fullmatch, filled)):
        return "the row of units below the header"
    return None


def _repeats(cells: Sequence[Any], header: Header) -> bool:
    """Whether this is the header again, as in files joined end to end."""
    first = str(cells[0]).lstrip("\ufeff").strip('"')
    return first == header.cells[0] and cells[1:] == header.cells[1:]


def _column_names(cells: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = str(cell).strip() if is_filled(cell) else f"column {number}"
        while name in names:
            name += f" (column {number})"
        names[name] = None
    return list(names)
