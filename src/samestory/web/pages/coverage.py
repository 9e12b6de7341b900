"""The heat map of outlets or languages, and the stories behind one of its cells."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from samestory.errors import NotFoundError
from samestory.store.results import Facet
from samestory.web.pages.listing import Pager, cards, offered, window
from samestory.web.queries import Filters, PageNumber, Words
from samestory.web.responses import page
from samestory.web.site import CurrentSite

_NAMES_SHOWN = 12

router = APIRouter()


class MapQuery(Filters):
    by: Facet = "source"


class CellQuery(MapQuery):
    a: Words
    b: Words | None = None
    """Without it, the stories that `a` missed."""
    page: PageNumber = 1


@router.get("/coverage")
def heat_map(request: Request, query: Annotated[MapQuery, Query()], site: CurrentSite) -> Response:
    # The whole store's largest, so that the map keeps its axes when the period changes.
    known = offered(site.store, query.by)
    chosen, cause = [], ""
    for name in getattr(query, query.by):
        try:
            chosen += site.store.coverage(query.by, names=[name]).names
        except NotFoundError as error:
            cause = str(error)
    chosen = list(dict.fromkeys(chosen))
    names = list(dict.fromkeys(chosen + known))[: max(_NAMES_SHOWN, len(chosen))]
    coverage = site.store.coverage(query.by, names=names, **query.period())
    places = range(len(coverage.names))
    shares = [coverage.share(row, column) for row in places for column in places if row != column]
    peak = max(shares, default=0)
    return page(
        request,
        "coverage.html",
        query=query,
        coverage=coverage,
        peak=peak,
        known=known,
        chosen=chosen,
        cause=cause,
    )


@router.get("/coverage/stories")
def cell(request: Request, query: Annotated[CellQuery, Query()], site: CurrentSite) -> Response:
    store, by, period = site.store, query.by, query.period()
    if query.b is None:
        pair, names = None, {}
        found = store.missed_stories(by, query.a, **window(query.page), **period)
    else:
        pair, names = (
            store.coverage(by, names=(query.a, query.b), **period),
            {by: (query.a, query.b)},
        )
        found = store.shared_stories(by, query.a, query.b, **window(query.page), **period)
    return page(
        request,
        "coverage_stories.html",
        query=query,
        pair=pair,
        found=found,
        cards=cards(store, found, **names),
        pager=Pager.of(query.page, found),
    )
