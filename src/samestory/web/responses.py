"""Pages, files and refusals as HTTP responses."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from samestory.outputs.writing import write_rows
from samestory.sources.objects import ArticleLike
from samestory.store.store import Store
from samestory.stories.tables import table_columns
from samestory.web.reader import OFFERED, reader_of
from samestory.web.rendering import address, render

Format = Literal["csv", "xlsx", "jsonl", "parquet"]


def is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/openapi.json")))


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    given = {name: request.query_params.getlist(name) for name in request.query_params}
    parameters = {name: list(filter(None, found)) for name, found in given.items()}
    context = {"request": request, "path": request.scope["path"], "parameters": parameters}
    html = render(
        template, **context | {"reader": reader_of(request), "readers": [*OFFERED]} | values
    )
    return HTMLResponse(html, status, {"Vary": "Accept-Language, Cookie"})


def see(path: str, **query: Any) -> Response:
    """After a form, so that reloading does not send it again."""
    return RedirectResponse(address(path, query), 303)


def table_file(
    name: str,
    rows: Iterable[dict[str, Any]],
    columns: Sequence[str],
    settings: Mapping[str, Any] | None = None,
) -> Response:
    folder = TemporaryDirectory(prefix="samestory-", ignore_cleanup_errors=True)
    path = Path(folder.name, name)
    write_rows(rows, path, columns, settings=settings, for_excel=True)
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))


def stories_file(store: Store, format: str, query: ArticleLike | None, **options: Any) -> Response:
    """The options are those of `Store.rows`."""
    columns = table_columns(options["per"], options["reader"])
    settings = store.table_settings(query, **options)
    return table_file(f"stories.{format}", store.rows(query, **options), columns, settings)


def refusal(request: Request, status: int, cause: str) -> Response:
    if is_api(request):
        return Response(json.dumps({"detail": cause}), status, media_type="application/json")
    return page(request, "refusal.html", status, cause=cause, missing=status == 404)
