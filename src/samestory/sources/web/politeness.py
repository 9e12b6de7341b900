"""Keep to the pace that a site asks for."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz

import anyio

from samestory.sources.web.failures import UnreachableError

LONGEST_WAIT = 120.0
REFUSALS_BEFORE_GIVING_UP = 3
GIVE_UP_SECONDS = 3600.0


class Pace:
    """Spaces the requests to one site, and holds all of them back when it asks for a pause."""

    def __init__(self, gap: float, at_once: int = 1, usual_pause: float = 5.0) -> None:
        self.gap = gap
        self._usual_pause = usual_pause
        self._slots = anyio.Semaphore(at_once)
        self._last_start = -math.inf
        self._paused_until = -math.inf
        self._pauses = 0
        self._closed_until = -math.inf
        self._refusals = 0
        self._has_answered = False

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[int]:
        """Wait until a request may start. Gives the number to pass to `refused`."""
        async with self._slots:
            while (wait := self._next_start() - time.monotonic()) > 0:
                if wait > LONGEST_WAIT:
                    raise UnreachableError(f"the site wants no request for another {wait:.0f} s")
                await anyio.sleep(wait)
            if time.monotonic() < self._closed_until:
                raise UnreachableError("the site refused a connection a moment ago")
            self._last_start = time.monotonic()
            yield self._pauses

    def refused(self, turn: int, retry_after: str = "") -> None:
        """The site said "too many requests", with this Retry-After header or none."""
        # Requests that were under way together are refused together, which counts once.
        if turn == self._pauses:
            self._pauses += 1
            self._refusals += 1
        pause = _seconds(retry_after, self._usual_pause)
        if self._refusals >= REFUSALS_BEFORE_GIVING_UP:
            pause = max(pause, GIVE_UP_SECONDS)
        self._paused_until = max(self._paused_until, time.monotonic() + pause)

    def disconnected(self, turn: int) -> bool:
        """The site refused a connection. Returns whether it is worth waiting for.

        One that has never answered is likely out of reach: for the pause, its URLs fail at once.
        """
        if self._has_answered:
            self.refused(turn)
        else:
            self._closed_until = time.monotonic() + self._usual_pause
        return self._has_answered

    def answered(self) -> None:
        self._refusals = 0
        self._has_answered = True

    def _next_start(self) -> float:
        return max(self._last_start + self.gap, self._paused_until)


def _seconds(retry_after: str, default: float) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else default
    except (ValueError, OverflowError):
        return default
