"""Read the tables in xlsx, xls and ods workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import itemgetter
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from samestory.errors import InputError
from samestory.plurals import counted
from samestory.sources import limits
from samestory.sources.files import BLOCK, InputFile
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.tables.columns import Row, list_columns
from samestory.sources.tables.grids import HEADER_SEARCH_ROWS, find_header, name_cells
from samestory.sources.tables.spreadsheet_text import join_long_cells
from samestory.sources.zips import open_zip

_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*><(?:\w+:)?[vif]')


def read_workbook(
    file: InputFile, options: ReadOptions, counts: ReadCounts
) -> Iterator[tuple[str, Row]]:
    """Rows of the sheet with the most recognised columns, and of sheets much like it."""
    sheets = _open_sheets(file, options.sheet, counts)
    headers = [
        find_header(list(islice(_rows(sheet), HEADER_SEARCH_ROWS)), options.columns)
        for sheet in sheets
    ]
    most_known = max((header.known for header in headers), default=0)
    for sheet, header in zip(sheets, headers, strict=True):
        place = f"{file.name}, sheet {sheet.name!r}" if len(sheets) > 1 else file.name
        if header.known < min(most_known, 2):
            counts.note("sheet", f"{place} has no recognised header and was skipped.")
            continue
        for origin, row in name_cells(_rows(sheet), header, place, counts):
            yield origin, join_long_cells(row)


def _open_sheets(file: InputFile, wanted: str | None, counts: ReadCounts) -> list[CalamineSheet]:
    content = io.BytesIO(file.read_bytes())
    try:
        if zipfile.is_zipfile(content):
            _refuse_stray_cells(file)
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if wanted is not None and wanted not in workbook.sheet_names:
            raise InputError(f"{file.name} has no sheet {wanted!r}, only {list_columns(names)}.")
        for name in [] if wanted else workbook.sheet_names:
            if name not in names:
                counts.note("sheet", f"{file.name}, sheet {name!r} is hidden and was skipped.")
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([wanted] if wanted else names)
        ]
    except CalamineError as error:
        raise InputError(f"{file.name} cannot be read as a workbook: {error}.") from error
    return [sheet for sheet in sheets if sheet.start is not None]


def _refuse_stray_cells(file: InputFile) -> None:
    """calamine holds every cell of a sheet's bounding box, however few are filled."""
    with open_zip(file) as archive:
        for name in filter(_SHEET_PART.fullmatch, archive.namelist()):
            filled, last_row, columns = 0, b"1", {b"A"}
            with archive.open(name) as part:
                while chunk := part.read(BLOCK) + part.readline(200):
                    if cells := _FILLED_CELL.findall(chunk):
                        filled, last_row = filled + len(cells), cells[-1][1]
                        columns.update(map(itemgetter(0), cells))
            last_column = max(columns, key=lambda letters: (len(letters), letters))
            width = reduce(lambda number, letter: 26 * number + letter - ord("@"), last_column, 0)
            if width * int(last_row) - filled > max(limits.MAX_EMPTY_CELLS, 9 * filled):
                raise InputError(
                    f"{file.name} has a stray cell far from its table: a sheet reaches to row "
                    f"{int(last_row):,} and column {last_column.decode()}, with only "
                    f"{counted(filled, 'cell')} filled. Delete that cell, or copy the table to a "
                    "new workbook."
                )


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    for cells in sheet.iter_rows():
        # A workbook stores every number as a float, ids included.
        yield [int(c) if type(c) is float and c.is_integer() else c for c in cells]
