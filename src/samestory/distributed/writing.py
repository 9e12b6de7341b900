"""Writes a job's rows: Parquet parts from the nodes, or one file through this process."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from samestory.distributed.folders import atomic_folder, is_folder_output, part_path
from samestory.distributed.tasks import results
from samestory.errors import SamestoryError
from samestory.outputs.parquet import ParquetColumns
from samestory.outputs.writing import write_rows
from samestory.sources.tables.columns import Row

ROWS_IN_A_PART = 50_000


def write_parts(
    rows_of: Callable[..., Iterable[Row]],
    parts: Callable[[], Iterable[tuple[Any, ...]]],
    output: Path | None,
    columns: Sequence[str],
    settings: Mapping[str, Any],
    stdout_format: str = ".jsonl",
) -> None:
    """`parts` gives the arguments of `rows_of` for each part, in order.

    All parts of a folder have one schema, so their rows are made twice: first for their types.
    """
    if output is None or not is_folder_output(output):
        lists = results(lambda *part: list(rows_of(*part)), parts())
        write_rows(chain.from_iterable(lists), output, columns, stdout_format, settings=settings)
        return

    def types_in(*part: Any) -> ParquetColumns:
        found = ParquetColumns(columns)
        found.observe(list(rows_of(*part)))
        return found

    types = ParquetColumns(columns)
    for found in results(types_in, parts()):
        types.merge(found)

    with atomic_folder(output) as draft:

        def write(number: int, *part: Any) -> None:
            try:
                with part_path(draft, number).open("wb") as stream:
                    types.write([list(rows_of(*part))], stream, settings)
            except OSError as error:
                raise SamestoryError(
                    f"A node cannot write beside {output}: {error.strerror or error}. "
                    "Every node needs that folder at the same path."
                ) from error

        list(results(write, ((number, *part) for number, part in enumerate(parts()))))
