"""Counts of articles over time, in round steps, ready to draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import ceil

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_STEPS = {
    5 * _MINUTE: "5 minutes",
    15 * _MINUTE: "15 minutes",
    30 * _MINUTE: "30 minutes",
    _HOUR: "hour",
    2 * _HOUR: "2 hours",
    3 * _HOUR: "3 hours",
    6 * _HOUR: "6 hours",
    12 * _HOUR: "12 hours",
    _DAY: "day",
    7 * _DAY: "week",
    30 * _DAY: "30 days",
    365 * _DAY: "year",
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST = datetime.max.replace(tzinfo=UTC, microsecond=0).timestamp()
_EARLIEST = datetime.min.replace(tzinfo=UTC).timestamp()
_FEWEST_SLOTS = 6
_SHORTEST_BAR = 8


@dataclass(frozen=True, slots=True)
class Axis:
    """`slots` steps of time, in seconds since 1970."""

    start: float
    step: int
    slots: int

    @classmethod
    def spanning(cls, times: Iterable[datetime], slots: int) -> "Axis":
        """In the finest steps that need about `slots` or fewer. It has a middle for a label."""
        seconds = [time.timestamp() for time in times]
        begin, end = min(seconds), max(seconds)
        # Bare dates say nothing about the hours.
        finest = _MINUTE if any((second - begin) % _DAY for second in seconds) else _DAY
        fitting = (
            step for step in _STEPS if step >= finest and end // step - begin // step < slots
        )
        step = next(fitting, None) or ceil((end - begin) / (slots - 1) / _DAY) * _DAY
        needed = int(end // step - begin // step) + 1
        return cls(begin // step * step, step, max(_FEWEST_SLOTS, needed + needed % 2))

    @property
    def unit(self) -> str:
        return _STEPS.get(self.step) or f"{self.step // _DAY:,} days"

    def time_of(self, slot: int) -> datetime:
        seconds = min(max(self.start + slot * self.step, _EARLIEST), _LATEST)
        return _EPOCH + timedelta(seconds=seconds)

    def label(self, slot: int) -> str:
        time = self.time_of(slot)
        return f"{time.day} {time:%b} " + (f"{time:%H:%M}" if self.step < _DAY else f"{time.year}")

    def count(self, times: Iterable[datetime]) -> list[int]:
        counts = [0] * self.slots
        for time in times:
            counts[int((time.timestamp() - self.start) // self.step)] += 1
        return counts


def bars(counts: list[int]) -> str:
    """An SVG path in a box 100 high, and 10 wide for each count."""
    peak = max(2, *counts)
    return "".join(
        f"M{10 * slot + 1} 100v-{max(_SHORTEST_BAR, round(100 * count / peak))}h8V100z"
        for slot, count in enumerate(counts)
        if count
    )
