"""Keeps translated sentences on disk for as long as downloaded pages, so that a run resumes."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from samestory.errors import SamestoryError
from samestory.sources.web.cache import KEEP_SECONDS

_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS sentences (key BLOB PRIMARY KEY, english TEXT, made REAL);
    CREATE INDEX IF NOT EXISTS sentences_by_age ON sentences (made);
"""


@dataclass(frozen=True)
class Memory:
    folder: Path | None
    """None keeps nothing."""
    translator: str
    """Tells apart the translations of different models and languages."""

    def recall(self, sentences: Iterable[str]) -> dict[str, str]:
        query = "SELECT english FROM sentences WHERE key = ?"
        with self._database() as database:
            database.execute("DELETE FROM sentences WHERE made < ?", [time.time() - KEEP_SECONDS])
            rows = ((s, database.execute(query, [self._key(s)]).fetchone()) for s in sentences)
            return {sentence: row[0] for sentence, row in rows if row}

    def keep(self, translations: Mapping[str, str]) -> None:
        with self._database() as database:
            rows = [(self._key(s), english, time.time()) for s, english in translations.items()]
            database.executemany("INSERT OR IGNORE INTO sentences VALUES (?, ?, ?)", rows)

    def _key(self, sentence: str) -> bytes:
        return sha256(f"{self.translator}\n{sentence}".encode()).digest()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        path = self.folder / "sentences.db" if self.folder else ":memory:"
        try:
            if self.folder:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=60)) as database, database:
                database.executescript(_SCHEMA)
                yield database
        except (OSError, sqlite3.Error) as error:
            raise SamestoryError(f"Translations cannot be kept in {path}: {error}.") from error
