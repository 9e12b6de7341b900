"""Progress bars on standard error. They are off unless a command turns them on."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_display: "ContextVar[Progress | None]" = ContextVar("display", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Draw bars for the work done inside, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


def track(
    items: Iterable[Item],
    description: str,
    total: int | None = None,
    size: Callable[[Item], int] | None = None,
) -> Iterator[Item]:
    """Yield the items while a bar advances, by `size(item)` where they are batches."""
    display = _display.get()
    if display is None:
        yield from items
        return
    if total is None and size is None and isinstance(items, Sized):
        total = len(items)
    task = display.add_task(description, total=total)
    try:
        for item in items:
            yield item
            display.advance(task, size(item) if size else 1)
    finally:
        display.remove_task(task)
