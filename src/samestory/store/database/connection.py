"""The SQLite file: recognising it, creating it, and transactions on it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from samestory.errors import StoreError
from samestory.store.database.schema import create_tables
from samestory.store.database.sql import take_numbers

FORMAT = 3
APPLICATION_ID = int.from_bytes(b"smst")

_OLDEST_SQLITE = (3, 35)
_IDLE_CONNECTIONS = 4
# Encodings take about 2 kB, and would leave a quarter of a smaller page empty.
_PAGE_BYTES = 16384
_WRITER_CACHE_KB = 128_000
_READER_CACHE_KB = 8_000
_LOG_BYTES_KEPT = 64_000_000
_SECONDS_BETWEEN_TRIES = 0.01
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
            # Writers that follow each other without a pause leave no room for the one below.
            if self._log_bytes() > _LOG_BYTES_KEPT:
                _when_free(db, "BEGIN IMMEDIATE")
                db.rollback()
                self._checkpoint(db)
            _when_free(db, "BEGIN IMMEDIATE")
            db.execute(f"PRAGMA cache_size = -{_WRITER_CACHE_KB}")
            try:
                yield db
                take_numbers(db, "revision", 1)
                db.commit()
            finally:
                db.rollback()
                db.execute(f"PRAGMA cache_size = -{_READER_CACHE_KB}")
            self._checkpoint(db)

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
                "wal_autocheckpoint = 0",  # see `_checkpoint`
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
        if not version:
            create_tables(db)
        elif version < FORMAT:
            from samestory.store.migration import migrate

            migrate(db)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT}")
        db.commit()
        self._checkpoint(db)

    def _checkpoint(self, db: Connection) -> None:
        """Copy the log into the file, while `db` keeps all writers out.

        Up to SQLite 3.51.2, a checkpoint that runs beside another connection's commit can lose
        pages (the WAL-reset bug), and the automatic checkpoints hold no lock against that.
        """
        # What was committed is safe in the log, so a busy or full disk can wait for the next.
        with suppress(sqlite3.OperationalError, StoreError):
            db.execute("BEGIN IMMEDIATE")
            with self._connection() as other:
                other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        db.rollback()

    def _log_bytes(self) -> int:
        with suppress(OSError):
            return Path(f"{self._address.resolve()}-wal").stat().st_size
        return 0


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
