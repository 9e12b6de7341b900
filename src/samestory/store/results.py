"""What a store's methods return. Times are aware, and in UTC unless an article gave its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar, get_args

from samestory.article import Article
from samestory.notebook import Results, overview_table, table
from samestory.plurals import counted
from samestory.stories.headlines import Headline, headline_of
from samestory.stories.members import article_overview, story_caption
from samestory.stories.precedence import Certainty, earliest

Item = TypeVar("Item")
ArticleId = str | int
Order = Literal["size", "outlets", "growth", "recent"]
SearchOrder = Literal["relevance", Order]
Status = Literal["added", "updated", "unchanged", "superseded", "problem"]
ReviewKind = Literal["merge", "member", "link"]
ImportKind = Literal["add", "upload", "poll", "migration"]
DecisionKind = Literal["merge", "split", "detach", "confirm", "move_in", "move_out"]
EventKind = Literal[
    "new_story",
    "story_grew",
    "new_language",
    "stories_merged",
    "new_storyline",
    "storyline_grew",
    "storylines_merged",
    "alert",
]


def ref_of(id_: ArticleId, key: int, shares_id: bool) -> ArticleId:
    return f"{id_}@{key}" if shares_id else id_


@dataclass(slots=True)
class StoredArticle(Article):
    key: int = field(default=0, compare=False, repr=False)
    """Its number in the store."""
    shares_id: bool = field(default=False, compare=False, repr=False)

    @property
    def ref(self) -> ArticleId:
        """What names it to the store: its id, or `ID@KEY` where another article has that id too."""
        return ref_of(self.id, self.key, self.shares_id)


@dataclass(slots=True)
class Outcome:
    """What became of one row. It is `superseded` if a later row is a version of it."""

    id: ArticleId
    status: Status
    story: int | None = None
    problem: str | None = None
    origin: str = ""
    ref: ArticleId = ""
    """As `StoredArticle.ref`."""


@dataclass(slots=True)
class Event:
    event: EventKind
    story: int
    size: int
    headline: str
    articles: list[ArticleId]
    """The new articles behind the event."""
    lang: str | None = None
    """For `new_language`. For `alert`, that of the headline."""
    merged: list[int] | None = None
    """For `stories_merged`: the ids that now resolve to `story`."""
    storyline: int | None = None
    """For an event about a storyline, as are the next four. `story` is then its latest."""
    label: str | None = None
    story_count: int | None = None
    new_stories: list[int] | None = None
    merged_storylines: list[int] | None = None
    """The ids that now resolve to `storyline`."""
    alert: str | None = None
    """For `alert`, as are the next four. `articles` has the one that matched."""
    matched: list[str] | None = None
    outlets: list[str] | None = None
    links: list[str] | None = None
    note: str | None = None
    """A gloss of a headline that is not in the reader's language."""

    def to_dict(self) -> dict[str, Any]:
        # `asdict` copies deeply, which shows when thousands of alerts fire.
        return {name: v for name in self.__slots__ if (v := getattr(self, name)) is not None}


@dataclass(repr=False)
class Added:
    outcomes: list[Outcome] = field(default_factory=list)
    """One for each row, in order."""
    events: list[Event] = field(default_factory=list)
    import_id: int | None = None
    """None if there was no row, or a poll brought nothing."""

    def extend(self, later: "Added") -> None:
        self.outcomes += later.outcomes
        self.events += later.events
        self.import_id = later.import_id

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
class Import:
    """One `add`, upload or poll."""

    id: int
    kind: ImportKind
    name: str
    format: str | None
    """The extension of its file, such as `csv`."""
    made: datetime
    finished: bool
    """False while it runs, and for good if it was cut short."""
    counts: Counter[Status]
    """Of its rows that the store still has."""
    left_out: int
    """How many of its files and rows could not be read."""

    def to_dict(self) -> dict[str, Any]:
        what = {name: getattr(self, name) for name in ("id", "kind", "name", "format", "finished")}
        when = {"made": self.made.isoformat(timespec="seconds"), "rows": self.counts.total()}
        counts = {status: self.counts[status] for status in get_args(Status)}
        return what | when | {**counts, "left_out": self.left_out}

    overview = to_dict


