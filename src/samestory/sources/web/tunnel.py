"""A request through a proxy that is given an address, so that it has no name to look up."""

from base64 import b64encode
from contextlib import AsyncExitStack
from ssl import SSLContext

import httpcore
import httpx

FAILURES = (httpcore.NetworkError, httpcore.ProtocolError)


async def send(
    request: httpx.Request,
    address: str,
    proxy: httpx.Proxy,
    transport: httpx.AsyncHTTPTransport,
    certificates: SSLContext,
    opened: AsyncExitStack,
) -> httpx.Response:
    """httpx's own tunnel would check the site's certificate against the address.

    Plain HTTP is tunnelled too, since a proxy that forwards it puts the address in `Host`.
    """
    url = request.url
    origin = httpcore.URL(scheme=url.scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    target = f"{f'[{address}]' if ':' in address else address}:{origin.origin.port}"
    headers = {"Host": target}
    if proxy.raw_auth:
        headers["Proxy-Authorization"] = f"Basic {b64encode(b':'.join(proxy.raw_auth)).decode()}"
    tunnel = await transport.handle_async_request(
        httpx.Request("CONNECT", proxy.url, headers=headers, extensions={"target": target.encode()})
    )
    opened.push_async_callback(tunnel.aclose)
    if not tunnel.is_success:
        raise httpx.ConnectError(f"the proxy gave HTTP {tunnel.status_code} for {target}")
    stream = tunnel.extensions["network_stream"]
    if url.scheme == "https":
        stream = await stream.start_tls(certificates, url.raw_host.decode("ascii"))
    connection = await opened.enter_async_context(
        httpcore.AsyncHTTP11Connection(origin.origin, stream)
    )
    answer = await opened.enter_async_context(
        connection.stream("GET", origin, headers=request.headers.raw)
    )
    return httpx.Response(answer.status, headers=answer.headers, content=answer.aiter_stream())
