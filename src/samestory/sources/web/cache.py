"""Downloaded pages on disk, so that an interrupted run resumes."""

import hashlib
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

from samestory.errors import InputError
from samestory.sources.web.options import CACHE_VARIABLE

KEEP_SECONDS = 7 * 24 * 3600


class Copy(msgspec.Struct, frozen=True):
    """A downloaded page that held an article."""

    method: str
    url: str
    content_type: str
    html: bytes


def cache_root(folder: Path | None) -> Path:
    return Path(folder or os.environ.get(CACHE_VARIABLE) or user_cache_path("samestory"))


class PageCache:
    """One compressed file for each page. A damaged or half-written file is a miss."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = cache_root(folder) / "pages"
        try:
            # Pages behind a password are kept too, so other users stay out.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self._unusable(error) from error
        for file in self._folder.glob("*.samestory"):
            with suppress(OSError):
                if time.time() - file.stat().st_mtime > KEEP_SECONDS:
                    file.unlink()

    def get(self, key: str) -> Copy | None:
        try:
            return msgspec.msgpack.decode(zlib.decompress(self._file(key).read_bytes()), type=Copy)
        except (OSError, zlib.error, msgspec.DecodeError):
            return None

    def put(self, key: str, copy: Copy) -> None:
        try:
            self._file(key).write_bytes(zlib.compress(msgspec.msgpack.encode(copy), 1))
        except OSError as error:
            raise self._unusable(error) from error

    def _file(self, key: str) -> Path:
        digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()
        return self._folder / f"{digest}.samestory"

    def _unusable(self, error: OSError) -> InputError:
        return InputError(
            f"{self._folder}: the download cache cannot be written ({error.strerror}). "
            f"Set {CACHE_VARIABLE} to another folder."
        )
