"""Plain functions as Ray tasks. Ray runs a task again if its worker dies."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import ray

Result = TypeVar("Result")
Reference = Any
"""A `ray.ObjectRef`. A task that is given one gets its value."""


def _call(function: Callable[..., Result], *arguments: Any) -> Result:
    return function(*arguments)


def _iterate(function: Callable[..., Iterable[Result]], *arguments: Any) -> Iterator[Result]:
    yield from function(*arguments)


_remote_call, _remote_iterate = ray.remote(_call), ray.remote(_iterate)


def start(function: Callable[..., Any], *arguments: Any) -> Reference:
    return _remote_call.remote(function, *arguments)


def start_stream(function: Callable[..., Iterable[Any]], *arguments: Any) -> Iterable[Reference]:
    """A reference for each value that the function yields."""
    stream: Iterable[Reference] = _remote_iterate.remote(function, *arguments)
    return stream


def fetch(reference: Reference) -> Any:
    return ray.get(reference)


def results(function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
    """Like `starmap`. It runs only a little ahead, so that results do not pile up here."""
    ahead = 2 * int(ray.cluster_resources().get("CPU", 1))
    pending: deque[Reference] = deque()
    for arguments in calls:
        pending.append(start(function, *arguments))
        if len(pending) > ahead:
            yield fetch(pending.popleft())
    while pending:
        yield fetch(pending.popleft())


def announce(step: str) -> None:
    logging.getLogger("samestory").info("%s...", step)
