"""The record of what was added: imports, their rows, and the versions that those gave."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import TYPE_CHECKING

from samestory.errors import NotFoundError
from samestory.outputs.cells import without_surrogates
from samestory.sources.files import suffix_of
from samestory.sources.identity import is_url
from samestory.sources.web.secrets import safe_url
from samestory.store.database.sql import storable, to_time, value
from samestory.store.results import Import, ImportKind, Status

if TYPE_CHECKING:
    from samestory.store.ingest.versions import Version

_LONGEST_NAME = 300
_INPUTS_NAMED = 3


@dataclass(frozen=True, slots=True)
class Source:
    """Where the rows of an import come from."""

    name: str
    kind: ImportKind = "add"
    format: str | None = None
    """The extension of its file, such as `csv`."""
    id: int | None = None
    """Once the import is recorded."""

    @classmethod
    def of(cls, inputs: Sequence[str], kind: ImportKind = "add") -> "Source":
        """Named after its inputs."""
        names = [safe_url(name) if is_url(name) else name for name in inputs[:_INPUTS_NAMED]]
        more = f" and {len(inputs) - len(names):,} more" if inputs[_INPUTS_NAMED:] else ""
        formats = {suffix_of(name)[1:] for name in inputs if not is_url(name)}
        name = ", ".join("standard input" if name == "-" else name for name in names) + more
        return cls(name, kind, (formats.pop() or None) if len(formats) == 1 else None)


def record(db: Connection, source: Source) -> int:
    """The import's id. It is recorded if it has none yet."""
    if source.id is None:
        name = without_surrogates(source.name[:_LONGEST_NAME])
        row = source.kind, name, source.format, time.time()
        return db.execute("INSERT INTO imports VALUES (NULL, ?, ?, ?, ?, 0)", row).lastrowid or 0
    if not value(db, "SELECT 1 FROM imports WHERE id = ?", source.id):
        raise NotFoundError(f"Import {source.id} was removed while its rows were being added.")
    return source.id


def finish(db: Connection, id_: int) -> None:
    db.execute("UPDATE imports SET finished = 1 WHERE id = ?", (id_,))


def save_left_out(db: Connection, id_: int, causes: Iterable[tuple[str, str]]) -> None:
    db.executemany(
        "INSERT INTO left_out SELECT id, ?, ? FROM imports WHERE id = ?",
        ((*map(without_surrogates, pair), id_) for pair in causes),
    )


def left_out(db: Connection, id_: int) -> list[tuple[str, str]]:
    query = "SELECT place, cause FROM left_out WHERE import = ? ORDER BY rowid"
    return db.execute(query, (storable(id_),)).fetchall()


def save_versions(db: Connection, versions: Iterable[tuple[int, int, "Version"]]) -> None:
    """Each comes after its id and the key of its article."""
    db.executemany(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ((id_, key, row.digest, *row.hashes, row.data) for id_, key, row in versions),
    )


def save_rows(db: Connection, id_: int, versions: list[int], statuses: list[Status]) -> None:
    db.executemany(
        "INSERT INTO import_rows VALUES (NULL, ?, ?, ?)",
        ((id_, version, status) for version, status in zip(versions, statuses, strict=True)),
    )


def latest(db: Connection, limit: int, offset: int, polls: bool) -> list[Import]:
    condition = "kind != 'poll' OR ? ORDER BY id DESC LIMIT ? OFFSET ?"
    return _where(db, condition, polls, limit, offset)


def named(db: Connection, id_: int) -> Import:
    if not (found := _where(db, "id = ?", storable(id_))):
        raise NotFoundError(f"The store has no import {id_}.")
    return found[0]


def _where(db: Connection, condition: str, *parameters: int) -> list[Import]:
    rows = db.execute(f"SELECT * FROM imports WHERE {condition}", parameters).fetchall()
    counted = "SELECT status, count(*) FROM import_rows WHERE import = ? GROUP BY status"
    found = []
    for id_, kind, name, format_, made, finished in rows:
        counts = Counter(dict(db.execute(counted, (id_,))))
        unread = value(db, "SELECT count(*) FROM left_out WHERE import = ?", id_)
        found.append(
            Import(id_, kind, name, format_, to_time(made), bool(finished), counts, unread)
        )
    return found
