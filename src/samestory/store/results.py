"""What a store's methods return. Times are aware, and in UTC unless an article gave its own."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from samestory.article import Article
from samestory.notebook import overview_table, table
from samestory.store.database import to_seconds
from samestory.stories.results import article_overview, headline_of, story_caption

Item = TypeVar("Item")
ArticleId = str | int
Facet = Literal["source", "lang"]
Order = Literal["size", "growth", "recent"]
Status = Literal["added", "updated", "unchanged", "superseded", "problem"]
DoubtKind = Literal["merge", "member", "link"]
DecisionKind = Literal["merge", "split", "detach", "confirm"]


@dataclass(slots=True)
class Outcome:
    """What became of one row. It is `superseded` if a later row has its id and another text."""

    id: ArticleId
    status: Status
    story: int | None = None
    problem: str | None = None
    origin: str = ""


@dataclass(slots=True)
class Event:
    event: Literal["new_story", "story_grew", "new_language", "stories_merged"]
    story: int
    size: int
    headline: str
    articles: list[ArticleId]
    """The new articles behind the event."""
    lang: str | None = None
    """For `new_language`."""
    merged: list[int] | None = None
    """For `stories_merged`: the ids that now resolve to `story`."""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(repr=False)
class Added:
    outcomes: list[Outcome] = field(default_factory=list)
    """One for each row, in order."""
    events: list[Event] = field(default_factory=list)

    @property
    def counts(self) -> Counter[Status]:
        return Counter(outcome.status for outcome in self.outcomes)

    @property
    def problems(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.problem]

    def follow_merges(self) -> None:
        """Give the outcomes of early batches the ids that their stories have after the last."""
        merged = {old: event.story for event in self.events for old in event.merged or ()}
        for outcome in self.outcomes:
            while outcome.story in merged:
                outcome.story = merged[outcome.story]

    def __repr__(self) -> str:
        return f"Added({', '.join(f'{status}={n}' for status, n in self.counts.items())})"


@dataclass(frozen=True)
class Page(Generic[Item]):
    """A part of a long list. Iterate over it, or index it."""

    items: list[Item]
    total: int
    exact: bool = True
    """False where counting stopped early: there are then more than `total`."""

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Item:
        return self.items[index]

    def _repr_html_(self) -> str:
        total = f"{self.total:,}" if self.exact else f"over {self.total:,}"
        return overview_table(f"{len(self):,} of {total}", self.items)


@dataclass(frozen=True)
class Totals:
    articles: int
    """Those in a story."""
    problems: int
    stories: int
    languages: int
    sources: int
    first: datetime | None
    last: datetime | None
    dated: bool
    """False if no article has a date, so that `first` and `last` are times of adding."""


@dataclass(frozen=True)
class Tally:
    """A language or an outlet."""

    name: str
    articles: int
    stories: int


@dataclass(frozen=True, repr=False)
class StorySummary:
    """Its times are those of its dated articles, or without any, the times of adding."""

    id: int
    size: int
    independent_reports: int
    lead: Article
    """With only the start of its text."""
    first: datetime
    last: datetime
    languages: dict[str, int]
    """Articles by language, the most first."""
    sources: dict[str, int]
    recent: int
    """Its articles in the 24 hours up to the store's newest."""
    timeline: list[int]
    """Its articles in equal steps from `first` to `last`."""
    dated: bool
    """False if no article has a date, so that `first` and `last` are times of adding."""

    @property
    def days(self) -> str:
        """Its span, in words."""
        if not self.dated:
            return f"first seen {self.first.date()}"
        return " to ".join(dict.fromkeys(str(end.date()) for end in (self.first, self.last)))

    @property
    def headline(self) -> str:
        return headline_of(self.lead)

    def to_dict(self) -> dict[str, Any]:
        return {
            "story": self.id,
            "headline": self.headline,
            "size": self.size,
            "independent_reports": self.independent_reports,
            "lead": self.lead.id,
            "url": self.lead.url,
            "first": self.first.isoformat(),
            "last": self.last.isoformat(),
            "dated": self.dated,
            "languages": self.languages,
            "sources": self.sources,
        }

    def __repr__(self) -> str:
        return f"Story(id={self.id}, size={self.size}, headline={self.headline!r})"

    def _repr_html_(self) -> str:
        return table("", [self.overview()])

    def overview(self) -> dict[str, Any]:
        return {
            "story": self.id,
            "articles": self.size,
            "languages": " ".join(self.languages),
            "last": self.last.date() if self.dated else self.days,
            "headline": self.headline,
        }


