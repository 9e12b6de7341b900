"""Write CSV and TSV."""

import codecs
import csv
import io
from typing import IO

from samestory.outputs.cells import to_text
from samestory.outputs.table import Table, spooled
from samestory.sources.tables.spreadsheet_text import guard_formula


def write_delimited(separator: str, table: Table, stream: IO[bytes]) -> None:
    with spooled(table.rows, table.columns) as spool:
        if table.for_excel:
            stream.write(codecs.BOM_UTF8)  # without it Excel reads the system's code page
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        csv.writer(text, delimiter=separator).writerows(
            [guard_formula(to_text(cell)) for cell in cells] for cells in spool
        )
        text.detach()
