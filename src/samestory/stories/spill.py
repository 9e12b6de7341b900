"""Encodes a collection. A large one is kept in temporary files, and loaded a part at a time."""

import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from threading import Lock
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.compiled import map_on_cores
from samestory.errors import SamestoryError
from samestory.models.protocol import Encoded, Model, Rows
from samestory.stories.shards import Result, Sharded, Task, time_ranks

SHARD_SIZE = 8192
_IN_MEMORY = 3 * SHARD_SIZE
_RECORDS_AT_ONCE = 4096
_TASKS_AT_ONCE = 2  # one loads while the other computes, on all cores


def encode_collection(
    model: Model, articles: Iterable[Article], files: ExitStack
) -> Encoded | Sharded:
    """The result can be used until `files` is closed."""
    remaining = iter(articles)
    encoded = model.encode(islice(remaining, _IN_MEMORY))
    if len(encoded.days) < _IN_MEMORY:
        return encoded
    has_reranker, sketches, days = encoded.fast is not encoded, bytearray(), bytearray()
    new_file: Callable[[], IO[Any]] = partial(tempfile.TemporaryFile, "w+b", 0)
    records, vectors = files.enter_context(new_file()), files.enter_context(new_file())
    spill = _Spill(model, records, vectors, encoded.vectors.shape[1])
    while len(encoded.days):
        spill.append(encoded)
        sketches += encoded.sketches.tobytes()
        days += encoded.days.tobytes()
        encoded = model.encode(islice(remaining, _RECORDS_AT_ONCE))
    all_days = np.frombuffer(days, np.float64)
    spill.ranks = time_ranks(all_days)
    all_sketches = np.frombuffer(sketches, np.uint16).reshape(len(all_days), -1)
    return Sharded(spill, all_sketches, all_days, has_reranker)


class _Spill:
    """`Shards` on this machine. The files are read and not mapped, since mapped pages count as
    the memory of the process."""

    def __init__(self, model: Model, records: IO[bytes], vectors: IO[bytes], width: int) -> None:
        self.size, self.ranks = SHARD_SIZE, np.empty(0, np.int64)
        self._model, self._records, self._vectors, self._width = model, records, vectors, width
        self._offsets, self._lock = array("q", [0]), Lock()

    def append(self, encoded: Encoded) -> None:
        records = encoded.records()
        self._offsets.extend((self._offsets[-1] + np.cumsum([*map(len, records)])).tolist())
        try:
            for file, parts in ((self._records, records), (self._vectors, [encoded.vectors.data])):
                with open(file.fileno(), "wb", closefd=False) as buffered:
                    buffered.writelines(parts)
        except OSError as error:
            raise SamestoryError(
                f"So many articles need about 4 kB each in {tempfile.gettempdir()}: "
                f"{error.strerror}. Set TMPDIR to a folder with more room."
            ) from error

    def map_vectors(self, step: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        return (step(self._load_vectors(rows), *arguments) for rows, *arguments in tasks)

    def map_encoded(self, step: Callable[..., Result], tasks: Iterable[Task]) -> Iterator[Result]:
        def run(task: Task) -> Result:
            return step(self._model.decode(self._load_records(task[0])), *task[1:])

        return map_on_cores(run, tasks, _TASKS_AT_ONCE)

    def _load_records(self, rows: Rows) -> Iterator[bytes]:
        offsets, file = self._offsets, self._records
        with self._lock:
            for row in rows.tolist():
                file.seek(offsets[row])
                yield file.read(offsets[row + 1] - offsets[row])

    def _load_vectors(self, rows: Rows) -> NDArray[np.int8]:
        vectors = np.empty((len(rows), self._width), np.int8)
        file: Any = self._vectors
        for vector, offset in zip(vectors, (rows * self._width).tolist(), strict=True):
            file.seek(offset)
            file.readinto(vector)
        return vectors
