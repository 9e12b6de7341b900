"""Write rows as JSONL, JSON, CSV, TSV, Parquet or xlsx, without ever leaving half a file."""

import csv
import gzip
import io
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import msgspec

from samestory.errors import SamestoryError
from samestory.sources.files import suffix_of
from samestory.sources.tables.columns import Row
from samestory.sources.tables.spreadsheet_text import guard_formula, split_long_cells

_BATCH_ROWS = 2048
_MAX_SHEET_ROWS = 1_048_575
_MAX_SHEET_COLUMNS = 16_384
_LARGEST_EXACT_NUMBER = 10**15
_SHEET_TIME = "yyyy-mm-dd hh:mm"
# In characters.
_FILTER_BUTTON = 4
_WIDEST_COLUMN = 60
_ENCODER = msgspec.json.Encoder(enc_hook=lambda v: v.tolist() if hasattr(v, "tolist") else _text(v))


def write_rows(
    rows: Iterable[Row], path: Path | None, columns: Sequence[str], stdout_format: str = ".jsonl"
) -> None:
    """Write in the format of the path's extension; None or `-` is standard output.

    A table starts with `columns`, and goes on with any other keys that the rows have.
    """
    if path is None or str(path) == "-":
        sys.stdout.flush()
        _WRITERS[stdout_format](rows, sys.stdout.buffer, columns)
        sys.stdout.buffer.flush()
        return
    check_output(path)
    with atomic_path(path) as draft, ExitStack() as stack:
        stream: Any = stack.enter_context(draft.open("wb"))
        if path.suffix.lower() == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
        _WRITERS[_format_of(path)](rows, stream, columns)


def check_output(path: Path | None) -> None:
    """Refuse an output that could not be written, before any work is done."""
    if path is None or str(path) == "-":
        return
    if _format_of(path) not in _WRITERS:
        raise SamestoryError(f"{path} must end in one of {', '.join(_WRITERS)}.")
    check_writable(path)


def check_writable(path: Path) -> None:
    folder = path.resolve().parent
    if path.is_dir():
        raise SamestoryError(f"{path} cannot be written: it is a folder.")
    if not folder.is_dir():
        raise SamestoryError(f"{path} cannot be written: there is no folder {path.parent}.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise SamestoryError(f"{path} cannot be written: permission denied.")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".samestory-{os.urandom(6).hex()}{path.suffix}")
    try:
        if target.exists():
            draft.touch()
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise SamestoryError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def _format_of(path: Path) -> str:
    inner = suffix_of(path.name)
    return path.suffix.lower() if inner in (".xlsx", ".parquet") else inner


def to_json(value: Any) -> bytes:
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:
        return _ENCODER.encode(without_surrogates(value))


def without_surrogates(value: Any) -> Any:
    """Half an emoji, left by an export that cut a text, cannot be written as UTF-8."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {without_surrogates(key): without_surrogates(v) for key, v in value.items()}
    return list(map(without_surrogates, value)) if isinstance(value, list | tuple) else value


def _text(value: Any) -> str:
    if isinstance(value, str):
        return str(value) if value.isascii() else without_surrogates(value)
    if isinstance(value, dict | list | tuple | bool):
        return to_json(value).decode()
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None or value != value else str(value)


def _write_jsonl(rows: Iterable[Row], stream: IO[bytes], columns: Sequence[str]) -> None:
    for row in rows:
        stream.write(to_json(row) + b"\n")


def _write_json(rows: Iterable[Row], stream: IO[bytes], columns: Sequence[str]) -> None:
    stream.write(b"[")
    for number, row in enumerate(rows):
        stream.write((b",\n" if number else b"\n") + to_json(row))
    stream.write(b"\n]\n")


class _Spool:
    """Rows set aside on disk, since a table's header needs the columns of its last row too."""

    def __init__(self, rows: Iterable[Row], columns: Sequence[str], file: IO[bytes]) -> None:
        self._file, self._batches, self.rows = file, 0, 0
        names, remaining = dict.fromkeys(columns), iter(rows)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            names.update(dict.fromkeys(name for row in batch for name in row))
            pickle.dump(batch, file)
            self._batches += 1
            self.rows += len(batch)
        self.columns = list(names)

    def batches(self) -> Iterator[list[Row]]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._batches))

    def __iter__(self) -> Iterator[list[Any]]:
        """The header, then the cells of each row."""
        yield self.columns
        for batch in self.batches():
            for row in batch:
                yield list(map(row.get, self.columns))


