"""The store as a file: who may read it, and the locks beside it."""

import stat
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from samestory.errors import StoreError


def keep_to_owner(path: Path) -> None:
    """To be called before a secret is written. SQLite gives later logs the file's own mode."""
    for suffix in ("", "-wal", "-shm"):
        file = Path(f"{path.resolve()}{suffix}")
        try:
            with suppress(FileNotFoundError):
                if (mode := stat.S_IMODE(file.stat().st_mode)) & 0o077:
                    file.chmod(mode & 0o700)
        except PermissionError as error:
            raise StoreError(f"Only the owner of {path} can save a secret in it.") from error


def lock(path: Path, job: str) -> BaseFileLock:
    """Lets one process at a time do a job. Unlike a lease in the store, a kill frees it at once."""
    return FileLock(f"{path.resolve()}-{job}.lock")
