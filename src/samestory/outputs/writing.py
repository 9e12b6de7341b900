"""Write rows in the format that a file's name asks for, without ever leaving half a file."""

import gzip
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from samestory.errors import SamestoryError
from samestory.outputs.delimited import write_delimited
from samestory.outputs.json_rows import write_json, write_jsonl
from samestory.outputs.parquet import write_parquet
from samestory.outputs.table import Table
from samestory.outputs.workbook import write_workbook
from samestory.sources.files import suffix_of
from samestory.sources.tables.columns import Row

_WRITERS: dict[str, Callable[[Table, IO[bytes]], None]] = {
    ".jsonl": write_jsonl,
    ".json": write_json,
    ".csv": partial(write_delimited, ","),
    ".tsv": partial(write_delimited, "\t"),
    ".parquet": write_parquet,
    ".xlsx": write_workbook,
}


def write_rows(
    rows: Iterable[Row],
    path: Path | None,
    columns: Sequence[str],
    stdout_format: str = ".jsonl",
    *,
    settings: Mapping[str, Any] | None = None,
    for_excel: bool = False,
) -> None:
    """Write in the format of the path's extension; None or `-` is standard output.

    A table starts with `columns`, and goes on with any other keys that the rows have. Parquet and
    xlsx record the version and the `settings`, such as the model. `for_excel` marks a CSV as UTF-8.
    """
    table = Table(rows, columns, settings or {}, for_excel)
    if path is None or str(path) == "-":
        sys.stdout.flush()
        _WRITERS[stdout_format](table, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    check_output(path)
    with atomic_path(path) as draft, ExitStack() as stack:
        stream: Any = stack.enter_context(draft.open("wb"))
        if path.suffix.lower() == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
        _WRITERS[_format_of(path)](table, stream)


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
