"""Dates, times and lengths of time, as options take them."""

import re
from datetime import UTC, date, datetime, time, timedelta

import typer

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_SPAN = re.compile(r"(\d{1,4}(?:\.\d+)?) ?([smhdw]?)")


def parse_span(text: str) -> timedelta:
    if not (match := _SPAN.fullmatch(text)):
        raise typer.BadParameter(f"{text!r} is no length of time, such as 90s, 5m, 12h or 30d.")
    return timedelta(seconds=float(match[1]) * _UNITS[match[2]])


def parse_age(text: str) -> timedelta:
    """An age past which articles are removed. `30` or `6m` would take nearly all of them."""
    if not text.endswith(("h", "d", "w")):
        raise typer.BadParameter(f"Give {text!r} in hours, days or weeks, as in 12h, 180d or 8w.")
    return parse_span(text)


def parse_cutoff(text: str) -> datetime:
    """A time before which articles are removed."""
    return datetime.now(UTC) - parse_age(text) if _SPAN.fullmatch(text) else parse_time(text)


def parse_time(text: str, time_of_day: time = time.min) -> datetime:
    if text[-1:].isalpha() and _SPAN.fullmatch(text):
        return datetime.now(UTC) - parse_span(text)
    try:
        if len(text) <= len("2025-05-12"):
            return datetime.combine(date.fromisoformat(text), time_of_day)
        return datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(
            f"{text!r} is no time, such as 2025-05-12, 2025-05-12T06:00 or 24h (ago)."
        ) from None
