"""What `cluster` returns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self, overload

from samestory.article import Article
from samestory.notebook import Results, overview_table
from samestory.plurals import counted
from samestory.sources.frames import with_columns
from samestory.sources.tables.records import with_extra

COLUMNS = ("id", "story", "story_size", "lead", "copy_of", "problem")
DETAILS = ("title", "published", "source", "url")
_SHOWN = 10
_TEXT_KEPT = 200


@dataclass(slots=True)
class Placement:
    """Where one article went. The article is cleaned, and keeps only the start of its text."""

    article: Article
    story: int | None = None
    story_size: int | None = None
    lead: bool = False
    copy_of: str | int | None = None
    text_length: int = field(default=0, repr=False)
    """That of the whole text."""

    @classmethod
    def of(cls, article: Article) -> Self:
        """An article yet to be placed. Half a million bodies do not fit in a laptop's memory."""
        length = len(article.text)
        if length + len(article.description) > _TEXT_KEPT:
            start = (article.text or article.description)[:_TEXT_KEPT]
            article = replace(article, description="", text=start)
        return cls(article, text_length=length)

    def overview(self) -> dict[str, Any]:
        return article_overview(self.article) | {"copy of": self.copy_of}

    def to_dict(self) -> dict[str, Any]:
        article = self.article
        row = {
            "id": article.id,
            "story": self.story,
            "story_size": self.story_size,
            "lead": self.lead,
            "copy_of": self.copy_of,
            "problem": article.problem,
            "title": article.title or None,
            "published": article.published.isoformat() if article.published else None,
            "source": article.source,
            "url": article.url,
        }
        if article.lang:
            row["lang"] = article.lang
        return with_extra(row, article.extra) if article.extra else row


@dataclass(frozen=True, repr=False)
class Story:
    id: int
    """Its rank by size, from 1."""
    placements: list[Placement]

    def __len__(self) -> int:
        return len(self.placements)

    def __repr__(self) -> str:
        return f"Story(id={self.id}, size={len(self)}, headline={self.headline!r})"

    def _repr_html_(self) -> str:
        lead_first = sorted(self.placements, key=lambda p: (not p.lead, p.copy_of is not None))
        return overview_table(story_caption(self.id, len(self), self.headline), lead_first)

    def overview(self) -> dict[str, Any]:
        return {
            "story": self.id,
            "articles": len(self),
            "independent": self.independent_reports,
            "outlets": len(self.sources) or None,
            "headline": self.headline,
        }

    @property
    def articles(self) -> list[Article]:
        return [placement.article for placement in self.placements]

    @property
    def lead(self) -> Article:
        return next(placement.article for placement in self.placements if placement.lead)

    @property
    def headline(self) -> str:
        return headline_of(self.lead)

    @property
    def independent_reports(self) -> int:
        return sum(placement.copy_of is None for placement in self.placements)

    @property
    def sources(self) -> list[str]:
        """The outlets, the most frequent first."""
        return _by_frequency([article.source for article in self.articles])

    @cached_property
    def languages(self) -> list[str]:
        """The detected languages, the most frequent first."""
        from samestory.cleaning.language import detect_in_story

        return _by_frequency(detect_in_story(self.articles))

    @property
    def first_published(self) -> datetime | None:
        return min((a.published for a in self.articles if a.published), default=None)


class Stories(Sequence[Story]):
    """The stories, largest first. `placements` has an entry for each article, in input order."""

    def __init__(self, placements: list[Placement], frame: Any = None) -> None:
        self.placements = placements
        self._frame = frame

    @cached_property
    def _stories(self) -> list[Story]:
        stories = [Story(number + 1, []) for number in range(len(self))]
        for placement in self.placements:
            if placement.story is not None:
                stories[placement.story - 1].placements.append(placement)
        return stories

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return sum(placement.lead for placement in self.placements)

    @overload
    def __getitem__(self, index: int) -> Story: ...
    @overload
    def __getitem__(self, index: slice) -> list[Story]: ...
    def __getitem__(self, index: int | slice) -> Story | list[Story]:
        return Results(self._stories[index]) if isinstance(index, slice) else self._stories[index]

    @property
    def labels(self) -> list[int | None]:
        """Each article's story, in input order; None for an article with a problem."""
        return [placement.story for placement in self.placements]

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows that `samestory cluster` writes. pandas and Polars make a frame of them."""
        return (placement.to_dict() for placement in self.placements)

    def to_frame(self) -> Any:
        """The pandas or Polars frame that was clustered, with each row's result beside it.

        Where the articles were no frame, a pandas frame of their details and other fields.
        """
        frame, rows = self._frame, list(self.rows())
        if frame is None:
            import pandas

            frame = pandas.DataFrame(rows, columns=None if rows else COLUMNS)
            frame = frame.drop(columns=list(COLUMNS[1:]))
        # Without the ids, nothing would tell which row `copy_of` means.
        names = COLUMNS[1:] if "id" in frame.columns else COLUMNS
        columns = {name: [row[name] for row in rows] for name in names}
        headlines: dict[int | None, str] = {story.id: story.headline for story in self}
        columns["story_headline"] = list(map(headlines.get, self.labels))
        return with_columns(frame, columns)

    def summary(self) -> str:
        shared = sum(p.lead and p.story_size != 1 for p in self.placements)
        articles = sum(placement.story is not None for placement in self.placements)
        return summary_of(articles, len(self), shared)

    def __repr__(self) -> str:
        lines = [f"{len(story):>6}  {story.headline}" for story in self[:_SHOWN]]
        return "\n".join([self.summary(), *lines])

    def _repr_html_(self) -> str:
        return overview_table(self.summary(), self)


def summary_of(articles: int, stories: int, shared: int) -> str:
    return (
        f"{counted(articles, 'article')} in {counted(stories, 'story', 'stories')}, "
        f"{shared:,} with more than one article"
    )


def story_caption(story: int, size: int, headline: str) -> str:
    return f"Story {story}, {counted(size, 'article')}: {headline}"


def article_overview(article: Article) -> dict[str, Any]:
    return {
        "id": article.id,
        "headline": headline_of(article),
        "source": article.source,
        "published": article.published and article.published.date(),
    }


def headline_of(article: Article) -> str:
    return article.title or (article.description or article.text).partition("\n")[0][:120]


def _by_frequency(values: list[str | None]) -> list[str]:
    counts = Counter(filter(None, values))
    return sorted(counts, key=lambda value: (-counts[value], value))
