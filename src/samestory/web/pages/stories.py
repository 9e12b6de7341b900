"""The list of stories, and their rows as a file."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import AfterValidator

from samestory.errors import InputError
from samestory.store.results import Hit, Order, Page
from samestory.stories.results import COLUMNS, DETAILS
from samestory.web.guard import is_from_own_page
from samestory.web.pages.listing import Pager, cards, offered, window
from samestory.web.queries import Filters, PageNumber, Words
from samestory.web.responses import Format, page, see, table_file
from samestory.web.site import CurrentSite, Site, text_or_url

_GROWING_SHOWN = 6
_HITS_DOWNLOADED = 10_000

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
    growing, cause = [], ""
    if query.q:
        try:
            hits = _search(request, site, query, **window(query.page))
        except (InputError, HTTPException) as error:
            hits, cause = Page([], 0), getattr(error, "detail", str(error))
        found = Page([hit.story for hit in hits], hits.total, hits.exact)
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
        cards=cards(store, found, **where),
        pager=Pager.of(query.page, found),
        growing=sorted(growing, key=lambda story: -story.recent),
        languages=offered(store, "lang"),
        outlets=offered(store, "source"),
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
