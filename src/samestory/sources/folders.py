"""List the files of a folder that hold articles."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from samestory.errors import InputError
from samestory.sources.files import BLOCK, suffix_of
from samestory.sources.formats import BY_SUFFIX
from samestory.sources.options import ReadCounts

_REPORT_MARK = b'<body class="report">'


def files_in(
    folder: Path, counts: ReadCounts, name_of: Callable[[Path], str] = str
) -> Iterator[Path]:
    """Files of a known format at any depth, by name. Links to folders are not followed."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from error
    names = {entry.name for entry in entries}
    for entry in entries:
        path = Path(entry.path)
        if _is_companion(path, names) or is_report(path):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from files_in(path, counts, name_of)
        elif not entry.is_file() or suffix_of(entry.name) not in BY_SUFFIX:
            counts.note("file", f"{name_of(path)} is not of a known format and was skipped.")
        elif entry.stat().st_size or semeval_id(path):
            yield path
        else:
            counts.note("empty", f"{name_of(path)} is empty. It was skipped.")


def is_report(path: Path) -> bool:
    """Whether this is a page that `--report` wrote."""
    if path.suffix.lower() in (".html", ".htm") and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return _REPORT_MARK in file.read(BLOCK)
    return False


def semeval_id(path: Path) -> str | None:
    """The id in a path such as `00/1497493200.json`, as SemEval's downloader lays them out."""
    stem = path.stem
    is_id = stem.isdigit() and len(stem) > 2 and path.absolute().parent.name == stem[-2:]
    return stem if is_id else None


def _is_companion(path: Path, names: set[str]) -> bool:
    """Hidden and lock files, a saved page's assets, and a page that has its record beside it."""
    name = path.name
    # A file named after its headline can begin with "...".
    if (name.startswith((".", "~$")) and not name.startswith("...")) or name == "__MACOSX":
        return True
    if name.endswith("_files"):
        return any(name.removesuffix("_files") + suffix in names for suffix in (".html", ".htm"))
    if path.suffix != ".html":
        return False
    return f"{name}.json" in names or (f"{path.stem}.json" in names and bool(semeval_id(path)))
