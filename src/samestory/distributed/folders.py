"""A folder of Parquet parts as an output: complete, or not there at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from samestory.errors import SamestoryError
from samestory.outputs.writing import check_output, check_writable


def is_folder_output(path: Path | None) -> bool:
    return path is not None and str(path) != "-" and path.suffix.lower() in ("", ".parquet")


def part_path(folder: Path, key: int) -> Path:
    """The names sort in the order of the rows."""
    return folder / f"samestory-{key:012}.parquet"


def check_destination(path: Path | None) -> None:
    """Only an earlier output is ever replaced, and never a folder of other things."""
    if path is None or not is_folder_output(path):
        check_output(path)
    elif path.is_dir():
        if other := next((p for p in path.iterdir() if not p.match("samestory-*.parquet")), None):
            raise SamestoryError(f"{path} cannot be replaced: it holds {other.name}.")
        check_writable(part_path(path.resolve().parent, 0))
    elif path.exists() and not path.suffix:
        raise SamestoryError(f"{path} cannot be written as a folder: it is a file.")
    else:
        check_writable(path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, which takes the place of `path` only if the block succeeds."""
    target = path.resolve()
    work = target.with_name(f".samestory-{os.urandom(6).hex()}")
    draft, earlier = work / "draft", work / "earlier"
    try:
        draft.mkdir(parents=True)
        if target.is_dir():
            shutil.copymode(target, draft)
        yield draft
        check_destination(path)
        try:
            if target.exists():
                target.rename(earlier)
            draft.rename(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)
    except OSError as error:
        raise SamestoryError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(work, ignore_errors=True)
