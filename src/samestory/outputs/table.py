"""What every writer is given, and a way to read its rows twice."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from samestory.sources.tables.columns import Row

BATCH_ROWS = 2048


@dataclass(frozen=True)
class Table:
    rows: Iterable[Row]
    columns: Sequence[str]
    """The first ones. Any other keys of the rows follow."""
    settings: Mapping[str, Any]
    for_excel: bool


def provenance(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What a file records of the run that made it."""
    from importlib.metadata import version

    return {"version": version("samestory"), **settings}


class Spool:
    """Rows set aside on disk, since a table's header needs the columns of its last row too."""

    def __init__(self, rows: Iterable[Row], columns: Sequence[str], file: IO[bytes]) -> None:
        self._file, self._batches, self.rows = file, 0, 0
        names, remaining = dict.fromkeys(columns), iter(rows)
        while batch := list(islice(remaining, BATCH_ROWS)):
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
def spooled(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        yield Spool(rows, columns, file)
