"""How polling a feed has gone, and when it is due again."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from hashlib import blake2b
from pathlib import Path
from sqlite3 import Connection

from samestory.article import Article

_DAY = 24 * 3600
_FAILURES_FORGIVEN = 2
_LONGEST_REST = 6 * 3600
_RATE_WINDOW = 7 * _DAY


def address_of(place: str | Path) -> bytes:
    return blake2b(str(place).encode(errors="replace"), digest_size=16).digest()


@dataclass
class Health:
    """A row of `feed_health`."""

    polled: float = 0
    succeeded: float | None = None
    failed: float | None = None
    error: str | None = None
    failures: int = 0
    failing_since: float | None = None
    items: float = 0
    counted_since: float | None = None

    @classmethod
    def read(cls, db: Connection, address: bytes) -> "Health":
        row = db.execute("SELECT * FROM feed_health WHERE address = ?", (address,)).fetchone()
        return cls(*row[1:]) if row else cls()

    def save(self, db: Connection, address: bytes) -> None:
        marks = ", ?" * len(fields(self))
        db.execute(f"REPLACE INTO feed_health VALUES (?{marks})", (address, *astuple(self)))

    @property
    def rests_until(self) -> float:
        """A dead feed rests for half as long as it has been dead, whatever the pace of polling."""
        if self.failures <= _FAILURES_FORGIVEN or not self.failing_since:
            return 0
        return self.polled + min((self.polled - self.failing_since) / 2, _LONGEST_REST)

    def rate(self, now: float) -> float | None:
        """Items a day."""
        if self.counted_since is None:
            return None
        return self.items * _DAY / max(now - self.counted_since, _DAY)

    def note_failure(self, now: float, error: str) -> None:
        self.polled, self.failed, self.error = now, now, error
        self.failures += 1
        self.failing_since = self.failing_since or now

    def note_success(self, now: float, new: Sequence[Article]) -> None:
        self.polled = self.succeeded = now
        self.failures, self.failing_since = 0, None
        if self.counted_since is None:
            # What a feed lists at first came out earlier, and only dates tell over how long.
            times = [item.published.timestamp() for item in new if item.published]
            self.counted_since = max(min([now, *times]), now - _RATE_WINDOW)
            self.items = sum(time >= self.counted_since for time in times)
            return
        self.items += len(new)
        if (span := now - self.counted_since) > 2 * _RATE_WINDOW:
            self.items, self.counted_since = self.items * _RATE_WINDOW / span, now - _RATE_WINDOW
