"""The SQLite file: recognising it, creating it, and transactions on it."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from samestory.errors import InputError, StoreError

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"smst")
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Its parameter is `listed(values)`, of any length."""

_OLDEST_SQLITE = (3, 35)
_IDLE_CONNECTIONS = 4
_PAGE_BYTES = 8192
_WRITER_CACHE_KB = 128_000
_READER_CACHE_KB = 8_000
_LOG_BYTES_KEPT = 64_000_000
_SECONDS_BETWEEN_TRIES = 0.01
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. What was saved before is intact",
    sqlite3.SQLITE_IOERR: "the disk is full or failing. What was saved before is intact",
    sqlite3.SQLITE_NOTADB: "this is not a samestory store",
    sqlite3.SQLITE_CORRUPT: "the store is damaged. Restore it from a copy",
    sqlite3.SQLITE_READONLY: "the store and its folder must be writable",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Its folder must exist and be writable",
}


class Database:
    """Lends each transaction a connection of its own, so any thread may start one."""

    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        self._address = path.absolute()
        self._idle: list[Connection] = []
        self._closed = False
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(f"A store needs SQLite 3.35, and Python has {sqlite3.sqlite_version}.")
        if path.is_dir():
            raise StoreError(f"{path} is a folder, and a store is a file.")
        if not create and not path.exists():
            raise StoreError(f"There is no store {path}. `samestory add` makes one.")
        try:
            with self._connection() as db:
                if self._format(db) < FORMAT:
                    self._bring_up_to_date(db)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One unchanging view of the store."""
        with self._connection() as db:
            db.execute("BEGIN")
            _when_free(db, "SELECT 1 FROM settings LIMIT 1")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Waits for other writers. All that the block does is on disk when it ends, or nothing."""
        with self._connection() as db:
            _when_free(db, "BEGIN IMMEDIATE")
            db.execute(f"PRAGMA cache_size = -{_WRITER_CACHE_KB}")
            try:
                yield db
                take_numbers(db, "revision", 1)
                db.commit()
            finally:
                db.rollback()
                db.execute(f"PRAGMA cache_size = -{_READER_CACHE_KB}")

    def close(self) -> None:
        self._closed = True
        while db := self._take_idle():
            db.close()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if self._closed:
            raise StoreError(f"The store {self.path} is closed.")
        db = None
        try:
            db = self._take_idle() or self._connect()
            yield db
        except sqlite3.Error as error:
            cause = _CAUSES.get(_code(error), error)
            raise StoreError(f"{self.path}: {cause}.") from error
        finally:
            if db and (self._closed or len(self._idle) >= _IDLE_CONNECTIONS):
                db.close()
            elif db:
                db.rollback()
                self._idle.append(db)

    def _take_idle(self) -> Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _connect(self) -> Connection:
        db = sqlite3.connect(
            self._address, timeout=0.2, isolation_level=None, check_same_thread=False
        )
        try:
            for pragma in (
                "synchronous = FULL",
                "foreign_keys = ON",
                "secure_delete = ON",
                f"cache_size = -{_READER_CACHE_KB}",
                f"journal_size_limit = {_LOG_BYTES_KEPT}",
            ):
                _when_free(db, f"PRAGMA {pragma}")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _format(self, db: Connection) -> int:
        """0 for an empty file. One that is no store is refused before a byte of it changes."""
        application, version, tables = _when_free(
            db,
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version",
        )
        if not (application or version or tables) and self._address.stat().st_size != 1:
            return 0  # SQLite takes a file of one byte for an empty one
        if application != APPLICATION_ID:
            raise StoreError(f"{self.path}: {_CAUSES[sqlite3.SQLITE_NOTADB]}.")
        if version > FORMAT:
            raise StoreError(f"{self.path} was written by a newer samestory. Upgrade to use it.")
        return int(version)

    def _bring_up_to_date(self, db: Connection) -> None:
        """Create the store or migrate it, in one transaction."""
        db.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        _when_free(db, "PRAGMA journal_mode = WAL")
        _when_free(db, "BEGIN IMMEDIATE")
        version = self._format(db)  # another process may have been quicker
        migrations = [f"to_format_{number}.sql" for number in range(version + 1, FORMAT + 1)]
        for script in migrations if version else ["schema.sql"]:
            _run_script(db, script)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT}")
        db.commit()


def _run_script(db: Connection, name: str) -> None:
    """`executescript` would end the transaction."""
    statement = ""
    for line in files(__package__).joinpath(name).read_text("utf-8").splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _when_free(db: Connection, statement: str) -> Any:
    """Waits as long as it takes. SQLite's own wait has an end, and Ctrl-C cannot break it."""
    while True:
        try:
            return next(iter(db.execute(statement).fetchall()), None)
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(_SECONDS_BETWEEN_TRIES)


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
