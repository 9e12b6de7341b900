"""The list of stories, a search's hits, and their rows as a file."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import AfterValidator

from samestory.errors import InputError
from samestory.sources.objects import ArticleLike
from samestory.store.results import Page, SearchOrder
from samestory.stories.units import Per
from samestory.web.guard import is_from_own_page
from samestory.web.pages.listing import Pager, cards, groups_offered, offered, window
from samestory.web.queries import Filters, PageNumber, Words
from samestory.web.reader import Reader
from samestory.web.responses import Format, page, see, stories_file
from samestory.web.site import CurrentSite, Site, text_or_url

_GROWING_SHOWN = 6

router = APIRouter()


class StoriesQuery(Filters):
    q: Annotated[Words, AfterValidator(str.strip)] = ""
    order: SearchOrder | None = None
    per: Per = Per.ARTICLE
    page: PageNumber = 1

    @property
    def ordered_by(self) -> Any:
        default = "relevance" if self.q else "outlets"
        return default if self.order in (None, "relevance") else self.order


@router.get("/")
def stories(
    request: Request, query: Annotated[StoriesQuery, Query()], site: CurrentSite, reader: Reader
) -> Response:
    store = site.store
    if not (totals := store.totals()).articles:
        return page(request, "empty.html", totals=totals)
    shown: dict[str, Any] = {"found": Page([], 0), "cards": [], "growing": [], "cause": ""}
    shown |= {"names": [], "unknown": [], "outlets_meant": {}}
    try:
        shown |= _hits(request, site, query, reader) if query.q else _list(site, query, reader)
        shown["outlets_meant"] = {name: store.names_meant("source", name) for name in query.source}
    except (InputError, HTTPException) as error:
        shown["cause"] = getattr(error, "detail", str(error))
    if not (shown["cards"] or shown["cause"]) and query.page > 1:
        given = {name: request.query_params.getlist(name) for name in request.query_params}
        return see("/", **given | {"page": None})
    return page(
        request,
        "stories.html",
        400 if shown["cause"] else 200,
        totals=totals,
        query=query,
        pager=Pager.of(query.page, shown["found"]),
        languages=offered(store, "lang"),
        outlets=offered(store, "source"),
        groups=groups_offered(store),
        **shown,
    )


@router.get("/download/stories.{format}")
def download(
    request: Request,
    format: Format,
    query: Annotated[StoriesQuery, Query()],
    site: CurrentSite,
    reader: Reader,
) -> Response:
    wanted = _wanted(request, site, query) if query.q else None
    options = {"per": query.per, "order": query.ordered_by, "reader": reader}
    return stories_file(site.store, format, wanted, **options, **query.where())


def _list(site: Site, query: StoriesQuery, reader: str) -> dict[str, Any]:
    store, where = site.store, query.where()
    found = store.stories(order=query.ordered_by, reader=reader, **window(query.page), **where)
    rising = store.stories(order="growth", limit=_GROWING_SHOWN, **where)
    growing = sorted((story for story in rising if story.recent > 1), key=lambda s: -s.recent)
    return {
        "found": found,
        "cards": cards(store, found, **where),
        "growing": [] if query.order == "growth" else store.for_reader(growing, reader),
    }


def _hits(request: Request, site: Site, query: StoriesQuery, reader: str) -> dict[str, Any]:
    store, where, wanted = site.store, query.where(), _wanted(request, site, query)
    hits = store.search(
        wanted, order=query.ordered_by, reader=reader, **window(query.page), **where
    )
    made = cards(store, [hit.story for hit in hits], **where)
    return {
        "found": Page(hits, hits.total),
        "cards": [replace(card, hit=hit) for card, hit in zip(made, hits, strict=True)],
        "names": hits.names,
        "unknown": hits.unknown,
    }


def _wanted(request: Request, site: Site, query: StoriesQuery) -> ArticleLike:
    if (given := text_or_url(query.q)) == query.q:
        return query.q
    if stored := site.store.article_at(query.q):
        return stored
    # A link on another site must not make this server download anything.
    if not is_from_own_page(request):
        raise HTTPException(403, "Press Search to download this page and look for its story.")
    return site.insisting(given)[0]
