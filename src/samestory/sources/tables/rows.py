"""Read any table file as rows of named cells."""

import io
import os
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

from samestory.errors import InputError
from samestory.sources.files import GZIP_MAGIC, InputFile, input_file
from samestory.sources.folders import files_in
from samestory.sources.formats import Format, detect_format
from samestory.sources.options import DEFAULT_OPTIONS, ReadCounts, ReadOptions
from samestory.sources.tables.cells import is_filled
from samestory.sources.tables.columns import Row, match_columns
from samestory.sources.tables.delimited import read_delimited
from samestory.sources.tables.json_rows import read_json


def read_rows(
    path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, counts: ReadCounts | None = None
) -> Iterator[tuple[str, Row]]:
    """The origin and the cells of each row of a table, or of a folder of its parts.

    Empty rows are skipped and counted. Without `counts`, a note becomes a warning.
    """
    if counts is None:
        yield from read_rows(path, options, counts := ReadCounts())
        counts.warn()
        return
    if str(path) and os.path.isdir(path):  # noqa: PTH112  (Path raises on an overlong name)
        for part in files_in(Path(path), counts):
            yield from read_rows(part, options, counts)
        return
    with input_file(path, options.encoding, options.advice) as file:
        for origin, row in read_table(file, detect_format(file), options, counts):
            if is_empty(row):
                counts.empty_rows += 1
            else:
                yield origin, row


def read_table(
    file: InputFile, file_format: Format, options: ReadOptions, counts: ReadCounts
) -> Iterator[tuple[str, Row]]:
    """Every row, empty ones included."""
    match file_format:
        case Format.JSON:
            return read_json(file, options.columns, counts)
        case Format.DELIMITED | Format.TEXT:
            return read_delimited(file, options.columns, counts)
        case Format.PARQUET:
            return _read_parquet(file)
        case Format.WORKBOOK:
            from samestory.sources.tables.workbooks import read_workbook

            return read_workbook(file, options, counts)
    raise InputError(f"{file.name} is not a table. Give CSV, TSV, JSONL, JSON, Parquet or xlsx.")


def is_empty(row: Row) -> bool:
    return not any(map(is_filled, row.values()))


def _read_parquet(file: InputFile) -> Iterator[tuple[str, Row]]:
    import pyarrow
    import pyarrow.parquet

    with file.path.open("rb") as stream:
        is_packed = stream.peek(2).startswith(GZIP_MAGIC)
        try:
            table = pyarrow.parquet.ParquetFile(
                io.BytesIO(file.read_bytes()) if is_packed else stream
            )
            fields = (field.with_type(_in_microseconds(field.type)) for field in table.schema_arrow)
            schema = pyarrow.schema(fields)
            batches = (batch.cast(schema, safe=False) for batch in table.iter_batches(1024))
            rows = (row for batch in batches for row in batch.to_pylist())
            dated = match_columns(tuple(schema.names), {})["published"]
            for number, row in enumerate(rows, 1):
                for name in dated:
                    row[name] = _day_if_midnight(row[name])
                yield f"{file.name}, row {number}", row
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(f"{file.name} cannot be read as Parquet: {error}") from error


def _day_if_midnight(cell: Any) -> Any:
    """A column of timestamps, as pandas and samestory write it, holds a bare date as midnight."""
    is_day = isinstance(cell, datetime) and cell.time() == time() and not cell.utcoffset()
    return cell.date() if is_day else cell


def _in_microseconds(kind: Any) -> Any:
    """Python's times have no nanoseconds, and Arrow refuses to drop them unasked."""
    import pyarrow as pa

    if pa.types.is_struct(kind):
        return pa.struct(field.with_type(_in_microseconds(field.type)) for field in kind)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_in_microseconds(kind.value_type))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
