"""A time of each day, in a time zone."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from samestory.errors import InputError


@dataclass(frozen=True)
class Daily:
    """It keeps to the clock when summer time begins or ends."""

    time: time
    zone: ZoneInfo

    @classmethod
    def parse(cls, text: str, zone: str | None) -> Self:
        """By default in this machine's zone."""
        from tzlocal import get_localzone_name

        if not (match := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text.strip())):
            raise InputError(f"{text!r} is no time of day, such as 07:30.")
        at = time(int(match[1]), int(match[2]))
        return cls(at, zone_named(zone or get_localzone_name() or "UTC"))

    def after(self, moment: datetime) -> datetime:
        return min(each for each in self._around(moment) if each > moment)

    def before(self, moment: datetime) -> datetime:
        return max(each for each in self._around(moment) if each < moment)

    def _around(self, moment: datetime) -> list[datetime]:
        today = moment.astimezone(self.zone).date()
        days = (today + timedelta(days=shift) for shift in range(-2, 3))
        return [datetime.combine(day, self.time, self.zone).astimezone(UTC) for day in days]


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name!r} is no time zone, such as Europe/Berlin or UTC.") from None
