"""The language in which a visitor reads headlines."""

from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Request

from samestory.errors import InputError
from samestory.stories.headlines import reader_language

COOKIE = "samestory_reader"
_PREFERENCES_READ = 5


def reader_of(request: Request) -> str:
    """The one chosen with the switch, or else the browser's, which lists its favourite first."""
    accepted = request.headers.get("accept-language", "").split(",")[:_PREFERENCES_READ]
    for name in filter(None, (request.cookies.get(COOKIE), *accepted)):
        with suppress(InputError):
            return reader_language(name.partition(";")[0])
    return "en"


Reader = Annotated[str, Depends(reader_of)]
