"""Keeps the uploads, and works on them in the background, one at a time."""

import logging
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import IO

from fastapi import HTTPException

from samestory.errors import SamestoryError
from samestory.plurals import counted
from samestory.sources.advice import FOR_WEB
from samestory.sources.options import ReadOptions
from samestory.store.store import Store
from samestory.store.worker import Worker, Yield
from samestory.web.uploads import Progress, Upload, process

_KEPT = 20
_NAMED = 3
# Less than this, with nothing to download, is added sooner than a process starts.
_SMALL_BYTES = 50_000
_SECONDS_AWAITED = 0.5
_LONGEST_NAME = 60
_UNFIT_FOR_A_NAME = re.compile(r"[^\w. ()+-]|^[. ]+|[. ]+$")
_WINDOWS_DEVICE = re.compile(r"^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", re.IGNORECASE)


@dataclass
class Job:
    upload: Upload
    """Replaced as a whole at each step, so that a page never shows half of one."""
    folder: TemporaryDirectory[str]
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def is_busy(self) -> bool:
        return self.upload.progress.stage not in ("choosing", "done", "failed")

    def advance(self, progress: Progress) -> None:
        self.upload = replace(self.upload, progress=progress)


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._jobs: list[Job] = []
        self._lock = Lock()
        self._queue = ThreadPoolExecutor(1)
        self._worker = Worker(store)

    def close(self) -> None:
        """Drops the waiting jobs, and ends the running one. The batches that it saved stand."""
        self._queue.shutdown(wait=False, cancel_futures=True)
        self._worker.close()
        self._queue.shutdown()
        for job in self._jobs:
            job.folder.cleanup()

    def latest(self) -> list[Job]:
        return self._jobs

    def get(self, id: str) -> Job | None:
        return next((job for job in self._jobs if job.id == id), None)

    def of_import(self, id: int) -> Job | None:
        return next((job for job in self._jobs if job.upload.progress.import_id == id), None)

    def start(
        self,
        files: Sequence[tuple[str, IO[bytes]]],
        urls: Sequence[str],
        reading: ReadOptions,
        confirmed: bool = False,
    ) -> Job:
        names = [harmless(name) for name, _ in files]
        title = ", ".join(names) if len(names) <= _NAMED else f"{len(names):,} files"
        name = " and ".join(filter(None, (title, counted(len(urls), "URL") if urls else "")))
        folder = TemporaryDirectory(prefix="samestory-", ignore_cleanup_errors=True)
        paths = [Path(folder.name, f"_{number}", name) for number, name in enumerate(names)]
        for path, (_, content) in zip(paths, files, strict=True):
            path.parent.mkdir()
            with path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        reading = replace(reading, keep_rows=True, advice=FOR_WEB)
        job = Job(Upload(name, Path(folder.name), paths, list(urls), reading, confirmed), folder)
        with self._lock:
            if len(self._jobs) == _KEPT:
                if not (idle := [other for other in self._jobs if not other.is_busy]):
                    folder.cleanup()
                    raise HTTPException(429, f"{_KEPT} uploads are waiting already. Try later.")
                ended = [other for other in idle if other.upload.progress.stage != "choosing"]
                self._forget((ended or idle)[-1])
            self._jobs = [job, *self._jobs]
        self._submit(job)
        return job

    def confirm(self, job: Job, choose: Callable[[Upload], None]) -> None:
        """Go on with what the user chose. A second click changes nothing."""
        with self._lock:
            if job.upload.progress.stage != "choosing" or job not in self._jobs:
                return
            choose(job.upload)
            job.upload = replace(job.upload, confirmed=True, progress=Progress())
        self._submit(job)

    def discard(self, job: Job) -> None:
        with self._lock:
            if job.upload.progress.stage == "choosing":
                self._forget(job)

    def _forget(self, job: Job) -> None:
        self._jobs = [other for other in self._jobs if other is not job]
        job.folder.cleanup()

    def _submit(self, job: Job) -> None:
        """What is quick is then over before its page is shown."""
        wait([self._queue.submit(self._run, job)], _SECONDS_AWAITED)

    def _run(self, job: Job) -> None:
        upload = replace(job.upload)
        try:
            steps: Iterable[Upload | Progress]
            size = sum(path.stat().st_size for path in upload.paths)
            if size > _SMALL_BYTES or not upload.reading.offline:
                steps = self._worker.run(process, Yield, upload)
            else:
                steps = process(self._store, job.advance, upload)
            for step in steps:
                if isinstance(step, Progress):
                    job.advance(step)
                else:
                    upload = step
        except Exception as error:
            cause = str(error)
            if not isinstance(error, SamestoryError):
                logging.getLogger("samestory").exception("Adding %s failed.", upload.name)
                cause = "An unexpected error stopped it. The server's log has the details."
            failed = replace(job.upload.progress, stage="failed")
            upload = replace(upload, progress=failed, error=upload.without_folder(cause))
        if upload.progress.stage != "choosing":
            job.folder.cleanup()
        job.upload = upload


def harmless(name: str) -> str:
    """An upload's name is only a label and an extension, never a place on this machine."""
    last = re.split(r"[/\\]", name)[-1][-_LONGEST_NAME:]
    return _WINDOWS_DEVICE.sub("_", _UNFIT_FOR_A_NAME.sub("_", last)) or "upload"
