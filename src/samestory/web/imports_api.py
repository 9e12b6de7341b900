"""The HTTP API's routes for imports."""

from datetime import datetime
from pathlib import PurePath
from typing import Annotated, Any, Literal, get_args

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from samestory.store.results import ImportKind
from samestory.store.store import Store
from samestory.web import api, schemas
from samestory.web.jobs import harmless
from samestory.web.queries import Id
from samestory.web.responses import table_file
from samestory.web.site import CurrentSite

TableFormat = Literal["csv", "tsv", "xlsx", "json", "jsonl", "parquet"]

# Formats that are read and not written, with the nearest that is.
_NEAREST = {"ndjson": "jsonl"} | dict.fromkeys(("xls", "xlsm", "xlsb", "ods"), "xlsx")

router = APIRouter(prefix="/api/imports", responses=api.router.responses)


class ImportQuery(schemas.Paging):
    polls: bool = Field(True, description="Whether the polls of feeds are listed.")


class Import(BaseModel):
    id: int
    kind: ImportKind
    name: str
    format: str | None
    made: datetime
    finished: bool = Field(description="False while it runs, and for good if it was cut short.")
    rows: int
    added: int
    updated: int
    unchanged: int
    superseded: int
    problem: int
    left_out: int = Field(description="The files and rows that could not be read.")


class Undone(BaseModel):
    removed: int
    restored: int = Field(description="Articles that are back to an earlier version.")
    kept: int = Field(description="Articles that another import has as they are.")


@router.get("", response_model=schemas.Page[Import])
def imports(query: Annotated[ImportQuery, Query()], site: CurrentSite) -> Any:
    """What was added and when, the latest first."""
    found = site.store.imports(limit=query.limit + 1, offset=query.offset, polls=query.polls)
    items = [each.to_dict() for each in found[: query.limit]]
    total = query.offset + len(items) if items else 0
    if query.offset and not items:
        total = len(site.store.imports(limit=query.offset, polls=query.polls))
    return {"items": items, "total": total, "exact": len(found) <= query.limit}


@router.get("/{id}", response_model=Import)
def get_import(id: Id, site: CurrentSite) -> Any:
    """One import."""
    return site.store.get_import(id).to_dict()


@router.get("/{id}/rows")
def import_rows(id: Id, site: CurrentSite, format: TableFormat = "json") -> Response:
    """All its rows in order, each with its own cells and the story columns beside them."""
    return import_file(site.store, id, format)


@router.delete("/{id}", response_model=Undone)
def remove_import(id: Id, site: CurrentSite) -> Any:
    """Take an import back: restore what it updated, and erase what only it brought."""
    return site.store.remove_import(id)


def import_file(store: Store, id: int, format: TableFormat | None) -> Response:
    """By default in the format that it came in."""
    found = store.get_import(id)
    own = _NEAREST.get(found.format or "", found.format)
    suffix = format or (own if own in get_args(TableFormat) else "csv")
    is_one_file = found.format and "," not in found.name
    stem = (
        PurePath(harmless(found.name).removesuffix(".gz")).stem if is_one_file else f"import-{id}"
    )
    return table_file(f"{stem}-stories.{suffix}", store.import_rows(id), ())
