"""One story: its reports, and how it spread."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from samestory.models.evidence import Match
from samestory.store.results import Page, StoredArticle, StoryDetail
from samestory.store.store import Store
from samestory.web.cards import fold_reprints
from samestory.web.pages.listing import PER_PAGE, Pager, card
from samestory.web.pages.review import decision_named
from samestory.web.queries import Id, PageNumber
from samestory.web.responses import page
from samestory.web.site import CurrentSite
from samestory.web.timeline import Axis

_REPRINTS_LISTED = 100
_TIME_SLOTS = 24
_SHARED_SHOWN = 6

router = APIRouter()


@router.get("/stories/{id}")
def story(
    request: Request,
    id: Id,
    site: CurrentSite,
    number: Annotated[PageNumber, Query(alias="page")] = 1,
    mode: Literal["read", "split"] = "read",
    decided: Id | None = None,
) -> Response:
    store = site.store
    found = store.story(id)
    reports = fold_reprints(((m.article, m.copy_of) for m in found.members), _REPRINTS_LISTED)
    shown = reports[(number - 1) * PER_PAGE :][:PER_PAGE]
    return page(
        request,
        "story.html",
        story=found,
        card=card(found),
        spread=_spread(found),
        reports=shown,
        members={member.article.key: member for member in found.members},
        shared=_shared_with_lead(store, found.lead, [report.article for report in shown]),
        pager=Pager.of(number, Page(shown, len(reports))),
        splitting=mode == "split" and len(reports) > 1,
        can_split=len(reports) > 1,
        decided=decision_named(store, decided),
    )


def _shared_with_lead(
    store: Store, lead: StoredArticle, articles: list[Any]
) -> dict[Any, list[Match]]:
    whole, shared = store.article(lead.ref), {}
    for article in articles:
        if article.key != lead.key:
            by_kind = store.model.explain(store.article(article.ref), whole).shared
            # The weightiest of each kind, before the second of any.
            ranked = [entry for found in by_kind.values() for entry in enumerate(found)]
            ranked.sort(key=lambda entry: entry[0] // 2)
            shared[article.key] = [match for _, match in ranked[:_SHARED_SHOWN]]
    return shared


@dataclass(frozen=True, slots=True)
class _Spread:
    axis: Axis
    counts: list[int]
    languages: list[tuple[str | None, datetime, list[int]]]
    """Each language, when the story reached it, and its counts. The earliest first."""


def _spread(story: StoryDetail) -> _Spread | None:
    dated: dict[str | None, list[datetime]] = defaultdict(list)
    for member in story.members:
        if member.dated:
            dated[member.article.lang].append(member.time)
    times = [time for own in dated.values() for time in own]
    if len(set(times)) < 2:
        return None
    axis = Axis.spanning(times, _TIME_SLOTS)
    languages = [(lang, own[0], axis.count(own)) for lang, own in dated.items()]
    return _Spread(axis, axis.count(times), languages)
