"""Adds uploads and lists of URLs to the store in the background, one job at a time."""

import logging
import os
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import IO, Literal

from fastapi import HTTPException

from samestory.article import Article
from samestory.errors import NotFoundError, SamestoryError
from samestory.plurals import counted
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.reading import read_articles
from samestory.store.ingest.imports import Source
from samestory.store.results import Outcome
from samestory.store.store import Store

_KEPT = 20
_LONGEST_NAME = 60
_UNFIT_FOR_A_NAME = re.compile(r"[^\w. ()+-]|^[. ]+|[. ]+$")
_WINDOWS_DEVICE = re.compile(r"^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", re.IGNORECASE)


@dataclass
class Job:
    name: str
    reading: ReadOptions
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    read: ReadCounts = field(default_factory=ReadCounts)
    statuses: Counter[str] = field(default_factory=Counter)
    """Of the rows saved so far."""
    problems: list[Outcome] = field(default_factory=list)
    error: str | None = None

    @property
    def ended(self) -> bool:
        return self.state in ("done", "failed")


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._jobs: list[Job] = []
        self._lock = Lock()
        self._worker = ThreadPoolExecutor(1)
        self._closed = False

    def close(self) -> None:
        """Drops the waiting jobs, and ends the running one. The batches that it saved stand."""
        self._closed = True
        self._worker.shutdown(cancel_futures=True)

    def latest(self) -> list[Job]:
        return self._jobs

    def get(self, id: str) -> Job:
        for job in self._jobs:
            if job.id == id:
                return job
        raise NotFoundError("There is no such upload. They are forgotten when the server stops.")

    def start(
        self, files: Sequence[tuple[str, IO[bytes]]], urls: Sequence[str], reading: ReadOptions
    ) -> Job:
        names = [_harmless(name) for name, _ in files]
        title = names[0] if len(names) == 1 else f"{len(names):,} files" if names else ""
        links = counted(len(urls), "URL") if urls else ""
        job = Job(" and ".join(filter(None, (title, links))), reading)
        folder = TemporaryDirectory(prefix="samestory-", ignore_cleanup_errors=True)
        paths = [Path(folder.name, f"_{number}", name) for number, name in enumerate(names)]
        for path, (_, content) in zip(paths, files, strict=True):
            path.parent.mkdir()
            with path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        with self._lock:
            if len(self._jobs) == _KEPT and not self._jobs[-1].ended:
                folder.cleanup()
                raise HTTPException(429, f"{_KEPT} uploads are waiting already. Try again later.")
            self._jobs = [job, *self._jobs[: _KEPT - 1]]
            self._worker.submit(self._run, job, [*map(str, paths), *urls], folder)
        return job

    def _run(self, job: Job, inputs: list[str], folder: TemporaryDirectory[str]) -> None:
        # Where the uploads lie means nothing to the user.
        place = re.compile(re.escape(folder.name + os.sep) + r"_\d+.")
        job.state = "running"
        try:
            read = read_articles(inputs, replace(job.reading, keep_rows=True), job.read)
            articles = _renamed(self._while_open(read), place)
            for batch in self._store.add_batches(articles, Source(job.name, "upload")):
                job.statuses = job.statuses + batch.counts
                job.problems += batch.problems
        except SamestoryError as error:
            job.error = place.sub("", str(error))
        except Exception:
            logging.getLogger("samestory").exception("Adding %s failed.", job.name)
            job.error = "An unexpected error stopped it. The server's log has the details."
        folder.cleanup()
        for notice in job.read.notices.values():
            notice.first = place.sub("", notice.first)
        job.state = "failed" if job.error else "done"

    def _while_open(self, articles: Iterable[Article]) -> Iterator[Article]:
        for article in articles:
            if self._closed:
                raise SamestoryError("The server was stopped.")
            yield article


def _renamed(articles: Iterable[Article], place: re.Pattern[str]) -> Iterator[Article]:
    for article in articles:
        if article.extra.get("file") == article.origin:
            article.extra["file"] = place.sub("", article.origin)
        article.origin = place.sub("", article.origin)
        yield article


def _harmless(name: str) -> str:
    """An upload's name is only a label and an extension, never a place on this machine."""
    last = re.split(r"[/\\]", name)[-1][-_LONGEST_NAME:]
    return _WINDOWS_DEVICE.sub("_", _UNFIT_FOR_A_NAME.sub("_", last)) or "upload"
