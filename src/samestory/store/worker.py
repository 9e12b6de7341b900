"""Runs long work on a store in another process, where it shares no GIL with a server's readers."""

import _thread
import gc
import logging
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

from loky.backend import get_context

from samestory.errors import SamestoryError
from samestory.store.store import Store

Item = TypeVar("Item")

_SECONDS_TO_CLEAN_UP = 3


class Yield:
    """As an argument, it becomes a function that yields an item from deep within the work."""


class Worker:
    """One process, started on first use and kept warm. It ends with its parent.

    Unlike a process of multiprocessing, loky's never runs the user's main module again.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._child: tuple[Any, Connection, Connection] | None = None
        self._turn, self._starting = Lock(), Lock()
        self._closed = False

    def run(self, work: Callable[..., Iterable[Item] | None], *arguments: Any) -> Iterator[Item]:
        """What `work(store, *arguments)` yields there, as it comes. Its errors are raised here.

        `work` is a function of a module, and its arguments and items can be pickled.
        Calls take turns. A caller that stops reading ends the work.
        """
        with self._turn:
            requests, replies = self._started()
            kind = "item"
            try:
                requests.send((work, arguments))
                while kind != "end":
                    kind, content = replies.recv()
                    if kind == "item":
                        yield content
                    elif kind == "log":
                        logging.getLogger(content.name).handle(content)
            except (EOFError, OSError):
                cause = "was stopped" if self._closed else "ended, perhaps for want of memory"
                raise SamestoryError(f"The process that did the work {cause}.") from None
            finally:
                if kind != "end":
                    self._stop()
            if content:
                raise content

    def close(self) -> None:
        """Ends the running work. What it has saved stands."""
        self._closed = True
        self._stop()

    def _started(self) -> tuple[Connection, Connection]:
        if self._child and not self._child[0].is_alive():
            self._stop()
        with self._starting:
            if self._closed:
                raise SamestoryError("The process that does the work was stopped.")
            if not self._child:
                context = get_context("loky")
                (asked, requests), (replies, answered) = context.Pipe(False), context.Pipe(False)
                level = logging.getLogger("samestory").getEffectiveLevel()
                given = self._store.opener(), asked, answered, level
                process = context.Process(target=_serve, args=given)
                with asked, answered:
                    process.start()
                self._child = process, requests, replies
            return self._child[1:]

    def _stop(self) -> None:
        with self._starting:
            if self._child:
                (process, requests, _), self._child = self._child, None
                requests.close()
                process.join(_SECONDS_TO_CLEAN_UP)
                process.terminate()


class _Replies(QueueHandler):
    """Sends items, errors and log records, from any thread."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__(SimpleQueue())
        self._pipe, self._sending = pipe, Lock()

    def send(self, kind: str, content: Any) -> None:
        with self._sending, suppress(OSError):
            self._pipe.send((kind, content))

    def enqueue(self, record: logging.LogRecord) -> None:
        self.send("log", record)


def _serve(
    open_store: Callable[[], Store], asked: Connection, pipe: Connection, level: int
) -> None:
    # Ctrl-C reaches both processes, and the parent decides. Exiting removes temporary files.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    gc.set_threshold(200_000, 50, 100)
    replies, log = _Replies(pipe), logging.getLogger("samestory")
    log.addHandler(replies)
    log.setLevel(level)
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(asked, requests), daemon=True).start()
    store, send = None, partial(replies.send, "item")
    try:
        for work, arguments in iter(requests.get, None):
            try:
                store = open_store() if store is None else store
                for item in work(store, *(send if a is Yield else a for a in arguments)) or ():
                    send(item)
                replies.send("end", None)
            except SamestoryError as error:
                replies.send("end", error)
            except Exception:
                replies.send("end", RuntimeError(traceback.format_exc()))
    finally:
        if store is not None:
            store.close()
        gc.freeze()


def _listen(asked: Connection, requests: SimpleQueue[Any]) -> None:
    """The pipe closes when the parent stops the worker, and also when the parent is killed."""
    try:
        with suppress(EOFError, OSError):
            while True:
                requests.put(asked.recv())
    finally:
        requests.put(None)
        _thread.interrupt_main(signal.SIGTERM)
        time.sleep(_SECONDS_TO_CLEAN_UP)
        os._exit(1)
