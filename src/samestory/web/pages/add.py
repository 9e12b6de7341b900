"""Adding files and URLs, and how that went."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel

from samestory.sources.identity import is_url
from samestory.sources.options import DateOrder, ReadOptions
from samestory.web.examples import examples_file
from samestory.web.responses import Format, page, see, table_file
from samestory.web.settings import MAX_UPLOAD_BYTES
from samestory.web.site import OFFLINE, CurrentSite, Site, check_batch

_COLUMNS = {
    "title": "Headline",
    "text": "Text",
    "published": "Date",
    "source": "Outlet",
    "url": "URL",
    "id": "Id",
}

router = APIRouter()


class Upload(BaseModel):
    files: list[UploadFile | str] = []
    """A browser sends an empty string where no file was chosen."""
    urls: str = ""
    fetch: bool = False
    date_order: DateOrder | Literal[""] = ""
    column: list[str] = []
    """The user's name for each of `_COLUMNS`, or nothing."""

    def applied_to(self, reading: ReadOptions) -> ReadOptions:
        named = zip(_COLUMNS, map(str.strip, self.column), strict=False)
        return replace(
            reading,
            fetch=self.fetch or reading.fetch,
            date_order=self.date_order or reading.date_order,
            columns={**reading.columns, **{field: name for field, name in named if name}},
        )


@router.get("/add")
def form(request: Request, site: CurrentSite) -> Response:
    return _form(request, site)


@router.post("/add")
def start(request: Request, sent: Annotated[Upload, Form()], site: CurrentSite) -> Response:
    urls = sent.urls
    uploads = [(f.filename, f.file) for f in sent.files if not isinstance(f, str) and f.filename]
    links = [f"https://{url}" if url.startswith("www.") else url for url in urls.split()]
    check_batch(links, "URLs")
    # To the reader, anything else would be a path on this machine.
    if other := next((link for link in links if not is_url(link)), None):
        return _form(request, site, urls, f"{other[:80]!r} is not an http or https URL.")
    if links and site.reading.offline:
        return _form(request, site, urls, OFFLINE)
    if not (uploads or links):
        return _form(request, site, urls, "Choose a file or paste a URL first.")
    return see(f"/add/{site.jobs.start(uploads, links, sent.applied_to(site.reading)).id}")


@router.post("/add/examples")
def examples(site: CurrentSite) -> Response:
    with examples_file().open("rb") as content:
        return see(f"/add/{site.jobs.start([('examples.jsonl', content)], [], site.reading).id}")


@router.get("/add/{id}")
def progress(request: Request, id: str, site: CurrentSite) -> Response:
    job = site.jobs.get(id)
    # Read first, so that a page which says "done" has the final counts.
    return page(request, "job.html", state=job.state, job=job)


@router.get("/add/{id}/problems.{format}")
def problems(id: str, format: Format, site: CurrentSite) -> Response:
    rows = ({"row": p.origin, "id": p.id, "problem": p.problem} for p in site.jobs.get(id).problems)
    return table_file(f"problems.{format}", rows, ("row", "id", "problem"))


def _form(request: Request, site: Site, urls: str = "", cause: str = "") -> Response:
    return page(
        request,
        "add.html",
        400 if cause else 200,
        urls=urls,
        cause=cause,
        columns=_COLUMNS,
        offline=site.reading.offline,
        most_bytes=MAX_UPLOAD_BYTES,
        jobs=site.jobs.latest(),
        totals=site.store.totals(),
    )
