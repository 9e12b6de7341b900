"""The one record type that flows through the product."""

from dataclasses import dataclass, field
from datetime import datetime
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
