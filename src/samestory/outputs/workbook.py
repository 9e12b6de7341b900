"""Write an xlsx workbook that can be sorted and filtered."""

import tempfile
from datetime import date, datetime, timedelta
from itertools import islice
from typing import IO, Any

from samestory.errors import SamestoryError
from samestory.outputs.cells import to_json, to_text, typed
from samestory.outputs.table import BATCH_ROWS, Spool, Table, provenance, spooled
from samestory.sources.tables.spreadsheet_text import split_long_cells

_MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_LARGEST_EXACT_NUMBER = 10**15
# In characters.
_LONGEST_PROPERTY = 255
_FILTER_BUTTON = 4
_WIDEST_COLUMN = 60


def write_workbook(table: Table, stream: IO[bytes]) -> None:
    import xlsxwriter

    rows = (split_long_cells({n: _cell(n, v) for n, v in row.items()}) for row in table.rows)
    # XlsxWriter leaves its temporary files, with the rows in them, if it does not finish.
    scratch = tempfile.TemporaryDirectory(prefix="samestory-", ignore_cleanup_errors=True)
    with scratch as folder, spooled(rows, table.columns) as spool:
        if spool.rows > _MAX_ROWS or len(spool.columns) > _MAX_COLUMNS:
            raise SamestoryError("The result is too large for a sheet. Write .csv or .parquet.")
        workbook = xlsxwriter.Workbook(
            stream, {"constant_memory": True, "use_zip64": True, "tmpdir": folder}
        )
        made_by = provenance(table.settings)
        workbook.set_properties({"comments": to_json({"samestory": made_by}).decode()})
        for name, value in made_by.items():
            workbook.set_custom_property(f"samestory {name}", to_text(value)[:_LONGEST_PROPERTY])
        _fill_sheet(workbook, spool)
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps, as of a full disk


def _fill_sheet(workbook: Any, spool: Spool) -> None:
    sheet = workbook.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, workbook.add_format({"bold": True}))
    if spool.columns:
        sheet.autofilter(0, 0, spool.rows, len(spool.columns) - 1)
    for position, column in enumerate(zip(*islice(spool, BATCH_ROWS), strict=True)):
        longest = max(len(to_text(cell)) for cell in column)
        sheet.set_column(position, position, min(longest + _FILTER_BUTTON, _WIDEST_COLUMN))
    day, time = (workbook.add_format({"num_format": f}) for f in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm"))
    for number, cells in enumerate(spool):
        for position, cell in enumerate(cells):
            if isinstance(cell, date):
                shown = time if isinstance(cell, datetime) else day
                sheet.write_datetime(number, position, cell, shown)
            elif not isinstance(cell, str):
                sheet.write(number, position, cell)
            elif cell:
                sheet.write_string(number, position, cell)


def _cell(name: str, value: Any) -> Any:
    """Numbers and times that a sheet holds exactly stay so. Its times have no zone, and are UTC."""
    if isinstance(value, int | float) and abs(value) < _LARGEST_EXACT_NUMBER:
        return value
    moment = typed(name, value)
    if isinstance(moment, datetime) and moment.utcoffset() == timedelta():
        moment = moment.replace(tzinfo=None)
    is_finer = isinstance(moment, datetime) and (moment.tzinfo or moment.microsecond % 1000)
    is_exact = isinstance(moment, date) and moment.year > 1900 and not is_finer
    return moment if is_exact else to_text(value)
