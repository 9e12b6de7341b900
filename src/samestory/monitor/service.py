"""The loop that `watch` and `serve` run: poll what is due, and send what waits."""

import gc
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from samestory.errors import SamestoryError
from samestory.monitor.delivery import deliver, queue_briefs
from samestory.monitor.polling import Poll, Polling, watching
from samestory.store.database.sql import value
from samestory.store.store import Store
from samestory.store.worker import Worker

_TICK = 1.0
_SECONDS_AFTER_A_FAULT = 30
_log = logging.getLogger("samestory")


def follow(store: Store, polling: Polling) -> Iterator[Poll]:
    """Never ends. It yields each poll once that is on disk."""
    every = polling.every.total_seconds()
    with watching(store, polling) as poll, _delivering(store):
        # Feeds that were named are wanted now. The store's own keep their pace across a restart.
        result = poll(None if polling.feeds else time.time() - every)
        while True:
            # Only after a poll, or a machine that was off would send a brief without the night.
            queue_briefs(store)
            if result.polled:
                yield result
                gc.collect(1)  # commands make collections rare, which suits only short runs
            time.sleep(min(every / 4, _TICK))
            result = poll(time.time() - every)


@contextmanager
def following_beside(store: Store, polling: Polling) -> Iterator[None]:
    """Follows in a process of its own, which starts once there is something to do."""
    worker, stopping = Worker(store), Event()

    def keep_running() -> None:
        while not stopping.wait(_TICK):
            try:
                if _has_work(store):
                    for warning in worker.run(_follow_and_warn, polling):
                        _log.warning("%s", warning)
            except (SamestoryError, RuntimeError) as error:
                if not stopping.is_set():
                    _log.warning("Following feeds stopped, and will start again. %s", error)
                    stopping.wait(_SECONDS_AFTER_A_FAULT)

    thread = Thread(target=keep_running, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        worker.close()
        thread.join()


def _has_work(store: Store) -> bool:
    with store.database.reading() as db:
        return bool(value(db, "SELECT 1 FROM subscriptions UNION ALL SELECT 1 FROM destinations"))


def _follow_and_warn(store: Store, polling: Polling) -> Iterator[str]:
    for poll in follow(store, polling):
        yield from poll.warnings()


@contextmanager
def _delivering(store: Store) -> Iterator[None]:
    """In a thread, so that neither a slow feed nor a dead destination holds up the other."""
    stopping = Event()

    def keep_delivering() -> None:
        while not stopping.wait(_TICK):
            try:
                deliver(store, paced=True)
            except Exception as error:  # the thread has no one to raise to, and must go on
                is_known = isinstance(error, SamestoryError | OSError)
                _log.warning("Sending failed: %s", error, exc_info=not is_known)
                stopping.wait(_SECONDS_AFTER_A_FAULT)

    thread = Thread(target=keep_delivering, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(2 * _TICK)
