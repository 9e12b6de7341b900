"""The stylesheets, scripts and images of the pages."""

from os import PathLike
from pathlib import PurePath
from typing import Any

from starlette.responses import Response
from starlette.staticfiles import StaticFiles

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


class TypedFiles(StaticFiles):
    """Python takes types from the Windows registry, where a script is often `text/plain`.
    A browser would then refuse it."""

    def file_response(self, full_path: str | PathLike[str], *args: Any, **kwargs: Any) -> Response:
        answer = super().file_response(full_path, *args, **kwargs)
        kind = _TYPES.get(PurePath(full_path).suffix, "application/octet-stream")
        answer.headers["Content-Type"] = kind
        return answer
