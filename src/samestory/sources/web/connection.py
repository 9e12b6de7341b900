"""One HTTP request to an address that has been checked, within the limits of time and size."""

from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import anyio
import httpcore2
import httpx2

from samestory.sources.web import addresses
from samestory.sources.web.compression import decompress
from samestory.sources.web.failures import DownloadError, NoAnswerError, UnreachableError
from samestory.sources.web.options import MAX_PAGE_BYTES, TOO_LARGE, TRUST_PROXY_VARIABLE
from samestory.sources.web.pinning import CHECKED, PinnedBackend

ROBOT_NAME = "samestory"
REQUESTS_AT_ONCE = 32
IDLE_SECONDS = 90.0
DRAIN_SECONDS = 2.0
_HEADERS = {
    "User-Agent": f"{ROBOT_NAME}/{version('samestory')} (a tool that compares news articles)",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, br",
}
_BROKEN = (httpcore2.NetworkError, httpcore2.ProtocolError, httpcore2.ProxyError, OSError)


@dataclass(frozen=True, slots=True)
class Route:
    addresses: list[str]
    by_name: bool
    """Whether a proxy may look the name up, and so choose another address."""
    to_archive: bool


class Connections:
    """Sends requests over pooled connections, without following redirects."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._slots = anyio.Semaphore(REQUESTS_AT_ONCE)
        self._proxies = getproxies()
        self._pools: dict[object, httpcore2.AsyncConnectionPool] = {}
        self._is_closed = False

    async def get(
        self, url: httpx2.URL, route: Route, cookies: httpx2.Cookies, headers: dict[str, str]
    ) -> tuple[httpx2.Response, bytes]:
        """The response, and its body if it is a success."""
        request = httpx2.Request(
            "GET", url, headers=httpx2.Headers(_HEADERS | headers, "latin-1"), cookies=cookies
        )
        if url.userinfo:
            request = next(httpx2.BasicAuth(url.username, url.password).auth_flow(request))
        answer = None
        try:
            async with self._slots:
                with anyio.fail_after(self._timeout):
                    async with aclosing(await self._send(request, route)) as answer:
                        body = await _read(answer)
        except (TimeoutError, httpcore2.TimeoutException) as error:
            raise UnreachableError(f"no full answer within {self._timeout:g} s") from error
        except _BROKEN as error:
            if "certificate" in str(error).lower():
                raise DownloadError("the site's certificate is not valid") from error
            failure = UnreachableError if answer else NoAnswerError
            cause = str(error).rstrip(".") or "it was closed"
            raise failure(f"the connection failed ({cause})") from error
        response = httpx2.Response(answer.status, headers=answer.headers, request=request)
        cookies.extract_cookies(response)
        return response, body and decompress(body, response.headers.get("Content-Encoding", ""))

    async def aclose(self) -> None:
        self._is_closed = True
        for pool in list(self._pools.values()):
            await pool.aclose()

    async def _send(self, request: httpx2.Request, route: Route) -> httpcore2.Response:
        url, events = request.url, set[str]()

        async def note(event: str, _: object) -> None:
            events.add(event)

        pool = self._pool(url, route)
        CHECKED.set(route.addresses)
        sent = httpcore2.Request(
            "GET",
            httpcore2.URL(scheme=url.scheme, host=url.raw_host, port=url.port, target=url.raw_path),
            headers=request.headers.raw,
            extensions={"timeout": {"connect": self._timeout / 2}, "trace": note},
        )
        while not self._is_closed:
            try:
                return await pool.handle_async_request(sent)
            except _BROKEN:
                # A site may close an idle connection just as it is used again.
                if "connection.connect_tcp.started" in events:
                    raise
        raise DownloadError("the run has ended")

    def _pool(self, url: httpx2.URL, route: Route) -> httpcore2.AsyncConnectionPool:
        setting = self._proxies.get(url.scheme) or self._proxies.get("all")
        setting = setting if setting and not proxy_bypass(url.host) else None
        by_name = bool(setting) and route.by_name
        if not (by_name or route.addresses):
            advice = f" here; {TRUST_PROXY_VARIABLE}=1 lets the proxy look it up" if setting else ""
            raise UnreachableError(f"the site's name is unknown{advice}")
        # A name's addresses can change, and a connection to a private one must not then pass
        # for public, or the reverse. The archive's connections are not to be crowded out.
        privacy = frozenset(map(addresses.is_private, route.addresses))
        if (key := (setting, by_name, privacy, route.to_archive)) not in self._pools:
            proxy = _proxy(setting) if setting else None
            self._pools[key] = httpcore2.AsyncConnectionPool(
                self._certificates,
                proxy=proxy if by_name else None,
                network_backend=None if by_name else PinnedBackend(proxy),
                max_connections=2 * REQUESTS_AT_ONCE,
                keepalive_expiry=IDLE_SECONDS,
            )
        return self._pools[key]

    @cached_property
    def _certificates(self) -> SSLContext:
        return httpx2.create_ssl_context()


def _proxy(setting: str) -> httpcore2.Proxy:
    with suppress(ValueError, httpx2.InvalidURL):
        proxy = httpx2.Proxy(setting if "://" in setting else f"http://{setting}")
        if proxy.url.scheme in ("http", "https"):
            return httpcore2.Proxy(str(proxy.url), proxy.raw_auth)
    raise DownloadError("the environment's proxy is no http(s):// proxy")


async def _read(answer: httpcore2.Response) -> bytes:
    if answer.status // 100 == 2:
        return await _body(answer)
    # A connection is used again only if its answer was read to the end.
    with anyio.move_on_after(DRAIN_SECONDS), suppress(DownloadError, *_BROKEN):
        await _body(answer)
    return b""


async def _body(answer: httpcore2.Response) -> bytes:
    body = bytearray()
    async for chunk in answer.aiter_stream():
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise DownloadError(TOO_LARGE)
    return bytes(body)
