"""Keeps what is derived from the texts in step with them and with the model."""

import logging
import sqlite3
from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

import numpy as np

from samestory.errors import InputError, MissingExtraError, StoreError
from samestory.models.folder import BUILT_IN, load_model
from samestory.models.protocol import Model
from samestory.progress import track
from samestory.store import records, vectors, words
from samestory.store.database import Database, column, save_setting, setting, value
from samestory.store.session import Session
from samestory.stories import DEFAULT_STRICTNESS

Result = TypeVar("Result")

_ARTICLES_AT_ONCE = 20_000
_INDEX_TABLES = ("centres", "cells", "words")


class Engine:
    """Runs work that needs the model, after bringing the encodings and indexes up to date."""

    def __init__(
        self, database: Database, model: Model | str | Path | None, strictness: float | None
    ) -> None:
        self._database = database
        self._chosen = model
        self._strictness = strictness
        self._was_current = False
        self._loaded: tuple[tuple[Any, Any], Model] | None = None

    @property
    def model(self) -> Model:
        with self._database.reading() as db:
            return self._model_in(db)

    def _model_in(self, db: Connection) -> Model:
        """Until its first work is done, an engine that was given no model follows the store's."""
        if self._loaded and (self._was_current or self._chosen is not None):
            return self._loaded[1]
        remembered = setting(db, "model"), setting(db, "fingerprint")
        if not self._loaded or self._loaded[0] != remembered:
            self._loaded = remembered, self._load(*remembered)
        return self._loaded[1]

    def _load(self, name: str | None, fingerprint: str | None) -> Model:
        if self._chosen is not None:
            return (
                load_model(self._chosen) if isinstance(self._chosen, str | Path) else self._chosen
            )
        try:
            if name or not fingerprint:
                return load_model(name or "fast")
            if load_model().fingerprint == fingerprint:
                return load_model()
            raise InputError("It was passed as an object, so the store does not know its folder.")
        except (InputError, MissingExtraError) as error:
            advice = "Name a model with --model or model=."
            raise StoreError(f"{self._database.path} needs its model. {error} {advice}") from error

    def read(self, work: Callable[..., Result], *arguments: Any) -> Result:
        with self._database.reading() as db:
            model = self._model_in(db)
            try:
                if self._is_encoded(db, model) and _is_indexed(db):
                    return work(self._session(db, model), *arguments)
            except Exception as error:
                if not _is_index_damage(error):
                    raise
        return self.write(work, *arguments)

    def write(self, work: Callable[..., Result], *arguments: Any) -> Result:
        with self._database.reading() as db:
            self._model_in(db)  # loaded before other writers have to wait for it
            is_new = not setting(db, "fingerprint")
        if is_new:
            # With its model and its empty indexes saved, a long first batch stops no reader.
            self._write(lambda _: None, (), rebuild=False)
        try:
            return self._write(work, arguments, rebuild=False)
        except Exception as error:
            if not _is_index_damage(error) and not _is_index_damage(error.__cause__):
                raise
        return self._write(work, arguments, rebuild=True)

    def _write(self, work: Callable[..., Result], arguments: Any, rebuild: bool) -> Result:
        with self._database.writing() as db:
            model = self._model_in(db)
            session = self._session(db, model)
            stale = not self._is_encoded(db, model)
            if stale or rebuild or not _is_indexed(db):
                _rebuild(session, encode=stale)
            save_setting(db, "fingerprint", model.fingerprint)
            save_setting(db, "strictness", session.strictness)
            if isinstance(self._chosen, str | Path):
                name = self._chosen if self._chosen in BUILT_IN else Path(self._chosen).absolute()
                save_setting(db, "model", str(name))
            elif stale:
                name = setting(db, "model") or "fast"
                save_setting(db, "model", name if self._chosen is None else None)
            result = work(session, *arguments)
        self._was_current = True
        return result

    def _session(self, db: Connection, model: Model) -> Session:
        strictness = self._strictness or setting(db, "strictness") or DEFAULT_STRICTNESS
        return Session(db, model, strictness)

    def _is_encoded(self, db: Connection, model: Model) -> bool:
        if setting(db, "fingerprint") == model.fingerprint:
            self._was_current = True
            return True
        # Two programs would otherwise encode everything again in turns.
        if self._was_current:
            raise StoreError(f"{self._database.path} now has another model. Open it again.")
        return False


def _is_indexed(db: Connection) -> bool:
    tables = column(db, "SELECT name FROM sqlite_master WHERE name IN (?, ?, ?)", *_INDEX_TABLES)
    placed = value(db, "SELECT articles FROM tallies WHERE kind = 'all'")
    return len(tables) == len(_INDEX_TABLES) and vectors.size(db) == placed


def _is_index_damage(error: BaseException | None) -> bool:
    in_words = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_CORRUPT_VTAB
    return in_words or isinstance(error, vectors.DamagedIndexError)


def _rebuild(session: Session, encode: bool) -> None:
    db = session.db
    keys = column(db, "SELECT key FROM articles WHERE problem IS NULL ORDER BY key")
    task = "Encoding the stored articles for a new model" if encode else "Rebuilding the index"
    if keys:
        logging.getLogger("samestory").info("%s.", task)
    vectors.create(db)
    words.create(db)
    for start in track(range(0, len(keys), _ARTICLES_AT_ONCE), task):
        part = keys[start : start + _ARTICLES_AT_ONCE]
        articles = records.articles(db, part, whole=True)
        if encode:
            encoded = session.model.encode(articles[key] for key in part)
            records.save_encodings(db, part, encoded.records())
        else:
            encoded = session.decode(np.array(part))
        vectors.add(db, np.array(part), encoded.vectors)
        words.add(db, articles)
