"""Decides which requests reach the app, and puts the safety headers on every answer."""

import re
import socket
from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from samestory.web.access import Sessions, has_feed_key, is_same_secret
from samestory.web.responses import is_api, page, refusal
from samestory.web.settings import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, Settings, is_loopback

_FOREIGN_SITES = ("cross-site", "same-site")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    # Under `no-referrer`, browsers would send our own forms with the Origin `null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_BODY_LIMITS = {"/add": MAX_UPLOAD_BYTES, "/login": 100_000}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)]|([\w.-]+))(?::\d+)?")
_WITHOUT_TOKEN = re.compile(r"/api/health|/login|/logout|/static/\w[\w-]*\.\w+")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.token
        self._sessions = Sessions()
        self._names = {name.lower() for name in (settings.host, *settings.other_names)}
        self._everywhere = settings.host in ("0.0.0.0", "::")
        if self._everywhere:
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        request.state.sessions = self._sessions
        answer = self.refusal_of(request) or self._app
        await answer(scope, _limited(receive, request), send_with_headers)

    def refusal_of(self, request: Request) -> Response | None:
        host = request.headers.get("Host", "").lower()
        if not self._is_own(host):
            cause = "This server does not answer to that name. Start it with --allow-host NAME."
            return refusal(request, 403, cause)
        if _is_from_another_site(request, host):
            return refusal(request, 403, "Requests from other sites are refused.")
        if not self._token or _WITHOUT_TOKEN.fullmatch(request.scope["path"]):
            return None
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and is_same_secret(bearer, self._token):
            return None
        if request in self._sessions or has_feed_key(request, self._token):
            return None
        if is_api(request):
            answer = refusal(request, 401, "Send the token as `Authorization: Bearer TOKEN`.")
        else:
            answer = page(request, "login.html", status=401)
        answer.headers["WWW-Authenticate"] = "Bearer"
        return answer

    def _is_own(self, host: str) -> bool:
        """Another site can point its own name at this machine, and then read the answers."""
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match[1] or match[2]
        if name in self._names or is_loopback(name):
            return True
        with suppress(ValueError):
            ip_address(name)
            return self._everywhere
        return False


def _limited(receive: Receive, request: Request) -> Receive:
    """FastAPI's own `max_body_size` refuses in plain text, and does not name the limit."""
    limit = _BODY_LIMITS.get(request.scope["path"], MAX_BODY_BYTES)
    announced, received = int(request.headers.get("Content-Length", 0)), 0

    async def receive_within_limit() -> Message:
        nonlocal received
        if announced <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"The request is larger than the limit of {limit / 1e6:,g} MB.")

    return receive_within_limit


def _is_from_another_site(request: Request, host: str) -> bool:
    origin = request.headers.get("Origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        return True
    follows_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return request.headers.get("Sec-Fetch-Site") in _FOREIGN_SITES and not follows_link


def is_from_own_page(request: Request) -> bool:
    """Over plain HTTP to another machine, browsers do not say that a link was another site's."""
    host = request.headers.get("Host", "")
    return request.headers.get("Referer", "").startswith((f"http://{host}/", f"https://{host}/"))
