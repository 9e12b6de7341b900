"""Keep a command's output from replacing what the command reads."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

from samestory.errors import InputError, SamestoryError
from samestory.plurals import counted
from samestory.sources.folders import is_report
from samestory.sources.options import ReadCounts
from samestory.sources.tables.cells import cell_text
from samestory.sources.tables.columns import Row, find_cell

_PAIR_COLUMNS = ("pair_id", "id1", "id2")
_SQLITE_COMPANIONS = ("-wal", "-shm", "-journal")

RowCheck = Callable[[Iterable[Row]], Iterator[Row]]


def guard_output(
    output: Path | None,
    inputs: Iterable[str | Path | None],
    columns: Sequence[str] = (),
    option: str = "-o",
) -> RowCheck:
    """Refuse an output that is one of the inputs, by any name. Call it before the work.

    A file in an input folder is replaced only if it is an earlier result: a report, or a table with
    these `columns` whose ids are all in the new one. For that, write the rows through the function
    returned, which raises after the last, so that the file stays.
    """
    names = [str(name) for name in inputs if name]
    if output is None or str(output) == "-":
        if appended := next((n for n in names if _is_same(_status(sys.stdout), _status(n))), None):
            raise SamestoryError(f"Standard output goes to {appended}, which is also an input.")
        return iter
    remedy = f"Give {option} another name."
    target, place = _status(output), os.path.realpath(output)
    for name in names:
        is_twin = name != "-" and place in (
            os.path.realpath(name) + ending for ending in ("", *_SQLITE_COMPANIONS)
        )
        if is_twin or _is_same(target, _status(sys.stdin if name == "-" else name)):
            raise SamestoryError(f"{output} is also an input. {remedy}")
    folder = next((name for name in names if _holds(name, output)), None)
    if folder is None or not target or not target.st_size or is_report(output):
        return iter
    refusal = f"{output} lies in the input folder {folder}, and {{}}. {remedy}"
    if (ids := _earlier_ids(output, columns)) is None:
        raise SamestoryError(refusal.replace("{}", "is not an earlier result of this command"))
    return partial(_covering, ids, refusal)


def _status(file: str | Path | IO[Any] | None) -> os.stat_result | None:
    """None for what is not a regular file, such as a terminal or a URL."""
    try:
        found = os.stat(file if isinstance(file, str | Path) else file.fileno())  # type: ignore[union-attr]  # noqa: PTH116
    except (OSError, ValueError, AttributeError):
        return None
    return found if stat.S_ISREG(found.st_mode) else None


def _is_same(one: os.stat_result | None, other: os.stat_result | None) -> bool:
    return one is not None and other is not None and os.path.samestat(one, other)


def _holds(folder: str, output: Path) -> bool:
    """Whether the file is in the folder, or linked from it."""
    if not (target := _status(output)):
        return False
    paths = (Path(root, name) for root, _, names in os.walk(folder) for name in names)
    return any(_is_same(target, _status(path)) for path in paths)


def _earlier_ids(output: Path, columns: Sequence[str]) -> set[tuple[str, ...]] | None:
    """The ids in the file, or None if some row lacks one of the columns."""
    from samestory.sources.tables.rows import read_rows

    ids = set()
    try:
        for _, row in read_rows(output, counts=ReadCounts()):
            if not columns or not all(name in row for name in columns):
                return None
            ids.add(_id_of(row))
    except InputError:
        return None
    return ids if columns else None


def _id_of(row: Row) -> tuple[str, ...]:
    if "id" in row:
        return (cell_text(row["id"]),)
    return tuple(cell_text(find_cell(row, name)) for name in _PAIR_COLUMNS)


def _covering(ids: set[tuple[str, ...]], refusal: str, rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        ids.discard(_id_of(row))
        yield row
    if ids:
        example = " ".join(filter(None, min(ids)))
        lost = f"holds {counted(len(ids), 'id')} that the new result lacks, such as {example!r}"
        raise SamestoryError(refusal.replace("{}", lost))
