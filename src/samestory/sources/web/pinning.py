"""Open connections only to the addresses that were checked.

Connecting by name would look it up again, and the second answer could be private.
"""

from base64 import b64encode
from contextvars import ContextVar
from typing import Any, cast

import httpcore2

CHECKED: ContextVar[list[str]] = ContextVar("checked")
"""The addresses of the host that the running task sends its request to."""


class PinnedBackend(httpcore2.AsyncNetworkBackend):
    """Connects to an address in CHECKED, directly or through a proxy's tunnel.

    The pool above it still goes by name, for certificates and for reusing connections.
    """

    def __init__(self, proxy: httpcore2.Proxy | None) -> None:
        self._proxy = proxy
        self._network = cast(httpcore2.AsyncNetworkBackend, httpcore2.AnyIOBackend())

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore2.AsyncNetworkStream:
        failure: Exception = httpcore2.ConnectError("the site's name is unknown")
        for address in CHECKED.get():
            try:
                if self._proxy:
                    return await _tunnel(self._proxy, address, port, timeout)
                return await self._network.connect_tcp(address, port, timeout)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
                failure = error
        raise failure


async def _tunnel(
    proxy: httpcore2.Proxy, address: str, port: int, timeout: float | None
) -> httpcore2.AsyncNetworkStream:
    """Plain HTTP is tunnelled too, since a proxy that forwards it puts the address in `Host`."""
    target = f"{f'[{address}]' if ':' in address else address}:{port}".encode()
    headers = [(b"Host", target)]
    if proxy.auth:
        headers.append((b"Proxy-Authorization", b"Basic " + b64encode(b":".join(proxy.auth))))
    extensions = {"target": target, "timeout": {"connect": timeout}}
    connection = httpcore2.AsyncHTTPConnection(proxy.url.origin)
    answer = await connection.handle_async_request(
        httpcore2.Request("CONNECT", proxy.url, headers=headers, extensions=extensions)
    )
    if answer.status // 100 != 2:
        await connection.aclose()
        raise httpcore2.ConnectError(f"the proxy gave HTTP {answer.status} for {target.decode()}")
    stream: httpcore2.AsyncNetworkStream = answer.extensions["network_stream"]
    return stream
