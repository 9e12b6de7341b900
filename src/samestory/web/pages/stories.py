"""The list of stories, one story, and their rows as a file."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from samestory.article import Article
from samestory.store.results import Order, Page, StoryDetail
from samestory.store.store import Store
from samestory.stories.results import COLUMNS, DETAILS
from samestory.web.cards import fold_reprints
from samestory.web.guard import FOREIGN_SITES
from samestory.web.pages.listing import PER_PAGE, Pager, card, cards, window
from samestory.web.pages.review import decision_named
from samestory.web.queries import Filters, Id, PageNumber, Words
from samestory.web.responses import Format, page, table_file
from samestory.web.site import CurrentSite, text_or_url
from samestory.web.timeline import Axis

_GROWING_SHOWN = 6
_NAMES_OFFERED = 300
_REPRINTS_LISTED = 100
_TIME_SLOTS = 24
_SHARED_SHOWN = 6

router = APIRouter()


class StoriesQuery(Filters):
    q: Words = ""
    order: Order = "size"
    page: PageNumber = 1


@router.get("/")
def stories(
    request: Request, query: Annotated[StoriesQuery, Query()], site: CurrentSite
) -> Response:
    store, where = site.store, query.where()
    if not (totals := store.totals()).articles:
        return page(request, "empty.html", totals=totals)
    growing, matches = [], {}
    if query.q.strip():
        # A link on another site must not make this server download anything.
        linked = request.headers.get("Sec-Fetch-Site") in FOREIGN_SITES
        [wanted] = site.insisting(query.q if linked else text_or_url(query.q))
        hits = site.search(wanted, **window(query.page), **where)
        found = Page([hit.story for hit in hits], hits.total, hits.exact)
        matches = {hit.story.id: hit.article for hit in hits}
    else:
        found = store.stories(order=query.order, **window(query.page), **where)
        if query.order != "growth":
            rising = store.stories(order="growth", limit=_GROWING_SHOWN, **where)
            growing = [story for story in rising if story.recent > 1]
    return page(
        request,
        "stories.html",
        totals=totals,
        query=query,
        found=found,
        cards=cards(store, found, query.lang, query.source, matches),
        pager=Pager.of(query.page, found),
        growing=sorted(growing, key=lambda story: -story.recent),
        languages=store.tallies("lang", limit=_NAMES_OFFERED),
        outlets=store.tallies("source", limit=_NAMES_OFFERED),
    )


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
        members={member.article.id: member for member in found.members},
        shared=_shared_with_lead(store, found.lead, [report.article for report in shown]),
        pager=Pager.of(number, Page(shown, len(reports))),
        splitting=mode == "split" and len(reports) > 1,
        can_split=len(reports) > 1,
        decided=decision_named(store, decided),
    )


@router.get("/download/stories.{format}")
def download(format: Format, filters: Annotated[Filters, Query()], site: CurrentSite) -> Response:
    return table_file(f"stories.{format}", site.store.rows(**filters.where()), (*COLUMNS, *DETAILS))


def _shared_with_lead(store: Store, lead: Article, articles: list[Article]) -> dict[Any, list[str]]:
    whole, shared = store.article(lead.id), {}
    for article in articles:
        if article.id != lead.id:
            by_kind = store.model.explain(store.article(article.id), whole).shared
            # The weightiest of each kind, before the second of any.
            ranked = [
                (n, str(match)) for found in by_kind.values() for n, match in enumerate(found)
            ]
            ranked.sort(key=lambda entry: entry[0] // 2)
            shared[article.id] = [text for _, text in ranked[:_SHARED_SHOWN]]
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
        if member.article.published:
            dated[member.article.lang].append(member.time)
    times = [time for own in dated.values() for time in own]
    if len(set(times)) < 2:
        return None
    axis = Axis.spanning(times, _TIME_SLOTS)
    languages = [(lang, own[0], axis.count(own)) for lang, own in dated.items()]
    return _Spread(axis, axis.count(times), languages)
