"""Downloaded pages on disk, so that an interrupted run resumes."""

import hashlib
import os
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import diskcache
import msgspec
from platformdirs import user_cache_path

from samestory.errors import InputError
from samestory.sources.web.options import CACHE_VARIABLE

KEEP_SECONDS = 7 * 24 * 3600
MAX_BYTES = 5_000_000_000
_FAILURES = (OSError, sqlite3.Error, diskcache.Timeout)


class Copy(msgspec.Struct, frozen=True):
    """A downloaded page that held an article."""

    method: str
    url: str
    content_type: str
    html: bytes


def cache_root(folder: Path | None) -> Path:
    return Path(folder or os.environ.get(CACHE_VARIABLE) or user_cache_path("samestory"))


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """Never unpickles, so whoever can write to the cache cannot run code through it."""

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        is_pickle = mode == diskcache.core.MODE_PICKLE
        return b"" if is_pickle else super().fetch(mode, filename, value, read)


class PageCache:
    """A damaged page is a miss. So is every page, if the default folder cannot be written."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = cache_root(folder) / "pages"
        self._is_named = bool(folder or os.environ.get(CACHE_VARIABLE))
        self._cache: Any = None
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Version 0.1.0 kept a file for each page, those behind a password too.
            for file in self._folder.glob("*.samestory"):
                file.unlink(missing_ok=True)
            # A write-ahead log does not work in a home folder on a network drive.
            with diskcache.Cache(
                self._folder, disk=_BytesOnly, size_limit=MAX_BYTES, sqlite_journal_mode="truncate"
            ) as cache:
                cache.expire()
            self._cache = cache
        except _FAILURES as error:
            self._fail(error)

    def get(self, key: str) -> Copy | None:
        if self._cache is not None:
            # Leaving the block closes this thread's connection.
            with suppress(*_FAILURES, zlib.error, msgspec.DecodeError), self._cache as cache:
                packed = cache.get(_digest(key), b"")
                return msgspec.msgpack.decode(zlib.decompress(packed), type=Copy)
        return None

    def put(self, key: str, copy: Copy) -> None:
        if self._cache is not None:
            packed = zlib.compress(msgspec.msgpack.encode(copy), 1)
            try:
                with self._cache as cache:
                    cache.set(_digest(key), packed, KEEP_SECONDS)
            except _FAILURES as error:
                self._fail(error)

    def _fail(self, error: Exception) -> None:
        if self._is_named:
            cause = getattr(error, "strerror", error)
            raise InputError(
                f"{self._folder}: the download cache cannot be written ({cause}). "
                f"Delete it, or set {CACHE_VARIABLE} to another folder."
            ) from error


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
