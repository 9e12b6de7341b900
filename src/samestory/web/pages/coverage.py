"""The heat map of outlets, languages or groups, and the stories behind one of its cells."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response, UploadFile

from samestory.errors import InputError
from samestory.store.browse.coverage import STORY_COLUMNS, having
from samestory.store.store import Store
from samestory.stories.coverage import COLUMNS, measure_coverage
from samestory.web.pages.listing import Pager, cards, offered, window
from samestory.web.queries import Filters, PageNumber, Words
from samestory.web.reader import Reader
from samestory.web.responses import Format, page, see, table_file
from samestory.web.site import CurrentSite

_NAMES_SHOWN = 12

router = APIRouter()


class MapQuery(Filters):
    """Its `lang` or `source` puts names on the map, and does not filter."""

    by: Words = "source"


class CellQuery(MapQuery):
    a: Words
    b: Words | None = None
    """Without it, the stories that `a` missed."""
    page: PageNumber = 1


@router.get("/coverage")
def heat_map(request: Request, query: Annotated[MapQuery, Query()], site: CurrentSite) -> Response:
    store = site.store
    known = offered(store, query.by)
    chosen, cause = _chosen(store, query)
    try:
        coverage = store.coverage(query.by, names=_names(store, query, chosen), **query.period())
    except InputError as error:
        coverage, cause = measure_coverage([], []), str(error)
    places = range(len(coverage.names))
    shares = [coverage.share(row, column) for row in places for column in places if row != column]
    return page(
        request,
        "coverage.html",
        query=query,
        coverage=coverage,
        peak=max(shares, default=0),
        known=known,
        chosen=chosen,
        cause=cause,
        columns=[*dict.fromkeys(name for each in store.outlets().values() for name in each.groups)],
    )


@router.get("/download/coverage-{table}.{format}")
def download(
    table: Literal["pairs", "stories"],
    format: Format,
    query: Annotated[MapQuery, Query()],
    site: CurrentSite,
) -> Response:
    store, name = site.store, f"coverage-{table}.{format}"
    asked = {"names": _names(store, query, _chosen(store, query)[0]), **query.period()}
    settings = {"by": query.by, **query.period()}
    if table == "pairs":
        return table_file(name, store.coverage(query.by, **asked).rows(), COLUMNS, settings)
    return table_file(name, store.coverage_rows(query.by, **asked), STORY_COLUMNS, settings)


@router.post("/coverage/outlets")
def load_outlets(table: UploadFile, site: CurrentSite) -> Response:
    with TemporaryDirectory(prefix="samestory-") as folder:
        # Of the name that was sent, only a plain extension reaches the disk.
        extension = (table.filename or "").rpartition(".")[2][:8]
        path = Path(folder, f"outlets.{extension if extension.isalnum() else 'csv'}")
        with path.open("wb") as copy:
            shutil.copyfileobj(table.file, copy)
        try:
            site.store.set_outlets(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), table.filename or "The file")) from error
    return see("/coverage")


@router.get("/coverage/stories")
def cell(
    request: Request, query: Annotated[CellQuery, Query()], site: CurrentSite, reader: Reader
) -> Response:
    store, by, period = site.store, query.by, query.period()
    options = {"reader": reader, **window(query.page), **period}
    if query.b is None:
        pair, names = None, {}
        found = store.missed_stories(by, query.a, **options)
    else:
        pair = store.coverage(by, names=(query.a, query.b), **period)
        names = having(by, *pair.names)
        found = store.stories(**options, **names)
    return page(
        request,
        "coverage_stories.html",
        query=query,
        pair=pair,
        found=found,
        cards=cards(store, found, **names),
        pager=Pager.of(query.page, found),
    )


def _chosen(store: Store, query: MapQuery) -> tuple[list[str], str]:
    """The names that the user put on the map, and what is wrong with any other."""
    chosen, cause = [], ""
    for typed in {"lang": query.lang, "source": query.source}.get(query.by, []):
        chosen += (meant := store.names_meant(query.by, typed))
        cause = cause if meant else f"The store has no article whose {query.by} is {typed!r}."
    return list(dict.fromkeys(chosen))[: 2 * _NAMES_SHOWN], cause


def _names(store: Store, query: MapQuery, chosen: list[str]) -> list[str]:
    largest = [t.name for t in store.tallies(query.by, limit=_NAMES_SHOWN, **query.period())]
    return list(dict.fromkeys(chosen + largest))[: max(_NAMES_SHOWN, len(chosen))]
