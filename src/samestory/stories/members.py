"""A story and its members: the plain record that `cluster` and a store both supply."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from typing import Any, Self

from samestory.article import Article
from samestory.notebook import overview_table
from samestory.plurals import counted
from samestory.sources.outlets import Outlet
from samestory.sources.tables.records import with_extra
from samestory.stories.headlines import Headline, headline_of

COLUMNS = (
    *("id", "story", "story_size", "lead", "copy_of", "problem"),
    *("storyline", "story_headline", "lang"),
)
DETAILS = ("title", "published", "source", "url")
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
    storyline: int | None = None
    outlet: Outlet | None = None
    """Without one, the article's `source` stands for it."""

    @classmethod
    def of(cls, article: Article) -> Self:
        """An article yet to be placed. Half a million bodies do not fit in a laptop's memory."""
        length = len(article.text)
        if length + len(article.description) > _TEXT_KEPT:
            start = (article.text or article.description)[:_TEXT_KEPT]
            article = replace(article, description="", text=start)
        return cls(article, text_length=length)

    @property
    def outlet_name(self) -> str | None:
        return self.outlet.name if self.outlet else self.article.source

    def overview(self) -> dict[str, Any]:
        return article_overview(self.article) | {"copy of": self.copy_of}

    def to_dict(self, headline: Headline | None = None, for_reader: bool = False) -> dict[str, Any]:
        """The article's row, given its story's headline."""
        article, published = self.article, self.article.published_as_given
        row = {
            "id": article.id,
            "story": self.story,
            "story_size": self.story_size,
            "lead": self.lead,
            "copy_of": self.copy_of,
            "problem": article.problem,
            "storyline": self.storyline or self.story,
            "story_headline": headline and headline.text,
            "lang": article.lang,
            "title": article.title or None,
            "published": published and published.isoformat(),
            "source": article.source,
            "url": article.url,
        }
        if for_reader:
            row["story_gloss"] = headline and headline.gloss
            row["story_translation"] = headline and headline.translation
        if self.outlet and self.outlet.listed:
            row["outlet"] = self.outlet.name
            row |= {f"outlet_{name}": group for name, group in self.outlet.groups.items()}
        return with_extra(row, article.extra) if article.extra else row


@dataclass(frozen=True, repr=False)
class Story:
    """Each member's `lang` is the detected one. A period may hold only some of a story."""

    id: int
    """From `cluster`, its rank by size, from 1."""
    placements: list[Placement]

    @classmethod
    def joined(cls, stories: Sequence["Story"]) -> "Story":
        """The members of several, such as a storyline's, to be counted together."""
        return cls(stories[0].id, [member for story in stories for member in story.placements])

    def __len__(self) -> int:
        return len(self.placements)

    def __repr__(self) -> str:
        return f"Story(id={self.id}, size={len(self)}, headline={self.headline!r})"

    def _repr_html_(self) -> str:
        return overview_table(story_caption(self.id, len(self), self.headline), self.lead_first)

    def overview(self) -> dict[str, Any]:
        return {
            "story": self.id,
            "articles": len(self),
            "independent": self.independent_reports,
            "outlets": len(self.sources) or None,
            "headline": self.headline,
        }

    @property
    def storyline(self) -> int:
        return self.placements[0].storyline or self.id

    @property
    def articles(self) -> list[Article]:
        return [placement.article for placement in self.placements]

    @property
    def lead_first(self) -> list[Placement]:
        """The members: the lead, then other originals, then reprints."""
        return sorted(self.placements, key=_lead_first)

    @property
    def lead(self) -> Article:
        return min(self.placements, key=_lead_first).article

    @property
    def headline(self) -> str:
        return headline_of(self.lead)

    @property
    def independent_reports(self) -> int:
        """Outlets with an article that is no reprint. One without an outlet counts by itself."""
        outlets = [p.outlet_name for p in self.placements if p.copy_of is None]
        return len(set(filter(None, outlets))) + sum(not outlet for outlet in outlets)

    @property
    def sources(self) -> list[str]:
        """The outlets, the most frequent first."""
        return _by_frequency(placement.outlet_name for placement in self.placements)

    @property
    def languages(self) -> list[str]:
        """The most frequent first."""
        return _by_frequency(article.lang for article in self.articles)

    @property
    def first_published(self) -> datetime | None:
        return min((a.published for a in self.articles if a.published), default=None)

    @property
    def span(self) -> tuple[date, date] | tuple[None, None]:
        """From when to when. An end is a bare date if an article of that day has no time."""
        dated = [(a.published.astimezone(UTC), a.has_time) for a in self.articles if a.published]
        if not dated:
            return None, None
        ends = (
            min(dated),
            max(dated, key=lambda d: (d[0].date(), d[0].time() if d[1] else time.max)),
        )
        first, last = (moment if has_time else moment.date() for moment, has_time in ends)
        return first, last


def story_caption(story: int, size: int, headline: str) -> str:
    return f"Story {story}, {counted(size, 'article')}: {headline}"


def article_overview(article: Article) -> dict[str, Any]:
    return {
        "id": article.id,
        "headline": headline_of(article),
        "source": article.source,
        "published": article.published and article.published.date(),
    }


def _lead_first(placement: Placement) -> tuple[bool, bool]:
    return not placement.lead, placement.copy_of is not None


def _by_frequency(values: Iterable[str | None]) -> list[str]:
    counts = Counter(filter(None, values))
    return sorted(counts, key=lambda value: (-counts[value], value))
