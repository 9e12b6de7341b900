"""Read the tables in xlsx, xls and ods workbooks."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from samestory.errors import InputError
from samestory.sources.files import InputFile
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.tables.columns import Row, list_columns
from samestory.sources.tables.grids import HEADER_SEARCH_ROWS, find_header, name_cells
from samestory.sources.tables.spreadsheet_text import join_long_cells
from samestory.sources.tables.stray_cells import without_gaps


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
    if zipfile.is_zipfile(content):
        content = without_gaps(file) or content
    content.seek(0)
    try:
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


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    for cells in sheet.iter_rows():
        if cells.count("") == len(cells):
            yield []
        else:
            # A workbook stores every number as a float, ids included.
            yield [int(c) if type(c) is float and c.is_integer() else c for c in cells]
