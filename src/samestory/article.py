"""The one record type that flows through the product."""

from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any


@dataclass(slots=True)
class Article:
    """A news article. At least one of `title`, `description` and `text` is needed."""

    id: str | int = ""
    title: str = ""
    description: str = ""
    text: str = ""
    lang: str | None = None
    published: datetime | None = None
    url: str | None = None
    source: str | None = None
    problem: str | None = None
    """Why there is no article here. One with a problem is never scored and joins no story."""
    extra: dict[str, Any] = field(default_factory=dict)
    """The user's other fields, passed through to the output untouched."""
    origin: str = field(default="", compare=False, repr=False)
    """Where it was read, for messages: `news.csv, row 12`."""
    date_only: bool = False
    """`published` was given as a day, and stands at that day's midnight in UTC."""
    row: dict[str, Any] | None = field(default=None, compare=False, repr=False)
    """The table row that it was read from, cell for cell. Kept only for a store."""

    @property
    def has_time(self) -> bool:
        """Whether the time of day is known. Exports write midnight where they do not know it."""
        return self.published is not None and self.published.time() != time()

    @property
    def published_as_given(self) -> date | datetime | None:
        return self.published.date() if self.published and self.date_only else self.published
