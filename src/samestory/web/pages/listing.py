"""What the pages that list a store's stories have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from samestory.article import Article
from samestory.store.browse.filters import Filter
from samestory.store.browse.samples import samples
from samestory.store.results import Page, StorySummary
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


def offered(store: Store, by: str) -> list[str]:
    """The outlets or languages that a form suggests, those with the most stories first."""
    return [tally.name for tally in store.tallies(by, limit=_NAMES_OFFERED)]


def groups_offered(store: Store) -> list[str]:
    named = {
        f"{c}={group}" for each in store.outlets().values() for c, group in each.groups.items()
    }
    return sorted(named)[:_NAMES_OFFERED]


def card(story: StorySummary, others: Sequence[Article] = ()) -> Card:
    return Card(
        id=story.id,
        lead=story.shown.article if story.shown else story.lead,
        others=list(others),
        size=story.size,
        independent=story.independent_reports,
        outlets=len(story.sources),
        languages=len(story.languages),
        span=story.last - story.first if story.dated else None,
        timeline=story.timeline,
        recent=story.recent,
        headline=story.shown,
    )


def cards(
    store: Store, stories: Sequence[StorySummary] | Page[StorySummary], **names: Any
) -> list[Card]:
    """Each card shows an article of each language, outlet or group that a filter names."""
    with store.database.reading() as db:
        sampled = samples(db, list(stories), Filter(**names))
    made = map(card, stories)
    return [replace(c, others=varied(c.lead, *own)) for c, own in zip(made, sampled, strict=True)]
