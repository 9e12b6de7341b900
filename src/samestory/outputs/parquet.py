"""Write Parquet, each column in the one type that holds all of its values exactly."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import IO, Any

from samestory.outputs.cells import to_json, to_text, typed
from samestory.outputs.table import Table, provenance, spooled
from samestory.sources.tables.columns import Row

_LARGEST_EXACT_FLOAT = 2**53


def write_parquet(table: Table, stream: IO[bytes]) -> None:
    with spooled(table.rows, table.columns) as spool:
        columns = ParquetColumns(spool.columns)
        for batch in spool.batches():
            columns.observe(batch)
        columns.write(spool.batches(), stream, table.settings)


def to_arrow(rows: list[Row], names: Iterable[str]) -> Any:
    """An Arrow table with the types that a Parquet file would have."""
    columns = ParquetColumns(names)
    columns.observe(rows)
    return _table(rows, columns.schema())


class ParquetColumns:
    """The types met in each column. A column whose values share no exact type becomes text."""

    def __init__(self, names: Iterable[str]) -> None:
        self._met: dict[str, set[Any]] = {name: set() for name in names}  # None: Arrow has no type
        self._beyond_floats: set[str] = set()

    def observe(self, batch: list[Row]) -> None:
        for name in dict.fromkeys(name for row in batch for name in row):
            # Given a mixture, Arrow takes the first value's type and cuts the others to fit.
            alike = defaultdict(list)
            for cell in _cells(batch, name):
                if cell is not None:
                    alike[type(cell), getattr(cell, "tzinfo", None)].append(cell)
            self._met.setdefault(name, set()).update(map(_type_of, alike.values()))
            if any(
                _is_beyond_floats(cells) for (kind, _), cells in alike.items() if kind is not str
            ):
                self._beyond_floats.add(name)

    def merge(self, other: "ParquetColumns") -> None:
        for name, types in other._met.items():
            self._met.setdefault(name, set()).update(types)
        self._beyond_floats |= other._beyond_floats

    def write(
        self,
        batches: Iterable[list[Row]],
        stream: IO[bytes],
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        import pyarrow.parquet

        schema = self.schema().with_metadata({"samestory": to_json(provenance(settings or {}))})
        with pyarrow.parquet.ParquetWriter(stream, schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_table(_table(batch, schema))

    def schema(self) -> Any:
        import pyarrow as pa

        return pa.schema({name: self._common_type(name) or pa.string() for name in self._met})

    def _common_type(self, name: str) -> Any | None:
        import pyarrow as pa

        met = self._met[name]
        if not met:
            is_id = name == "copy_of" and "id" in self._met
            return self._common_type("id") if is_id else _type_when_empty(name)
        if any(kind is None for kind in met):
            return None
        if any(map(pa.types.is_timestamp, met)):
            met = met - {pa.date32()}
        with suppress(pa.ArrowException):
            schemas = [pa.schema({"cell": kind}) for kind in sorted(met, key=str)]
            common = pa.unify_schemas(schemas, promote_options="permissive")[0].type
            rounds = len(met) > 1 and name in self._beyond_floats and "double" in str(common)
            # Parquet has no type for an empty object.
            return None if rounds or "struct<>" in str(common) else common
        return None


def _type_when_empty(name: str) -> Any | None:
    """Our own columns keep their types without values, so that two runs' files can be stacked."""
    import pyarrow as pa

    if name in ("published", "first", "last"):
        return pa.timestamp("us", "UTC")
    if name in ("story", "story_size", "storyline"):
        return pa.int64()
    if name in ("Overall", "probability"):
        return pa.float64()
    return {"lead": pa.bool_(), "day": pa.date32()}.get(name)


def _cells(batch: list[Row], name: str) -> list[Any]:
    cells = (typed(name, row.get(name)) for row in batch)
    return [c.astimezone(UTC) if isinstance(c, datetime) and c.tzinfo else c for c in cells]


def _type_of(cells: list[Any]) -> Any | None:
    import pyarrow as pa

    try:
        return pa.string() if isinstance(cells[0], str) else pa.array(cells).type
    except (pa.ArrowException, ValueError, TypeError, OverflowError):
        return None


def _is_beyond_floats(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(map(_is_beyond_floats, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Decimal) or (type(value) is int and abs(value) > _LARGEST_EXACT_FLOAT)


def _table(batch: list[Row], schema: Any) -> Any:
    import pyarrow as pa

    return pa.table([_array(_cells(batch, f.name), f.type) for f in schema], schema=schema)


def _array(cells: list[Any], kind: Any) -> Any:
    import pyarrow as pa

    if kind == pa.string():
        cells = [None if cell is None else to_text(cell) for cell in cells]
    elif pa.types.is_timestamp(kind):
        # Among times a date stands at midnight, which says nothing about the time of day.
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    return pa.array(cells, kind)
