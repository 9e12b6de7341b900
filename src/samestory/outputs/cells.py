"""A cell's value as JSON, as text or as a time."""

from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import msgspec

_ENCODER = msgspec.json.Encoder(
    enc_hook=lambda value: value.tolist() if hasattr(value, "tolist") else to_text(value)
)


def to_json(value: Any) -> bytes:
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:
        return _ENCODER.encode(without_surrogates(value))


def without_surrogates(value: Any) -> Any:
    """Half an emoji, left by an export that cut a text, cannot be written as UTF-8."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {without_surrogates(key): without_surrogates(v) for key, v in value.items()}
    return list(map(without_surrogates, value)) if isinstance(value, list | tuple) else value


def to_text(value: Any) -> str:
    if isinstance(value, str):
        return str(value) if value.isascii() else without_surrogates(value)
    if isinstance(value, dict | list | tuple | bool):
        return to_json(value).decode()
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None or value != value else str(value)


def typed(column: str, value: Any) -> Any:
    """The cell for a format that has types: `published` becomes a date, or a time in UTC."""
    if column != "published":
        return value
    with suppress(ValueError, OverflowError):
        if isinstance(value, str):
            parse = (
                date.fromisoformat if len(value) <= len("2000-01-01") else datetime.fromisoformat
            )
            value = parse(value) if value else None
        if isinstance(value, datetime):
            return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    return value
