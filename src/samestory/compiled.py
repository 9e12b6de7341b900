"""Compiled loops, and running them on all cores."""

import logging
import os
import tempfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


def kernel(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk.

    Kernels release the GIL and run on plain threads. Numba's own thread pool is not used: it is
    not safe to enter from several threads, and on macOS it clashes with the OpenMP of PyTorch.
    """
    # Numba's cache notices a change only in a kernel's own file, and not in what it calls.
    function.__qualname__ += f"_{_folder_stamp(Path(function.__code__.co_filename).parent)}"
    relaxed = {"reassoc", "contract", "nsz"}
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath=relaxed)
    try:
        compiled.enable_caching()
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        with suppress(OSError, RuntimeError):
            numba.config.CACHE_DIR = _private_folder()  # type: ignore[attr-defined]
            compiled.enable_caching()
    return cast(Function, compiled)


@cache
def _private_folder() -> str:
    """A lasting folder among the temporary files. Numba runs what it holds, so it must be ours."""
    user = os.getuid() if hasattr(os, "getuid") else None  # on Windows each user has their own
    folder = Path(tempfile.gettempdir(), f"samestory-kernels-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if user is not None and (found.st_uid != user or found.st_mode & 0o077):
        raise PermissionError(folder)
    return str(folder)


@cache
def _folder_stamp(folder: Path) -> str:
    return f"{zlib.crc32(b''.join(map(Path.read_bytes, sorted(folder.glob('*.py'))))):08x}"


def _count_bits(_context: Any, value: Any) -> Any:
    return value(value), lambda _context, builder, _signature, values: builder.ctpop(values[0])


count_bits = cast(Callable[[Any], Any], intrinsic(_count_bits))


@kernel
def dot(a: NDArray[np.int8], b: NDArray[np.int8]) -> np.int32:
    total = np.int32(0)
    for index in range(len(a)):
        total = np.int32(total + np.int32(a[index]) * np.int32(b[index]))
    return total


def cores() -> int:
    if os.environ.get("SAMESTORY_THREADS", "").isdecimal():
        return max(int(os.environ["SAMESTORY_THREADS"]), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(
    function: Callable[[Item], Result], items: Iterable[Item], most: int | None = None
) -> Iterator[Result]:
    """Like `map`, on threads. It reads only a little ahead, so streams stay streams."""
    workers = min(cores(), most or cores())
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def announce_compiling(function: Any) -> None:
    """Say so if this kernel has never been compiled here, since the wait is then unusual."""
    folder = function.stats.cache_path
    kept = folder and any(Path(folder).glob(f"*.{function.__qualname__}-*.nbi"))
    if not function.signatures and not kept:
        logging.getLogger("samestory").info("First run: compiling for this processor, once.")
