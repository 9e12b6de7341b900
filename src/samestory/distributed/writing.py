"""Writes a job's rows: Parquet parts from the nodes, or one file through this process."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from samestory.distributed.folders import atomic_folder, is_folder_output, part_path
from samestory.distributed.parcels import Parcels
from samestory.errors import SamestoryError
from samestory.outputs.writing import ParquetColumns, write_rows
from samestory.sources.tables.columns import Row

ROWS_IN_A_PART = 50_000


def write_parts(
    parts: Parcels[list[Row]],
    output: Path | None,
    columns: Sequence[str],
    stdout_format: str = ".jsonl",
) -> None:
    """The keys give the order of the parts. All parts of a folder have one schema."""
    if output is None or not is_folder_output(output):
        write_rows(
            (r for _, rows in parts.in_order() for r in rows), output, columns, stdout_format
        )
        return

    def types_in(key: int, rows: list[Row]) -> Iterator[tuple[int, ParquetColumns]]:
        found = ParquetColumns(columns)
        found.observe(rows)
        yield key, found

    parts, types = parts.kept(), ParquetColumns(columns)
    found = dict(parts.map(types_in))
    for key in sorted(found):
        types.merge(found[key])

    with atomic_folder(output) as draft:

        def write(key: int, rows: list[Row]) -> list[tuple[int, None]]:
            try:
                with part_path(draft, key).open("wb") as stream:
                    types.write([rows], stream)
            except OSError as error:
                raise SamestoryError(
                    f"A node cannot write beside {output}: {error.strerror or error}. "
                    "Every node needs that folder at the same path."
                ) from error
            return [(key, None)]

        if not list(parts.map(write)):
            write(0, [])