@dataclass(frozen=True)
class Undone:
    """What taking an import back did to its articles."""

    taken_back: Import
    removed: int
    restored: int
    """Back to an earlier version."""
    kept: int
    """Another import has them as they are."""

    def __str__(self) -> str:
        return (
            f"{counted(self.removed, 'article')} removed, {self.restored:,} restored to an earlier "
            f"version, {self.kept:,} kept because another import has them"
        )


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
    lead: StoredArticle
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
    storyline: int = field(kw_only=True)
    keys: list[int] = field(kw_only=True, compare=False)
    """Those of its articles in the period, or of those that match a search. The best first."""
    shown: Headline | None = field(default=None, kw_only=True)
    """Its headline for a reader in whose language `lead` is not."""

    @property
    def days(self) -> str:
        """Its span, in words."""
        if not self.dated:
            return f"first seen {self.first.date()}"
        return " to ".join(dict.fromkeys(str(end.date()) for end in (self.first, self.last)))

    @property
    def headline(self) -> str:
        return self.shown.text if self.shown else headline_of(self.lead)

    @property
    def note(self) -> str | None:
        """A gloss or translation of a headline that the reader cannot read, marked as such."""
        return self.shown.note if self.shown else None

    def to_dict(self) -> dict[str, Any]:
        shown = self.shown
        return {
            "story": self.id,
            "storyline": self.storyline,
            "headline": self.headline,
            **({"gloss": shown.gloss, "translation": shown.translation} if shown else {}),
            "outlets": len(self.sources),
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
    article: StoredArticle
    """Cleaned, with the detected language and only the start of its text."""
    story: int | None
    time: datetime
    """When it was published, or else added."""
    dated: bool
    """False if `time` is that of adding: it has no date, or one that lay in the future."""
    copy_of: ArticleId | None
    original_key: int | None
    """The `key` of the article that it reprints."""
    link: float | None
    """From 0 to 1, its mean link to others of its story when it joined. None if it is alone."""
    by_hand: bool
    """A person put it in this story, or confirmed it there."""

    def to_dict(self) -> dict[str, Any]:
        article = self.article
        return {
            "id": article.id,
            "title": headline_of(article),
            "ref": article.ref,
            "time": ((self.dated and article.published_as_given) or self.time).isoformat(),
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
    article: StoredArticle
    """The story's article that matches best, with only the start of its text."""
    match: Literal["same", "related", "words"]
    """`same` story as the query, a `related` one, or one that has the query's `words`."""
    relevance: float
    """From 0 to 1."""
    matching: int = 0
    """How many of the story's articles have the words."""
    words: list[str] = field(default_factory=list)
    """Those that matched, as `article` spells them."""
    passage: str | None = None
    """Where its text has one that its title lacks."""

    def to_dict(self) -> dict[str, Any]:
        best = {"id": self.article.id, "title": headline_of(self.article), "url": self.article.url}
        found = {"match": self.match, "relevance": self.relevance, "article": best}
        words = {"matching": self.matching, "words": self.words, "passage": self.passage}
        return self.story.to_dict() | found | words

    def __repr__(self) -> str:
        return f"Hit({self.story!r}, match={self.match!r}, relevance={self.relevance})"

    def _repr_html_(self) -> str:
        return table("", [self.overview()])

    def overview(self) -> dict[str, Any]:
        found = {"match": self.match, "best article": headline_of(self.article)}
        return self.story.overview() | found


class Hits(Results[Hit]):
    """A page of a search. Any `related` hits follow the last match."""

    total = 0
    """How many stories match, on all pages and without the `related` ones."""
    names: Sequence[str] = ()
    """The words with a capital that were taken for names, and so were not translated."""
    unknown: Sequence[str] = ()
    """The query's `source:` and `lang:` that no article has."""


@dataclass(frozen=True, repr=False)
class StoryDetail(StorySummary):
    members: list[Member]
    """The earliest first."""
    related: list[Hit]

    @property
    def first_report(self) -> Member:
        """Whether it surely was the first is in `first_order`."""
        return (self.first_reports or self.members)[0]

    @property
    def first_reports(self) -> list[Member]:
        """Those that may have been the first."""
        members = {member.article.key: member for member in self.members}
        return [members[article.key] for article in self._earliest[0]]

    @property
    def first_order(self) -> Certainty:
        """`tie` where outlets share the earliest time, and `unknown` where one has only a day."""
        return self._earliest[1]

    @property
    def _earliest(self) -> tuple[list[StoredArticle], Certainty]:
        return earliest([member.article for member in self.members if member.dated])

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "first_report": self.first_report.article.id,
            "first_order": self.first_order,
            "timeline": self.timeline,
            "articles": [member.to_dict() for member in self.members],
            "related": [hit.to_dict() for hit in self.related],
        }

    def _repr_html_(self) -> str:
        return overview_table(story_caption(self.id, self.size, self.headline), self.members)


@dataclass(frozen=True)
class ReviewItem:
    """Something for a person to check.

    `merge`: `story` and `other` may be one story; `a` and `b` are their leads.
    `member`: `a` may not belong in `story`, whose lead (or another member) is `b`.
    `link`: `a` and `b` are both in `story`, and yet are not linked to each other.
    """

    id: int
    kind: ReviewKind
    doubt: float
    """From 0 to 1. The queue is sorted by it."""
    link: float
    story: StorySummary
    other: StorySummary | None
    a: StoredArticle
    b: StoredArticle

    def to_dict(self) -> dict[str, Any]:
        return {
            "item": self.id,
            "kind": self.kind,
            "doubt": self.doubt,
            "link": self.link,
            "story": self.story.id,
            "other_story": self.other.id if self.other else None,
            "id1": self.a.ref,
            "id2": self.b.ref,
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
    headline: str | None = None
    """Those of its two sides when it was made. None once the article is removed."""
    other_headline: str | None = None
    undone: bool = field(default=False, compare=False)
    repeated: bool = field(default=False, compare=False)
    """The same request had been carried out already."""

    def in_words(self) -> str:
        """Like `str`, with headlines in place of numbers."""
        if not (self.headline and self.other_headline):
            return str(self)
        one, other = f"“{self.headline}”", f"“{self.other_headline}”"
        if self.kind in ("move_in", "move_out"):
            way = "into" if self.kind == "move_in" else "out of"
            return f"moved {one} {way} the storyline of {other}"
        if self.kind == "merge":
            return f"merged {other} with {one}"
        if self.kind != "confirm":
            return f"moved {other} out of {one}"
        return f"kept {one} {'apart from' if self.other else 'together with'} {other}"

    def __str__(self) -> str:
        if self.kind in ("move_in", "move_out"):
            way = "to another" if self.kind == "move_in" else "out of its"
            return f"moved story {self.story} {way} storyline"
        if self.kind == "merge":
            return f"merged story {self.other} into story {self.story}"
        if self.kind != "confirm":
            return f"moved part of story {self.story} to the new story {self.other}"
        if self.other:
            return f"confirmed that stories {self.story} and {self.other} are separate"
        return f"confirmed the articles in story {self.story}"
