"""Adding files and URLs, and choosing a table's columns."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel

from samestory.errors import InputError
from samestory.sources.identity import is_url
from samestory.sources.options import DateOrder
from samestory.web.examples import examples_file
from samestory.web.queries import Count
from samestory.web.responses import Format, page, see, table_file
from samestory.web.settings import MAX_BATCH, MAX_UPLOAD_BYTES
from samestory.web.site import OFFLINE, CurrentSite, Site, check_batch
from samestory.web.uploads import Upload

_FIELDS = {
    "title": "Headline",
    "text": "Text",
    "description": "Summary",
    "published": "Date",
    "source": "Outlet",
    "url": "URL",
    "id": "Id",
    "lang": "Language",
}
_IMPORTS_SHOWN = 5

router = APIRouter()


class Sent(BaseModel):
    files: list[UploadFile | str] = []
    """A browser sends an empty string where no file was chosen."""
    urls: str = ""
    fetch: bool = False


class Choices(BaseModel):
    """Without any, the columns are read as they were recognised."""

    column: list[Count] = []
    """For each table and each of `_FIELDS`, its column's number from 1, or 0 for none."""
    date_order: list[DateOrder | Literal["auto"]] = []

    def apply(self, upload: Upload) -> None:
        numbers = iter(self.column)
        for table, order in zip(upload.tables or (), self.date_order, strict=False):
            names = dict(enumerate(["", *table.preview.columns]))
            chosen = dict(zip(_FIELDS, numbers, strict=False))
            if not names.keys() >= set(chosen.values()):
                raise InputError(f"{table.preview.name} has no such column.")
            columns = {field: names[number] for field, number in chosen.items()}
            table.choose(columns, None if order == "auto" else order)


@router.get("/add")
def form(request: Request, site: CurrentSite) -> Response:
    return _form(request, site)


@router.post("/add")
def start(request: Request, sent: Annotated[Sent, Form()], site: CurrentSite) -> Response:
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
    reading = replace(site.reading, fetch=sent.fetch or site.reading.fetch)
    return see(f"/add/{site.jobs.start(uploads, links, reading).id}")


@router.post("/add/examples")
def examples(site: CurrentSite) -> Response:
    reading = replace(site.reading, columns={}, encoding=None, offline=True)
    with examples_file().open("rb") as content:
        job = site.jobs.start([("examples.jsonl", content)], [], reading, confirmed=True)
    return see(f"/add/{job.id}")


@router.get("/add/{id}")
def progress(request: Request, id: str, site: CurrentSite) -> Response:
    if not (job := site.jobs.get(id)):
        return _forgotten(request)
    upload = job.upload
    if upload.progress.import_id:
        # That address still means something after a restart.
        return see(f"/imports/{upload.progress.import_id}")
    if upload.progress.stage == "choosing":
        return page(request, "columns.html", job=job, upload=upload, fields=_FIELDS)
    return page(request, "job.html", job=job, upload=upload, record=None, left_out=[])


@router.post("/add/{id}", form_limits={"max_fields": MAX_BATCH})
def confirm(
    request: Request, id: str, choices: Annotated[Choices, Form()], site: CurrentSite
) -> Response:
    if not (job := site.jobs.get(id)):
        return _forgotten(request)
    site.jobs.confirm(job, choices.apply)
    return see(f"/add/{id}")


@router.post("/add/{id}/discard")
def discard(id: str, site: CurrentSite) -> Response:
    if job := site.jobs.get(id):
        site.jobs.discard(job)
    return see("/add")


@router.get("/add/{id}/problems.{format}")
def problems(request: Request, id: str, format: Format, site: CurrentSite) -> Response:
    if not (job := site.jobs.get(id)):
        return _forgotten(request)
    refused = [(path.name, cause) for path, cause in job.upload.refused.items()]
    rows = ({"row": place, "problem": cause} for place, cause in (*refused, *job.upload.problems))
    return table_file(f"problems.{format}", rows, ("row", "problem"))


def _forgotten(request: Request) -> Response:
    return page(
        request,
        "refusal.html",
        404,
        heading="This upload is no longer here",
        cause="A restart of the server cut it short, or it was dropped, and its files are gone. "
        "If adding had begun, it is among the imports. Otherwise upload it again.",
        back=("/imports", "See the imports"),
    )


def _form(request: Request, site: Site, urls: str = "", cause: str = "") -> Response:
    return page(
        request,
        "add.html",
        400 if cause else 200,
        urls=urls,
        cause=cause,
        offline=site.reading.offline,
        most_bytes=MAX_UPLOAD_BYTES,
        jobs=site.jobs,
        imports=site.store.imports(limit=_IMPORTS_SHOWN, polls=False),
        totals=site.store.totals(),
    )
