"""The language in which a visitor reads headlines."""

import re
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from starlette.responses import RedirectResponse

from samestory.errors import InputError
from samestory.stories.headlines import reader_language

COOKIE = "samestory_reader"
OFFERED = (
    *("ar", "bg", "bn", "cs", "da", "de", "el", "en", "es", "fa", "fi", "fr", "he", "hi", "hu"),
    *("id", "it", "ja", "ko", "ms", "nl", "no", "pl", "pt", "ro", "ru", "sk", "sr", "sv", "sw"),
    *("ta", "th", "tr", "uk", "ur", "vi", "zh"),
)
_PREFERENCES_READ = 5
_YEAR = 365 * 24 * 3600
_OWN_ADDRESS = re.compile(r"/(?![/\\])\S*")

router = APIRouter()


def reader_of(request: Request) -> str:
    """The one chosen with the switch, or else the browser's, which lists its favourite first."""
    accepted = request.headers.get("accept-language", "").split(",")[:_PREFERENCES_READ]
    for name in filter(None, (request.cookies.get(COOKIE), *accepted)):
        with suppress(InputError):
            return reader_language(name.partition(";")[0])
    return "en"


Reader = Annotated[str, Depends(reader_of)]


@router.post("/reader")
def switch(
    reader: Annotated[str, Form(max_length=50)], back: Annotated[str, Form()] = "/"
) -> Response:
    answer = RedirectResponse(back if _OWN_ADDRESS.fullmatch(back) else "/", 303)
    answer.set_cookie(COOKIE, reader_language(reader), _YEAR, httponly=True)
    return answer
