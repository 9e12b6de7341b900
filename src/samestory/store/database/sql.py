"""Short ways to ask SQLite, and times as the store keeps them."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from sqlite3 import Connection
from typing import Any

from samestory.errors import InputError

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Its parameter is `listed(values)`, of any length."""
LARGEST_ID = 2**63 - 1

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def storable(number: int) -> int:
    """An id that SQLite can be asked for. No row has the id 0."""
    return number if 0 < number <= LARGEST_ID else 0


def next_revision(db: Connection) -> int:
    """The revision that the running write will make."""
    return int(setting(db, "revision")) + 1


def listed(values: Iterable[Any]) -> str:
    return json.dumps(values.tolist() if hasattr(values, "tolist") else list(values))


def value(db: Connection, query: str, *parameters: Any) -> Any:
    """The first cell of the answer, or None."""
    row = db.execute(query, parameters).fetchone()
    return row[0] if row else None


def column(db: Connection, query: str, *parameters: Any) -> list[Any]:
    return [row[0] for row in db.execute(query, parameters)]


def setting(db: Connection, name: str) -> Any:
    return value(db, "SELECT value FROM settings WHERE name = ?", name)


def save_setting(db: Connection, name: str, new: Any) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, new))


def take_numbers(db: Connection, counter: str, count: int) -> range:
    """Numbers that were never given out before."""
    last = setting(db, counter)
    save_setting(db, counter, last + count)
    return range(last + 1, last + 1 + count)


def to_seconds(moment: datetime) -> float:
    """A time without a zone is taken to be in UTC, as it is in an article."""
    if not isinstance(moment, datetime):
        raise InputError(f"A time must be a datetime, and {moment!r} is not.")
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH).total_seconds()


def to_time(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)
