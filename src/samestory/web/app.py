"""Puts the pages, the API and the guard together."""

from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from samestory.errors import ConflictError, InputError, NotFoundError, SamestoryError
from samestory.web import api, imports_api, monitor_api, reader, storylines_api
from samestory.web.guard import Guard
from samestory.web.pages import (
    add,
    alerts,
    article,
    atom,
    brief,
    compare,
    coverage,
    feeds,
    imports,
    login,
    review,
    stories,
    story,
    storylines,
)
from samestory.web.rendering import STATIC
from samestory.web.responses import is_api, refusal
from samestory.web.settings import MAX_BODY_BYTES
from samestory.web.site import Site
from samestory.web.static_files import TypedFiles
from samestory.web.turns import Turns

_CAUSES_SHOWN = 3
_STATUSES = ((NotFoundError, 404), (ConflictError, 409), (InputError, 400))


def create_app(site: Site) -> ASGIApp:
    app = FastAPI(
        title="samestory",
        summary="Tell whether news articles, in any languages, report the same story.",
        version=version("samestory"),
        # These two pages would load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        form_limits={"max_part_size": MAX_BODY_BYTES},
        exception_handlers=dict.fromkeys(
            (SamestoryError, HTTPException, RequestValidationError), _refuse
        ),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site
    # The guard checks the token. This only tells the schema's readers to send it.
    bearer = [Depends(HTTPBearer(auto_error=False))] if site.settings.token else []
    app.include_router(api.router, dependencies=bearer)
    app.include_router(monitor_api.router, dependencies=bearer)
    app.include_router(imports_api.router, dependencies=bearer)
    app.include_router(storylines_api.router, dependencies=bearer)
    for pages in (
        reader,
        stories,
        story,
        feeds,
        alerts,
        atom,
        brief,
        article,
        compare,
        review,
        coverage,
        add,
        imports,
        login,
        storylines,
    ):
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", TypedFiles(directory=STATIC))
    return Guard(Turns(app), site.settings)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        answer = refusal(request, error.status_code, error.detail)
        answer.headers.update(error.headers or {})
        return answer
    if isinstance(error, RequestValidationError):
        faults = error.errors()[:_CAUSES_SHOWN]
        if faults[0]["loc"][0] == "path" and not is_api(request):
            return refusal(request, 404, "Not Found")
        return refusal(request, 422, " ".join(map(_cause, faults)))
    status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 503)
    return refusal(request, status, str(error))


def _cause(fault: dict[str, Any]) -> str:
    if isinstance(fault.get("input"), bytes):
        return "Send the body as JSON, with the header `Content-Type: application/json`."
    name = ".".join(map(str, fault["loc"])).removeprefix("query.")
    if fault["type"] == "extra_forbidden":
        return f"{name}: there is no such parameter. /openapi.json lists them."
    return f"{name}: {fault['msg'].removeprefix('Value error, ')}."
