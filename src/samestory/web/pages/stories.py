"""The list of stories, one story, and their rows as a file."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import AfterValidator

from samestory.errors import InputError
from samestory.models.evidence import Match
from samestory.store.results import Hit, Order, Page, StoredArticle, StoryDetail
from samestory.store.store import Store
from samestory.stories.results import COLUMNS, DETAILS
from samestory.web.cards import fold_reprints
from samestory.web.guard import is_from_own_page
from samestory.web.pages.listing import PER_PAGE, Pager, card, cards, offered, window
from samestory.web.pages.review import decision_named
from samestory.web.queries import Filters, Id, PageNumber, Words
from samestory.web.responses import Format, page, see, table_file
from samestory.web.site import CurrentSite, Site, text_or_url
from samestory.web.timeline import Axis

_GROWING_SHOWN = 6
_HITS_DOWNLOADED = 10_000
_REPRINTS_LISTED = 100
_TIME_SLOTS = 24
_SHARED_SHOWN = 6

router = APIRouter()


class StoriesQuery(Filters):
    q: Annotated[Words, AfterValidator(str.strip)] = ""
    order: Order = "size"
    page: PageNumber = 1


@router.get("/")
def stories(
    request: Request, query: Annotated[StoriesQuery, Query()], site: CurrentSite
) -> Response:
    store, where = site.store, query.where()
    if not (totals := store.totals()).articles:
        return page(request, "empty.html", totals=totals)
    growing, matches, cause = [], {}, ""
    if query.q:
        try:
            hits = _search(request, site, query, **window(query.page))
        except (InputError, HTTPException) as error:
            hits, cause = Page([], 0), getattr(error, "detail", str(error))
        found = Page([hit.story for hit in hits], hits.total, hits.exact)
        matches = {hit.story.id: hit.article for hit in hits}
    else:
        found = store.stories(order=query.order, **window(query.page), **where)
        if query.order != "growth":
            rising = store.stories(order="growth", limit=_GROWING_SHOWN, **where)
            growing = [story for story in rising if story.recent > 1]
    if not (found.items or cause) and query.page > 1:
        return see(
            "/",
            **{n: request.query_params.getlist(n) for n in request.query_params} | {"page": None},
        )
    return page(
        request,
        "stories.html",
        400 if cause else 200,
        cause=cause,
        totals=totals,
        query=query,
        found=found,
        cards=cards(store, found, query.lang, query.source, matches),
        pager=Pager.of(query.page, found),
        growing=sorted(growing, key=lambda story: -story.recent),
        languages=offered(store, "lang"),
        outlets=offered(store, "source"),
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
        members={member.article.key: member for member in found.members},
        shared=_shared_with_lead(store, found.lead, [report.article for report in shown]),
        pager=Pager.of(number, Page(shown, len(reports))),
        splitting=mode == "split" and len(reports) > 1,
        can_split=len(reports) > 1,
        decided=decision_named(store, decided),
    )


@router.get("/download/stories.{format}")
def download(
    request: Request, format: Format, query: Annotated[StoriesQuery, Query()], site: CurrentSite
) -> Response:
    rows = site.store.rows(**query.where())
    if query.q:
        found = {hit.story.id for hit in _search(request, site, query, _HITS_DOWNLOADED, 0)}
        rows = (row for row in rows if row["story"] in found)
    return table_file(f"stories.{format}", rows, (*COLUMNS, *DETAILS))


def _search(
    request: Request, site: Site, query: StoriesQuery, limit: int, offset: int
) -> Page[Hit]:
    given = text_or_url(query.q)
    # A link on another site must not make this server download anything.
    if given != query.q and not is_from_own_page(request):
        raise HTTPException(403, "Press Search to download this page and look for its story.")
    [wanted] = site.insisting(given)
    return site.search(wanted, limit, offset, **query.where())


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
