"""The parameters that the pages and the API share."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema, model_validator

_LARGEST_ID = 2**53

Id = Annotated[int, Field(ge=1, le=_LARGEST_ID)]
Count = Annotated[int, Field(ge=0, le=10**9)]
PageNumber = Annotated[int, Field(ge=1, le=10**6)]
Words = Annotated[str, Field(max_length=2_000)]
Moment = Annotated[
    datetime | None,
    WithJsonSchema(
        {"type": ["string", "null"], "anyOf": [{"format": "date"}, {"format": "date-time"}]}
    ),
]


def _moment(value: Any, on_a_bare_date: time = time.min) -> datetime | None:
    """Left to itself, pydantic would read `2025` as seconds since 1970."""
    if value is None:
        return None
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(str(value)), on_a_bare_date)
    with suppress(ValueError):
        # In a URL, the plus of an offset arrives as a space.
        return datetime.fromisoformat(re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)", "+", str(value)))
    raise ValueError("write a date as 2025-12-31, or a time as 2025-12-31T18:30Z")


def _names(given: Any) -> Any:
    if isinstance(given, list):
        return [name for name in given if name != ""]
    return [given] if isinstance(given, str) else given


Names = Annotated[
    list[Words],
    Field(max_length=20, description="A story must have all of them."),
    BeforeValidator(_names),
]


class Filters(BaseModel):
    since: Annotated[Moment, BeforeValidator(_moment)] = Field(
        None, description="A date or a time; UTC unless it says."
    )
    until: Annotated[Moment, BeforeValidator(lambda v: _moment(v, time.max))] = Field(
        None, description="A date means the end of that day."
    )
    lang: Names = []
    source: Names = []
    group: Names = Field([], description="Groups of the table of outlets, as `country=UK`.")
    min_size: Count = 1

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A form sends the fields that were left empty too."""
        if not isinstance(given, dict):
            return given
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        return {name: v for name, v in given.items() if name in required or v not in ("", [""])}

    def period(self) -> dict[str, Any]:
        times = {"since": self.since, "until": self.until}
        return {name: t.replace(tzinfo=t.tzinfo or UTC) for name, t in times.items() if t}

    def where(self) -> dict[str, Any]:
        """The arguments for the store's methods."""
        names = {"lang": self.lang or None, "source": self.source or None}
        names["group"] = self.group or None
        return self.period() | names | {"min_size": self.min_size}
