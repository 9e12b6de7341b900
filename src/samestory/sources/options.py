"""The settings of reading, and its tally."""

import sys
import traceback
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from samestory.errors import InputError
from samestory.sources.advice import FOR_COMMANDS, Advice
from samestory.sources.web.options import DownloadCounts, DownloadOptions


class DateOrder(StrEnum):
    """How to read a date such as 01/02/03."""

    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How inputs are read. The defaults suit nearly every file."""

    encoding: str | None = None
    """The encoding of text files; detected by default."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column for an article field, such as `{"title": "Kop"}`. `""` means there is none."""
    date_order: DateOrder | None = None
    """By default the other dates in the file settle it."""
    sheet: str | None = None
    """A workbook's sheet; by default every sheet that holds a recognised table."""
    fetch: bool = False
    """Download the body of a row that has a URL and a headline."""
    offline: bool = False
    """Download nothing, not even a row that has only a URL."""
    keep_rows: bool = False
    """Give each article that comes from a table its `row`, as it was given."""
    output: Path | None = None
    """The run's own output, which is left out where it lies in an input folder."""
    download: DownloadOptions = field(default_factory=DownloadOptions)
    advice: Advice = FOR_COMMANDS
    """How messages name the remedies."""


DEFAULT_OPTIONS = ReadOptions()


@dataclass(slots=True)
class Notice:
    """Something the user should know: the first case in words, and how many there were."""

    first: str
    count: int = 0

    def __str__(self) -> str:
        return self.first + (f" ({self.count - 1:,} more like it.)" if self.count > 1 else "")


@dataclass(frozen=True, slots=True)
class BadRow:
    """A row, or a whole file, that could not be read."""

    origin: str
    """The file and the row, as in `news.csv, row 12`."""
    message: str
    """The sentence that would have stopped a strict run."""

    @property
    def cause(self) -> str:
        return self.message.removeprefix(self.origin).lstrip(":, ")


@dataclass(slots=True)
class ReadCounts:
    """What a run read, skipped and could not use."""

    rows: int = 0
    empty_rows: int = 0
    problems: int = 0
    """Counted by whoever cleans the articles, since cleaning finds most problems."""
    notices: dict[str, Notice] = field(default_factory=dict)
    downloads: DownloadCounts = field(default_factory=DownloadCounts)
    lenient: bool = False
    """Collect what cannot be read in `bad_rows`, and go on. By default it stops the run."""
    bad_rows: list[BadRow] = field(default_factory=list)

    def reject(self, origin: str, error: InputError) -> None:
        if not self.lenient:
            raise error from None
        self.bad_rows.append(BadRow(origin, str(error)))

    def note(self, kind: str, message: str) -> None:
        if kind not in self.notices:
            self.notices[kind] = Notice(message)
        self.notices[kind].count += 1

    def notes(self) -> list[str]:
        """A sentence for each failed download and each kind of notice."""
        failed = [f"Could not download {url}: {reason}." for url, reason in self.downloads.failures]
        return [*failed, *(f"Note: {notice}" for notice in self.notices.values())]

    def warn(self) -> None:
        """Tell a Python caller what a command would print."""
        for message in self.notes():
            warnings.warn(message, stacklevel=_level_of_caller())


def _level_of_caller() -> int:
    """Articles are read deep inside generators, and a warning should name the user's line."""
    names = (f.f_globals.get("__name__", "") for f, _ in traceback.walk_stack(sys._getframe(1)))
    return next((n for n, name in enumerate(names, 1) if not name.startswith("samestory.")), 1)