@contextmanager
def _spooled(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[_Spool]:
    with tempfile.TemporaryFile() as file:
        yield _Spool(rows, columns, file)


def _write_delimited(
    separator: str, rows: Iterable[Row], stream: IO[bytes], columns: Sequence[str]
) -> None:
    with _spooled(rows, columns) as table:
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        csv.writer(text, delimiter=separator).writerows(
            [guard_formula(_text(cell)) for cell in cells] for cells in table
        )
        text.detach()


def _write_xlsx(rows: Iterable[Row], stream: IO[bytes], columns: Sequence[str]) -> None:
    import xlsxwriter

    fitted = (split_long_cells({name: _cell(name, v) for name, v in row.items()}) for row in rows)
    # XlsxWriter leaves its temporary files, with the rows in them, if it does not finish.
    scratch = tempfile.TemporaryDirectory(prefix="samestory-", ignore_cleanup_errors=True)
    with scratch as folder, _spooled(fitted, columns) as table:
        if table.rows > _MAX_SHEET_ROWS or len(table.columns) > _MAX_SHEET_COLUMNS:
            raise SamestoryError("The result is too large for a sheet. Write .csv or .parquet.")
        settings = {"constant_memory": True, "use_zip64": True, "tmpdir": folder}
        workbook = xlsxwriter.Workbook(stream, settings | {"default_date_format": _SHEET_TIME})
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        if table.columns:
            sheet.autofilter(0, 0, table.rows, len(table.columns) - 1)
        for position, column in enumerate(zip(*islice(table, _BATCH_ROWS), strict=True)):
            longest = max(len(_text(cell)) for cell in column)
            sheet.set_column(position, position, min(longest + _FILTER_BUTTON, _WIDEST_COLUMN))
        for number, cells in enumerate(table):
            for position, cell in enumerate(cells):
                if not isinstance(cell, str):
                    sheet.write(number, position, cell)
                elif cell:
                    sheet.write_string(number, position, cell)
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps, as of a full disk


def _cell(name: str, value: Any) -> Any:
    """Numbers and times that a sheet holds exactly stay so, for sorting and filtering."""
    if isinstance(value, int | float) and abs(value) < _LARGEST_EXACT_NUMBER:
        return value
    moment = value
    if name == "published" and value:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(_text(value))
            moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    is_finer = isinstance(moment, datetime) and (moment.tzinfo or moment.microsecond)
    is_exact = isinstance(moment, date) and moment.year > 1900 and not is_finer
    return moment if is_exact else _text(value)


class ParquetColumns:
    """The type of each column, widened as rows are seen. Values of mixed types become text."""

    def __init__(self, names: Iterable[str]) -> None:
        import pyarrow as pa

        self._types: dict[str, Any] = dict.fromkeys(names, pa.null())  # None where they are mixed

    def observe(self, batch: list[Row]) -> None:
        import pyarrow as pa

        for name in dict.fromkeys(name for row in batch for name in row):
            try:
                self._widen(name, self._array(batch, name, as_text=False).type)
            except (pa.ArrowException, ValueError, TypeError, OverflowError):
                self._types[name] = None

    def merge(self, other: "ParquetColumns") -> None:
        for name, kind in other._types.items():
            self._widen(name, kind)

    def write(self, batches: Iterable[list[Row]], stream: IO[bytes]) -> None:
        import pyarrow as pa
        import pyarrow.parquet

        types = self._types
        # Parquet has no type for an empty object, and readers have none for a column of nulls.
        text = {n for n, t in types.items() if t is None or t == pa.null() or "struct<>" in str(t)}
        schema = pa.schema([(n, pa.string() if n in text else t) for n, t in types.items()])
        with pyarrow.parquet.ParquetWriter(stream, schema, compression="zstd") as writer:
            for batch in batches:
                arrays = [self._array(batch, name, name in text) for name in types]
                writer.write_table(pa.table(arrays, names=list(types)).cast(schema, safe=False))

    def _widen(self, name: str, kind: Any) -> None:
        import pyarrow as pa

        kinds = (self._types.get(name, kind), kind)
        self._types[name] = None
        if all(each is not None for each in kinds):
            schemas = [pa.schema([(name, each)]) for each in kinds]
            with suppress(pa.ArrowException):
                self._types[name] = pa.unify_schemas(schemas, promote_options="permissive")[0].type

    @staticmethod
    def _array(batch: list[Row], name: str, as_text: bool) -> Any:
        import pyarrow as pa

        cells = [row.get(name) for row in batch]
        if as_text:
            return pa.array([None if cell is None else _text(cell) for cell in cells], pa.string())
        return pa.array(
            [c.astimezone(UTC) if isinstance(c, datetime) and c.tzinfo else c for c in cells]
        )


def _write_parquet(rows: Iterable[Row], stream: IO[bytes], columns: Sequence[str]) -> None:
    with _spooled(rows, columns) as table:
        types = ParquetColumns(table.columns)
        for batch in table.batches():
            types.observe(batch)
        types.write(table.batches(), stream)


_WRITERS: dict[str, Callable[[Iterable[Row], IO[bytes], Sequence[str]], None]] = {
    ".jsonl": _write_jsonl,
    ".json": _write_json,
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".parquet": _write_parquet,
    ".xlsx": _write_xlsx,
}
