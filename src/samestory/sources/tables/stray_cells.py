"""Move a sheet's far cells next to its table, since calamine holds the whole box around them."""

import io
import re
import zipfile
from functools import reduce
from operator import itemgetter
from typing import IO

from xlsxwriter.utility import xl_col_to_name

from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.files import BLOCK, InputFile
from samestory.sources.zips import open_zip

_WIDEST_GAP = 100
_XLSX_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_XLSX_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"(?=[^>/]*><(?:\w+:)?[vif])')
_ODS_REPEAT = re.compile(rb'-repeated="\d{3}')
_ODS_GAP = re.compile(
    rb'(-rows-repeated=")(\d{3,9})(?="[^>]*(?:/>|>(?:\s*<[^>]*-cell(?![^>]*value)[^>]*/>)*\s*</))'
    rb'|(<[^>]*-cell(?![^>]*value)[^>]*-columns-repeated=")(\d{3,9})(?="[^>]*/>)'
)


def without_gaps(file: InputFile) -> io.BytesIO | None:
    """An xlsx or ods workbook with its wide gaps narrowed; None if it needs no change."""
    changed = {}
    with open_zip(file) as archive:
        for name in filter(_XLSX_SHEET.fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                if _empty_cells(sheet) > limits.MAX_EMPTY_CELLS / 10:
                    changed[name] = _narrowed_xlsx(archive.read(name), file.name)
        is_ods = "content.xml" in archive.namelist()
        if is_ods and _ODS_REPEAT.search(content := archive.read("content.xml")):
            changed["content.xml"] = _narrowed_ods(content)
        if not changed:
            return None
        with zipfile.ZipFile(workbook := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                copy.writestr(name, changed.get(name) or archive.read(name))
    workbook.seek(0)
    return workbook


def _empty_cells(sheet: IO[bytes]) -> int:
    """How many there are, or 0 if over a tenth of the cells are filled."""
    filled, last_row, columns = 0, b"1", {b"A"}
    while chunk := sheet.read(BLOCK) + sheet.readline(200):
        if cells := _XLSX_CELL.findall(chunk):
            filled, last_row = filled + len(cells), cells[-1][1]
            columns.update(map(itemgetter(0), cells))
    empty = max(map(_column_number, columns)) * int(last_row) - filled
    return empty if empty > 9 * filled else 0


def _narrowed_xlsx(sheet: bytes, name: str) -> bytes:
    columns = _narrowed({_column_number(cell[1]) for cell in _XLSX_CELL.finditer(sheet)})
    rows = _narrowed({int(cell[2]) for cell in _XLSX_CELL.finditer(sheet)})

    def moved(cell: re.Match[bytes]) -> bytes:
        column = xl_col_to_name(columns[_column_number(cell[1])] - 1)
        return f' r="{column}{rows[int(cell[2])]}"'.encode()

    sheet = _XLSX_CELL.sub(moved, sheet)
    if _empty_cells(io.BytesIO(sheet)) > limits.MAX_EMPTY_CELLS:
        raise InputError(
            f"{name} has a sheet with over {limits.MAX_EMPTY_CELLS:,} empty cells among scattered "
            "filled ones, which is the limit. Copy the table to a new workbook."
        )
    return sheet


def _narrowed(positions: set[int]) -> dict[int, int]:
    places, last = {0: 0}, 0
    for position in sorted(positions):
        gap = position - last
        places[position], last = places[last] + (gap if gap <= _WIDEST_GAP else 2), position
    return places


def _narrowed_ods(content: bytes) -> bytes:
    # Cells are placed by counting, so a gap must still reach past the table's last column.
    width = max(row.count(b"office:value-type") for row in content.split(b"-row>")) + _WIDEST_GAP
    return _ODS_GAP.sub(
        lambda gap: gap[1] + b"1" if gap[1] else b"%b%d" % (gap[3], min(int(gap[4]), width)),
        content,
    )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
