"""The vector index: cells of similar articles, kept in SQLite.

A search reads only the cells nearest to its queries, and a cell that outgrows its limit is split.
It changes in the same transaction as the articles, so no crash can leave it behind.
"""

import zlib
from collections.abc import Iterator
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.store.database.sql import value
from samestory.stories import index
from samestory.stories.candidates import LEAST_COSINE
from samestory.stories.extending import Groups
from samestory.stories.index import Codes

_CELL_SIZE = 256
_LARGEST_CELL = 2 * _CELL_SIZE
_CELLS_SEARCHED = 32
_CODE_BYTES = index.BITS // 8
_KEY = np.dtype("<i8")


class DamagedIndexError(Exception):
    """An index has to be rebuilt. It never reaches the user."""


def create(db: Connection) -> None:
    db.execute("DROP TABLE IF EXISTS centres")
    db.execute("DROP TABLE IF EXISTS cells")
    db.execute("CREATE TABLE centres (cell INTEGER PRIMARY KEY, size INTEGER, centre BLOB)")
    db.execute("CREATE TABLE cells (cell INTEGER PRIMARY KEY, checksum, keys BLOB, codes BLOB)")


def size(db: Connection) -> int:
    return int(value(db, "SELECT total(size) FROM centres"))


def nearest(
    db: Connection, vectors: NDArray[np.int8], count: int, least_cosine: float = LEAST_COSINE
) -> tuple[Rows, Rows]:
    """Pairs of a row of `vectors` and the key of an article near it, the nearest first."""
    codes = index.signs(vectors)
    cells, centres = _centres(db)
    if not len(cells) or not len(codes):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    read, probed = np.unique(
        index.search(centres, codes, min(_CELLS_SEARCHED, len(cells)))[1], return_inverse=True
    )
    _, keys, stored = zip(*_read(db, cells[read]), strict=True)
    starts, probed = np.cumsum([0, *map(len, keys)]), probed.reshape(len(codes), -1)
    differing, found = index.search_cells(np.concatenate(stored), starts, probed, codes, count)
    # The share of differing signs estimates the angle.
    close = (found >= 0) & (differing <= index.BITS * np.arccos(least_cosine) / np.pi)
    return np.nonzero(close)[0], np.concatenate(keys)[found[close]]


def add(db: Connection, keys: Rows, vectors: NDArray[np.int8]) -> None:
    if not len(keys):
        return
    codes = index.signs(vectors)
    cells, centres = _centres(db)
    if not len(cells):
        _write_new_cells(db, keys, codes)
        return
    groups = Groups.of(cells[index.nearest_centres(centres, codes)])
    arrivals = np.split(groups.members, groups.starts[1:])
    for (cell, old_keys, old_codes), rows in zip(_read(db, groups.labels), arrivals, strict=True):
        both = np.concatenate([old_keys, keys[rows]]), np.concatenate([old_codes, codes[rows]])
        if len(both[0]) <= _LARGEST_CELL:
            _write(db, cell, *both)
        else:
            _write_new_cells(db, *both)
            _delete(db, cell)


def remove(db: Connection, keys: Rows) -> None:
    if not len(keys):
        return
    keys = np.sort(keys)

    def is_removed(own: Rows) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = keys[np.searchsorted(keys, own) % len(keys)] == own
        return found

    lists = db.execute("SELECT cell, CAST(keys AS BLOB) FROM cells")
    cells = [
        cell
        for cell, own in lists
        if not own or len(own) % _KEY.itemsize or is_removed(np.frombuffer(own, _KEY)).any()
    ]
    for cell, own, codes in _read(db, np.array(cells, np.int64)):
        if (kept := ~is_removed(own)).any():
            _write(db, cell, own[kept], codes[kept])
        else:
            _delete(db, cell)


def _codes(data: bytes) -> Codes:
    return np.frombuffer(data, np.uint64).reshape(-1, _CODE_BYTES // 8)


def _centres(db: Connection) -> tuple[Rows, Codes]:
    query = "SELECT cell, CAST(ifnull(centre, '') AS BLOB) FROM centres ORDER BY cell"
    centres = dict(db.execute(query))
    if set(map(len, centres.values())) - {_CODE_BYTES}:
        raise DamagedIndexError
    return np.fromiter(centres, np.int64), _codes(b"".join(centres.values()))


def _read(db: Connection, cells: Rows) -> Iterator[tuple[int, Rows, Codes]]:
    query = "SELECT checksum, CAST(keys AS BLOB), CAST(codes AS BLOB) FROM cells WHERE cell = ?"
    for cell in cells.tolist():
        checksum, keys, codes = db.execute(query, (cell,)).fetchone() or (None, None, None)
        if not keys or not codes or checksum != zlib.crc32(codes, zlib.crc32(keys)):
            raise DamagedIndexError
        own = np.frombuffer(keys, _KEY).astype(np.int64)
        yield cell, own, _codes(codes)


def _write(db: Connection, cell: int, keys: Rows, codes: Codes) -> None:
    blobs = keys.astype(_KEY).tobytes(), codes.tobytes()
    checksum = zlib.crc32(blobs[1], zlib.crc32(blobs[0]))
    db.execute("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)", (cell, checksum, *blobs))
    db.execute("UPDATE centres SET size = ? WHERE cell = ?", (len(keys), cell))


def _delete(db: Connection, cell: int) -> None:
    for table in ("cells", "centres"):
        db.execute(f"DELETE FROM {table} WHERE cell = ?", (cell,))


def _write_new_cells(db: Connection, keys: Rows, codes: Codes) -> None:
    for rows in _divide(codes):
        centre = index.centre_of(codes[rows])
        added = db.execute("INSERT INTO centres VALUES (NULL, 0, ?)", (centre.tobytes(),))
        _write(db, added.lastrowid or 0, keys[rows], codes[rows])


def _divide(codes: Codes) -> list[Rows]:
    """The rows of each new cell, by k-means."""
    if len(codes) <= _LARGEST_CELL:
        return [np.arange(len(codes))]
    count = len(codes) // _CELL_SIZE
    groups = Groups.of(index.nearest_centres(index.train_centres(codes, count), codes))
    if groups.sizes.max() > 0.95 * len(codes):  # nearly all alike
        return np.array_split(np.arange(len(codes)), count)
    cells = np.split(groups.members, groups.starts[1:])
    return [rows[part] for rows in cells for part in _divide(codes[rows])]
