"""What stands in for the token where it cannot be sent: a browser's cookie, and a feed's key."""

import hmac
import secrets
from collections.abc import Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request

COOKIE = "samestory"
_FEEDS = ("/alerts.atom", "/stories.atom")
_MOST_SESSIONS = 10_000


class Sessions:
    """The browsers that are signed in. Signing out ends one, and stopping the server all."""

    def __init__(self) -> None:
        self._digests: dict[bytes, None] = {}

    def __contains__(self, request: Request) -> bool:
        return _digest(request.cookies.get(COOKIE, "")) in self._digests

    def begin(self) -> str:
        if len(self._digests) >= _MOST_SESSIONS:
            self._digests.pop(next(iter(self._digests)), None)
        cookie = secrets.token_urlsafe(32)
        self._digests[_digest(cookie)] = None
        return cookie

    def end(self, request: Request) -> None:
        self._digests.pop(_digest(request.cookies.get(COOKIE, "")), None)


def feed_address(request: Request, path: str, **query: Any) -> str:
    """With a key that opens this one feed and nothing else, if the server has a token."""
    given = {name: str(value) for name, value in query.items() if value}
    if token := request.app.state.site.settings.token:
        given["key"] = _key(token, path, given)
    return f"{path}?{urlencode(given, errors='replace')}".rstrip("?")


def has_feed_key(request: Request, token: str) -> bool:
    path, given = request.scope["path"], dict(request.query_params)
    is_read = path in _FEEDS and request.method in ("GET", "HEAD")
    return is_read and is_same_secret(given.pop("key", ""), _key(token, path, given))


def is_same_secret(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _key(token: str, path: str, query: Mapping[str, str]) -> str:
    feed = f"{path}?{urlencode(sorted(query.items()), errors='replace')}"
    return hmac.new(token.encode(), feed.encode(), "sha256").hexdigest()[:32]


def _digest(cookie: str) -> bytes:
    """So that the time of a look-up tells nothing about a cookie."""
    return sha256(cookie.encode(errors="replace")).digest()
