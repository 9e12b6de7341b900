"""Keeps translated sentences on disk, so that none is translated twice."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from samestory.errors import SamestoryError


@dataclass(frozen=True)
class Memory:
    folder: Path | None
    """None keeps nothing."""
    translator: str
    """Tells apart the translations of different models and languages."""

    def recall(self, sentences: Iterable[str]) -> dict[str, str]:
        query = "SELECT english FROM translations WHERE key = ?"
        with self._database() as database:
            rows = ((s, database.execute(query, [self._key(s)]).fetchone()) for s in sentences)
            return {sentence: row[0] for sentence, row in rows if row}

    def keep(self, translations: Mapping[str, str]) -> None:
        with self._database() as database:
            rows = [(self._key(sentence), english) for sentence, english in translations.items()]
            database.executemany("INSERT OR IGNORE INTO translations VALUES (?, ?)", rows)

    def _key(self, sentence: str) -> bytes:
        return sha256(f"{self.translator}\n{sentence}".encode()).digest()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        path = self.folder / "sentences.db" if self.folder else ":memory:"
        try:
            if self.folder:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=60)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS translations (key BLOB PRIMARY KEY, english TEXT)"
                )
                yield database
        except (OSError, sqlite3.Error) as error:
            raise SamestoryError(f"Translations cannot be kept in {path}: {error}.") from error
