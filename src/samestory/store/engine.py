"""Keeps what is derived from the texts in step with them and with the model."""

import logging
import sqlite3
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

import numpy as np

from samestory.errors import InputError, MissingExtraError, MissingModelError, StoreError
from samestory.models.folder import BUILT_IN, load_model
from samestory.models.protocol import Model
from samestory.progress import track
from samestory.store import records
from samestory.store.browse import catalog
from samestory.store.database.connection import Database
from samestory.store.database.sql import IN_LIST, column, listed, save_setting, setting, value
from samestory.store.ingest.entries import save_encodings
from samestory.store.search import vectors, words
from samestory.store.session import Session
from samestory.store.storylines import index as storyline_index
from samestory.store.storylines import updating as storylines
from samestory.stories.strictness import DEFAULT_STRICTNESS

Result = TypeVar("Result")

_ARTICLES_AT_ONCE = 20_000
_INDEX_TABLES = ("centres", "cells", *words.TABLES)


class Engine:
    """Runs work that needs a model, after bringing the encodings and indexes up to date.

    The given model and strictness become the store's own only in a write that `adopt`s them.
    """

    def __init__(
        self, database: Database, model: Model | str | Path | None, strictness: float | None
    ) -> None:
        self._database = database
        self._given = model
        self._strictness = strictness
        self._remembered: tuple[tuple[Any, Any], Model] | None = None
        self._once_current: set[str] = set()

    @cached_property
    def _chosen(self) -> Model | None:
        return load_model(self._given) if isinstance(self._given, str | Path) else self._given

    @property
    def model(self) -> Model:
        with self._database.reading() as db:
            return self._model_in(db, adopt=True)

    def read(self, work: Callable[..., Result], *arguments: Any) -> Result:
        with self._database.reading() as db:
            session = self._session(db, adopt=False)
            try:
                if self._is_encoded(session) and _is_indexed(db):
                    return work(session, *arguments)
            except Exception as error:
                if not _is_index_damage(error):
                    raise
        return self.write(work, *arguments)

    def write(self, work: Callable[..., Result], *arguments: Any, adopt: bool = False) -> Result:
        with self._database.reading() as db:
            self._session(db, adopt)  # the model loads before other writers have to wait for it
            is_new = not setting(db, "fingerprint")
        if is_new:
            # With its model and its empty indexes saved, a long first batch stops no reader.
            self._write(lambda _: None, (), adopt, rebuild=False)
        try:
            return self._write(work, arguments, adopt, rebuild=False)
        except Exception as error:
            if not _is_index_damage(error) and not _is_index_damage(error.__cause__):
                raise
        return self._write(work, arguments, adopt, rebuild=True)

    def _write(
        self, work: Callable[..., Result], arguments: Any, adopt: bool, rebuild: bool
    ) -> Result:
        with self._database.writing() as db:
            session = self._session(db, adopt)
            stale = not self._is_encoded(session)
            if stale or rebuild or not _is_indexed(db):
                _rebuild(session, encode=stale)
            self._remember(session, self._given if adopt else None, stale)
            if adopt:
                save_setting(db, "strictness", session.strictness)
            if stale:
                storyline_index.clear(db)
            storylines.update(session)  # for a migrated store, or a new model
            result = work(session, *arguments)
            storylines.update(session)
            catalog.save(db)
        self._once_current.add(session.model.fingerprint)
        return result

    @staticmethod
    def _remember(session: Session, given: Model | str | Path | None, stale: bool) -> None:
        db = session.db
        save_setting(db, "fingerprint", session.model.fingerprint)
        if isinstance(given, str | Path):
            save_setting(db, "model", str(given if given in BUILT_IN else Path(given).absolute()))
        elif stale:
            save_setting(db, "model", (setting(db, "model") or "fast") if given is None else None)

    def _session(self, db: Connection, adopt: bool) -> Session:
        model = self._model_in(db, adopt)
        strictness = self._strictness or setting(db, "strictness") or DEFAULT_STRICTNESS
        return Session(db, model, strictness, None if self._chosen is model else self._chosen)

    def _model_in(self, db: Connection, adopt: bool) -> Model:
        """The chosen model if it is adopted or can read the encodings, and else the store's."""
        name, fingerprint = remembered = setting(db, "model"), setting(db, "fingerprint")
        if self._chosen is not None and (adopt or self._chosen.fingerprint == fingerprint):
            return self._chosen
        loaded = self._remembered
        if not loaded or loaded[0] != remembered:
            loaded = self._remembered = remembered, self._load(name, fingerprint)
        return loaded[1]

    def _load(self, name: str | None, fingerprint: str | None) -> Model:
        try:
            if name or not fingerprint:
                return load_model(name or "fast")
            if load_model().fingerprint == fingerprint:
                return load_model()
            raise InputError("It was passed as an object, so the store does not know its folder.")
        except (InputError, MissingExtraError) as error:
            advice = "Name it with --model or model=, or switch the store with `add --model`."
            message = f"{self._database.path} needs its model. {error} {advice}"
            raise MissingModelError(message) from error

    def _is_encoded(self, session: Session) -> bool:
        fingerprint = session.model.fingerprint
        if setting(session.db, "fingerprint") == fingerprint:
            self._once_current.add(fingerprint)
            return True
        # Two programs would otherwise encode everything again in turns.
        if fingerprint in self._once_current:
            raise StoreError(f"{self._database.path} now has another model. Open it again.")
        return False


def _is_indexed(db: Connection) -> bool:
    tables = column(
        db, f"SELECT name FROM sqlite_master WHERE name {IN_LIST}", listed(_INDEX_TABLES)
    )
    placed = value(db, "SELECT articles FROM totals")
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
            save_encodings(db, part, encoded.records())
        else:
            encoded = session.decode(np.array(part))
        vectors.add(db, np.array(part), encoded.vectors)
        words.add(db, session.model, articles)
