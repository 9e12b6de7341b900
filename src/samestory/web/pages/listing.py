"""What the pages that list a store's stories have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from samestory.article import Article
from samestory.store.browse.samples import samples
from samestory.store.results import Facet, Page, StorySummary
from samestory.store.store import Store
from samestory.web.cards import Card, varied

PER_PAGE = 20
_NAMES_OFFERED = 300


@dataclass(frozen=True, slots=True)
class Pager:
    number: int
    pages: int
    exact: bool = True

    @classmethod
    def of(cls, number: int, found: Page[Any]) -> "Pager":
        return cls(number, max(1, ceil(found.total / PER_PAGE)), found.exact)


def window(number: int) -> dict[str, Any]:
    return {"limit": PER_PAGE, "offset": (number - 1) * PER_PAGE}


def offered(store: Store, by: Facet) -> list[str]:
    """The outlets or languages that a form suggests, those with the most stories first."""
    return [tally.name for tally in store.tallies(by, limit=_NAMES_OFFERED)]


def card(story: StorySummary, others: Sequence[Article] = ()) -> Card:
    return Card(
        id=story.id,
        lead=story.lead,
        others=list(others),
        size=story.size,
        independent=story.independent_reports,
        outlets=len(story.sources),
        languages=len(story.languages),
        span=story.last - story.first if story.dated else None,
        timeline=story.timeline,
        recent=story.recent,
    )


def cards(
    store: Store,
    stories: Page[StorySummary],
    lang: Sequence[str] = (),
    source: Sequence[str] = (),
    matches: Mapping[int, Article] | None = None,
) -> list[Card]:
    """Each card shows the article that matched a search, and those of the names asked for."""
    sampled = samples(store.database, [story.id for story in stories], lang, source)
    made = []
    for story, candidates in zip(stories, sampled, strict=True):
        wanted = [a for a in candidates if a.lang in lang or a.source in source]
        match = [matches[story.id]] if matches else []
        made.append(card(story, varied(story.lead, match, wanted, candidates)))
    return made
