"""What a store says of its storylines."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from samestory.notebook import overview_table
from samestory.plurals import counted


@dataclass(frozen=True)
class Entry:
    """A story on a timeline."""

    story: int
    headline: str
    lang: str | None
    size: int
    first: datetime
    """When it was first reported, or without a date, first added."""
    dated: bool
    turning_point: bool = False
    by_hand: bool = False
    """A person moved it to this storyline."""
    note: str | None = None
    """A gloss or a translation of the headline, where a reader needs one."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"first": self.first.isoformat()}

    def overview(self) -> dict[str, Any]:
        day = self.first.date() if self.dated else None
        return {"story": self.story, "day": day, "articles": self.size, "headline": self.headline}


@dataclass(frozen=True)
class Storyline:
    id: int
    label: str
    """Its key terms. A story that stands alone has its headline."""
    story_count: int
    size: int
    """In articles."""
    first: datetime
    last: datetime
    largest: Entry

    @property
    def dated(self) -> bool:
        """If not, `first` and `last` are times of adding."""
        return self.largest.dated

    @property
    def days(self) -> str:
        """Its span, in words."""
        if not self.dated:
            return f"first seen {self.first.date()}"
        return " to ".join(dict.fromkeys(str(end.date()) for end in (self.first, self.last)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "storyline": self.id,
            "label": self.label,
            "story_count": self.story_count,
            "size": self.size,
            "first": self.first.isoformat(),
            "last": self.last.isoformat(),
            "dated": self.dated,
            "largest_story": self.largest.story,
            "headline": self.largest.headline,
        }

    def overview(self) -> dict[str, Any]:
        counts = {"storyline": self.id, "stories": self.story_count, "articles": self.size}
        return counts | {"days": self.days, "label": self.label}


@dataclass(frozen=True)
class Volume:
    day: date
    lang: str | None
    articles: int


@dataclass(frozen=True, repr=False)
class StorylineDetail(Storyline):
    stories: list[Entry]
    """The earliest first."""
    volume: list[Volume]
    """Its dated articles, by day in UTC and language."""
    fragments: list[tuple[int, int]]
    """Pairs of its stories that look like one event, the likeliest first."""

    @property
    def languages(self) -> Counter[str | None]:
        """Its dated articles in each language."""
        counts = Counter[str | None]()
        for cell in self.volume:
            counts[cell.lang] += cell.articles
        return counts

    @property
    def turning_points(self) -> list[Entry]:
        return [entry for entry in self.stories if entry.turning_point]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "stories": [entry.to_dict() for entry in self.stories],
            "volume": [vars(cell) | {"day": cell.day.isoformat()} for cell in self.volume],
            "fragments": self.fragments,
        }

    def __repr__(self) -> str:
        return f"Storyline(id={self.id}, story_count={self.story_count}, label={self.label!r})"

    def _repr_html_(self) -> str:
        stories = counted(self.story_count, "story", "stories")
        return overview_table(f"Storyline {self.id}, {stories}: {self.label}", self.turning_points)


@dataclass(frozen=True)
class Context:
    """A story's place in its storyline."""

    storyline: Storyline
    before: list[Entry]
    """The nearest stories in time, the earliest first."""
    after: list[Entry]
    by_hand: bool
