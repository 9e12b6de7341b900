"""One HTTP request to an address that has been checked, within the limits of time and size."""

import zlib
from contextlib import AsyncExitStack
from functools import cached_property
from importlib.metadata import version
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import anyio
import httpx

from samestory.sources.web import tunnel
from samestory.sources.web.failures import DownloadError, UnreachableError
from samestory.sources.web.options import MAX_PAGE_BYTES, TOO_LARGE

ROBOT_NAME = "samestory"
REQUESTS_AT_ONCE = 32
_HEADERS = {
    "User-Agent": f"{ROBOT_NAME}/{version('samestory')} (a tool that compares news articles)",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip",
}


class Connections:
    """Sends requests, without following redirects."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._slots = anyio.Semaphore(REQUESTS_AT_ONCE)
        self._proxies = getproxies()
        self._transports: dict[str | None, httpx.AsyncHTTPTransport] = {}

    async def get(
        self,
        url: httpx.URL,
        addresses: list[str],
        cookies: httpx.Cookies,
        headers: dict[str, str],
        trust_proxy: bool,
    ) -> tuple[httpx.Response, bytes]:
        """The response, and its body if it is a success.

        Only with `trust_proxy` may a proxy look the name up, and so choose another address.
        """
        try:
            request = httpx.Request(
                "GET", url, headers=httpx.Headers(_HEADERS | headers, "latin-1"), cookies=cookies
            )
            if url.userinfo:
                request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
            async with self._slots:
                with anyio.fail_after(self._timeout):
                    async with AsyncExitStack() as opened:
                        response = await self._send(request, addresses, trust_proxy, opened)
                        opened.push_async_callback(response.aclose)
                        body = await _read(response) if response.is_success else b""
        except (TimeoutError, httpx.TimeoutException) as error:
            raise UnreachableError(f"no full answer within {self._timeout:g} s") from error
        except (httpx.HTTPError, OSError, *tunnel.FAILURES) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise DownloadError("the site's certificate is not valid") from error
            cause = str(error).rstrip(".") or "it was closed"
            raise UnreachableError(f"the connection failed ({cause})") from error
        response.request = request
        cookies.extract_cookies(response)
        return response, body

    async def _send(
        self,
        request: httpx.Request,
        addresses: list[str],
        trust_proxy: bool,
        opened: AsyncExitStack,
    ) -> httpx.Response:
        url = request.url
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        proxy = proxy if proxy and not proxy_bypass(url.host) else None
        transport = self._transport(proxy)  # which also refuses a proxy that is not valid
        if proxy and trust_proxy:
            return await transport.handle_async_request(request)
        # Connecting by name would look it up again, and the second answer could be private.
        extensions = {
            "sni_hostname": url.raw_host.decode("ascii"),
            "timeout": {"connect": self._timeout / 2},
        }
        direct = self._transport(None)
        failure: Exception = UnreachableError("the site's name is unknown")
        for address in addresses:
            try:
                if proxy:
                    return await tunnel.send(
                        request, address, httpx.Proxy(proxy), direct, self._certificates, opened
                    )
                pinned = url.copy_with(host=address)
                return await direct.handle_async_request(
                    httpx.Request("GET", pinned, headers=request.headers, extensions=extensions)
                )
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failure = error
        raise failure

    @cached_property
    def _certificates(self) -> SSLContext:
        return httpx.create_ssl_context()

    def _transport(self, proxy: str | None) -> httpx.AsyncHTTPTransport:
        if proxy not in self._transports:
            # A connection kept for one name must not serve another name at the same address.
            limits = httpx.Limits(max_keepalive_connections=0)
            try:
                self._transports[proxy] = httpx.AsyncHTTPTransport(
                    self._certificates, proxy=proxy, limits=limits
                )
            except (ValueError, ImportError, httpx.InvalidURL) as error:
                raise DownloadError("the environment's proxy is no http(s):// proxy") from error
        return self._transports[proxy]


async def _read(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise DownloadError(TOO_LARGE)
    encoding = response.headers.get("Content-Encoding", "").lower()
    if encoding != "deflate" and not body.startswith(b"\x1f\x8b"):
        return bytes(body)
    # httpx would decompress without a limit.
    inflater = zlib.decompressobj(32 + zlib.MAX_WBITS)
    try:
        inflated = inflater.decompress(body, MAX_PAGE_BYTES + 1)
    except zlib.error as error:
        raise DownloadError("the compressed answer is damaged") from error
    if len(inflated) > MAX_PAGE_BYTES:
        raise DownloadError(TOO_LARGE)
    if not inflater.eof:
        raise UnreachableError("the compressed answer is cut short")
    return inflated
