"""The parameters that the pages and the API share."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, model_validator

_LARGEST_ID = 2**53

Id = Annotated[int, Field(ge=1, le=_LARGEST_ID)]
Count = Annotated[int, Field(ge=0, le=10**9)]
PageNumber = Annotated[int, Field(ge=1, le=10**6)]
Words = Annotated[str, Field(max_length=2_000)]


def _end_of_day(value: Any) -> Any:
    is_date = isinstance(value, str) and len(value) == len("2025-12-31") and "-" in value
    return datetime.combine(date.fromisoformat(value), time.max) if is_date else value


class Filters(BaseModel):
    since: datetime | None = Field(None, description="A date or a time; UTC unless it says.")
    until: Annotated[datetime | None, BeforeValidator(_end_of_day)] = Field(
        None, description="A date means the end of that day."
    )
    lang: list[Words] = Field([], max_length=20, description="A story must have all of them.")
    source: list[Words] = Field([], max_length=20, description="A story must have all of them.")
    min_size: Count = 1

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A form sends the fields that were left empty too."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in ("", [""])}

    def period(self) -> dict[str, Any]:
        times = {"since": self.since, "until": self.until}
        return {name: t.replace(tzinfo=t.tzinfo or UTC) for name, t in times.items() if t}

    def where(self) -> dict[str, Any]:
        """The arguments for the store's methods."""
        names = {"lang": self.lang or None, "source": self.source or None}
        return self.period() | names | {"min_size": self.min_size}
