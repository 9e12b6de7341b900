"""One upload: its files, what the user chose about them, and the work of adding them."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Literal

from samestory.article import Article
from samestory.errors import SamestoryError
from samestory.sources.options import DateOrder, ReadCounts, ReadOptions
from samestory.sources.preview import Preview, preview_file
from samestory.sources.reading import read_articles
from samestory.store.ingest.imports import Source
from samestory.store.results import Added
from samestory.store.store import Store

Stage = Literal["waiting", "looking", "choosing", "reading", "saving", "done", "failed"]

_SECONDS_BETWEEN_REPORTS = 0.25
_UNPACK = "To choose its columns, unpack it and upload it by itself."


@dataclass
class Table:
    """The files that have the same columns. One choice serves them all."""

    paths: list[Path]
    preview: Preview
    reading: ReadOptions
    changed: bool = False
    """The user's choice is not the one that `preview` shows."""
    asks_date_order: bool = True

    def choose(self, columns: Mapping[str, str], date_order: DateOrder | None) -> None:
        """What stays as it was recognised is not pinned, so a row may still fall back on a
        second column, and another sheet may spell it otherwise."""
        changed = {f: name for f, name in columns.items() if name != self.preview.fields.get(f, "")}
        twice = {f: name for f, name in columns.items() if name and name in changed.values()}
        chosen = {**self.reading.columns, **changed, **twice}
        self.changed = bool(changed) or date_order != self.reading.date_order
        self.asks_date_order = not self.preview.needs_date_order
        self.reading = replace(self.reading, columns=chosen, date_order=date_order)


@dataclass(frozen=True)
class Progress:
    stage: Stage = "waiting"
    import_id: int | None = None
    read: int = 0
    saved: int = 0


@dataclass
class Upload:
    name: str
    folder: Path
    paths: list[Path]
    urls: list[str]
    reading: ReadOptions
    confirmed: bool = False
    """The user has seen the columns, or need not."""
    tables: list[Table] | None = None
    """None until the files have been looked at."""
    refused: dict[Path, str] = field(default_factory=dict)
    """Why nothing is read from each of these files."""
    progress: Progress = field(default_factory=Progress)
    statuses: Counter[str] = field(default_factory=Counter)
    empty_rows: int = 0
    problems: list[tuple[str, str]] = field(default_factory=list)
    """The place and cause for each row that is unreadable or holds no article."""
    unreadable: int = 0
    """How many of `problems` are not in the store."""
    notes: list[str] = field(default_factory=list)
    error: str | None = None

    def without_folder(self, text: str) -> str:
        """Where the files lie means nothing to the user."""
        return re.sub(re.escape(f"{self.folder}{os.sep}") + r"_\d+.", "", text)


def process(store: Store, report: Callable[[Progress], object], upload: Upload) -> Iterator[Upload]:
    """Take an upload as far as it goes without the user, and yield it as it then stands."""
    report(Progress("looking"))
    if _look(upload):
        upload.progress = Progress("choosing")
    elif upload.urls or len(upload.refused) < len(upload.paths):
        _Adding(store, report, upload).run()
    else:
        upload.progress = Progress("failed")
    yield upload


def _look(upload: Upload) -> bool:
    """Preview the files. True if the user has a choice to make."""
    if upload.tables is None:
        tables: dict[tuple[str, ...], Table] = {}
        for path in upload.paths:
            preview = preview_file(path, upload.reading)
            if preview.has_columns and preview.rows:
                table = Table([], preview, upload.reading)
                tables.setdefault(tuple(preview.columns), table).paths.append(path)
            elif preview.problem:
                cause = preview.problem.replace(upload.reading.advice.columns, _UNPACK)
                upload.refused[path] = upload.without_folder(cause)
        upload.tables = list(tables.values())
    if not upload.confirmed:
        return bool(upload.tables)
    changed = [table for table in upload.tables if table.changed]
    for table in changed:
        table.preview = preview_file(table.paths[0], table.reading)
    if any(
        t.preview.problem or (t.preview.needs_date_order and t.asks_date_order) for t in changed
    ):
        return True
    unusable = {p: t.preview.problem for t in upload.tables for p in t.paths if t.preview.problem}
    if unusable and not upload.urls and len(unusable) + len(upload.refused) == len(upload.paths):
        return True
    upload.refused |= dict.fromkeys(unusable, "No column was chosen as its headline, text or URL.")
    return False


class _Adding:
    def __init__(self, store: Store, report: Callable[[Progress], object], upload: Upload) -> None:
        self._store, self._report, self._upload = store, report, upload
        self._counts = ReadCounts(lenient=True)
        self._namesakes = 0

    def run(self) -> None:
        store, upload, counts = self._store, self._upload, self._counts
        format_ = Source.of([str(p) for p in upload.paths if p not in upload.refused]).format
        source = store.begin_import(Source(upload.name, "upload", format_))
        upload.progress = Progress("reading", source.id)
        self._enter("reading")
        try:
            saving = store.add_batches(self._articles(), source, on_read=self._enter)
            for batch in saving:
                self._count(batch)
        except SamestoryError as error:
            upload.error = upload.without_folder(str(error))
        if source.id and not (upload.statuses or upload.error):
            store.remove_import(source.id)
        # Only the store can tell a later version from another article with the same id.
        counts.notices.pop("id", None)
        notes = [*map(str, counts.notices.values())]
        if self._namesakes:
            notes.append(
                f"Rows whose id another article has too: {self._namesakes:,}. All are kept."
            )
        upload.notes = list(map(upload.without_folder, notes))
        unreadable = [(bad.origin, bad.cause) for bad in counts.bad_rows]
        listed = {place for place, _ in upload.problems}
        failed = [
            (url, f"not downloaded: {why}")
            for url, why in counts.downloads.failures
            if url not in listed
        ]
        upload.problems = [
            (upload.without_folder(place), upload.without_folder(cause))
            for place, cause in (*unreadable, *upload.problems, *failed)
        ]
        if source.id:
            refused = [(path.name, cause) for path, cause in upload.refused.items()]
            store.note_left_out(source.id, refused + upload.problems[: len(unreadable)])
        upload.unreadable, upload.empty_rows = len(unreadable), counts.empty_rows
        has_articles = upload.statuses.total() > upload.statuses["problem"]
        stage: Stage = "done" if has_articles and not upload.error else "failed"
        upload.progress = self._at(stage)

    def _articles(self) -> Iterator[Article]:
        upload, reported = self._upload, time.monotonic()
        chosen = {path: table.reading for table in upload.tables or () for path in table.paths}
        inputs = [(str(p), chosen.get(p)) for p in upload.paths if p not in upload.refused]
        inputs += [(url, None) for url in upload.urls]
        for reading, group in groupby(inputs, lambda given: given[1] or upload.reading):
            for article in read_articles([name for name, _ in group], reading, self._counts):
                if article.extra.get("file") == article.origin:
                    article.extra["file"] = upload.without_folder(article.origin)
                if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                    reported = time.monotonic()
                    self._enter("reading")
                yield article

    def _count(self, batch: Added) -> None:
        self._upload.statuses.update(batch.counts)
        self._upload.problems += [(p.origin or str(p.id), p.problem or "") for p in batch.problems]
        self._namesakes += sum(row.ref != row.id for row in batch.outcomes)

    def _enter(self, stage: Stage = "saving") -> None:
        self._report(self._at(stage))

    def _at(self, stage: Stage) -> Progress:
        upload, read = self._upload, self._counts.rows + len(self._counts.bad_rows)
        return Progress(stage, upload.progress.import_id, read, upload.statuses.total())