@dataclass(frozen=True)
class Member:
    article: Article
    """Cleaned, with the detected language and only the start of its text."""
    story: int | None
    time: datetime
    """When it was published, or else added."""
    copy_of: ArticleId | None
    link: float | None
    """From 0 to 1, its mean link to others of its story when it joined. None if it is alone."""
    by_hand: bool
    """A person put it in this story, or confirmed it there."""

    @property
    def dated(self) -> bool:
        """False if `time` is that of adding: it has no date, or one that lay in the future."""
        published = self.article.published
        return published is not None and abs(to_seconds(published) - self.time.timestamp()) < 1

    def to_dict(self) -> dict[str, Any]:
        article = self.article
        return {
            "id": article.id,
            "title": headline_of(article),
            "time": self.time.isoformat(),
            "dated": self.dated,
            "lang": article.lang,
            "source": article.source,
            "url": article.url,
            "copy_of": self.copy_of,
            "link": self.link,
        }

    def overview(self) -> dict[str, Any]:
        return article_overview(self.article) | {"copy of": self.copy_of}


@dataclass(frozen=True, repr=False)
class Hit:
    story: StorySummary
    article: Article
    """The story's article that matches best, with only the start of its text."""
    match: Literal["same", "related", "words"]
    """`same` story as the query, a `related` one, or one that has the query's `words`."""
    relevance: float
    """From 0 to 1."""

    def to_dict(self) -> dict[str, Any]:
        best = {"id": self.article.id, "title": headline_of(self.article), "url": self.article.url}
        found = {"match": self.match, "relevance": self.relevance, "article": best}
        return self.story.to_dict() | found

    def __repr__(self) -> str:
        return f"Hit({self.story!r}, match={self.match!r}, relevance={self.relevance})"

    def _repr_html_(self) -> str:
        return table("", [self.overview()])

    def overview(self) -> dict[str, Any]:
        found = {"match": self.match, "best article": headline_of(self.article)}
        return self.story.overview() | found


@dataclass(frozen=True, repr=False)
class StoryDetail(StorySummary):
    members: list[Member]
    """The earliest first."""
    related: list[Hit]

    @property
    def first_report(self) -> Member:
        return next((m for m in self.members if m.dated), self.members[0])

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "first_report": self.first_report.article.id,
            "timeline": self.timeline,
            "articles": [member.to_dict() for member in self.members],
            "related": [hit.to_dict() for hit in self.related],
        }

    def _repr_html_(self) -> str:
        return overview_table(story_caption(self.id, self.size, self.headline), self.members)


@dataclass(frozen=True)
class Doubt:
    """Something for a person to check.

    `merge`: `story` and `other` may be one story; `a` and `b` are their leads.
    `member`: `a` may not belong in `story`, whose lead (or another member) is `b`.
    `link`: `a` and `b` are both in `story`, and yet are not linked to each other.
    """

    id: int
    kind: DoubtKind
    doubt: float
    """From 0 to 1. The queue is sorted by it."""
    link: float
    story: StorySummary
    other: StorySummary | None
    a: Article
    b: Article

    def to_dict(self) -> dict[str, Any]:
        return {
            "item": self.id,
            "kind": self.kind,
            "doubt": self.doubt,
            "link": self.link,
            "story": self.story.id,
            "other_story": self.other.id if self.other else None,
            "id1": self.a.id,
            "id2": self.b.id,
            "title1": headline_of(self.a),
            "title2": headline_of(self.b),
        }

    overview = to_dict


@dataclass(frozen=True)
class Decision:
    id: int
    kind: DecisionKind
    made: datetime
    story: int
    """The story that survived a merge, that was split, or that was confirmed."""
    other: int | None
    """The story that was merged away, that a split made, or that was confirmed as separate."""

    def __str__(self) -> str:
        if self.kind == "merge":
            return f"merged story {self.other} into story {self.story}"
        if self.kind != "confirm":
            return f"moved part of story {self.story} to the new story {self.other}"
        if self.other:
            return f"confirmed that stories {self.story} and {self.other} are separate"
        return f"confirmed the articles in story {self.story}"
