"""What was added and when: each import's outcome, its own table, and taking it back."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from samestory.errors import NotFoundError
from samestory.web.imports_api import TableFormat, import_file
from samestory.web.pages.listing import PER_PAGE, Pager
from samestory.web.queries import Count, Id, PageNumber
from samestory.web.responses import page, see
from samestory.web.site import CurrentSite

router = APIRouter()


class ListQuery(BaseModel):
    page: PageNumber = 1
    polls: bool = False
    taken_back: Id | None = None
    removed: Count | None = None
    restored: Count = 0
    kept: Count = 0


@router.get("/imports")
def imports(request: Request, query: Annotated[ListQuery, Query()], site: CurrentSite) -> Response:
    offset = (query.page - 1) * PER_PAGE
    found = site.store.imports(limit=PER_PAGE + 1, offset=offset, polls=query.polls)
    return page(
        request,
        "imports.html",
        query=query,
        imports=found[:PER_PAGE],
        jobs=site.jobs,
        pager=Pager(query.page, query.page, exact=len(found) <= PER_PAGE),
    )


@router.get("/imports/{id}")
def one(request: Request, id: Id, site: CurrentSite) -> Response:
    job = site.jobs.of_import(id)
    # Read first, so that a page which says "done" has the final counts.
    upload = job.upload if job else None
    try:
        record = site.store.get_import(id)
    except NotFoundError:
        if not upload or upload.progress.saved:
            raise
        record = None
    left_out = [] if upload else site.store.left_out(id)
    return page(request, "job.html", job=job, upload=upload, record=record, left_out=left_out)


@router.get("/imports/{id}/rows")
def rows(id: Id, site: CurrentSite, format: TableFormat | None = None) -> Response:
    return import_file(site.store, id, format)


@router.post("/imports/{id}/remove")
def take_back(id: Id, site: CurrentSite) -> Response:
    # A second click or tab finds it gone, which is what it asked for.
    with suppress(NotFoundError):
        done = site.store.remove_import(id)
        counts = {"removed": done.removed, "restored": done.restored, "kept": done.kept}
        return see("/imports", taken_back=id, **counts)
    return see("/imports", taken_back=id)
