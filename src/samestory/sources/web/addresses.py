"""Tell public addresses from private ones, and URLs that may be shown to others."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import anyio
import httpx2

from samestory.sources.web.secrets import has_credentials

_NAT64 = ip_network("64:ff9b::/96")
_LOCAL_NAME = re.compile(
    r"^[^.:]*$|\.(localhost|local|localdomain|internal|intranet|private|corp|lan|home|arpa|onion)$"
)


async def resolve(host: str) -> list[str]:
    """The host's IP addresses, best first; none if the name is unknown."""
    try:
        found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_private(address: str) -> bool:
    """Whether an IP address is anything but a host on the public internet."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # An IPv6 address can stand for an IPv4 one, which is then what counts.
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_private(str(inner))
        if ip.is_site_local:
            return True
    return not ip.is_global or ip.is_multicast or ip.is_reserved


def is_local_name(host: str) -> bool:
    """Whether a name belongs to a private network, even where it does not resolve."""
    return bool(_LOCAL_NAME.search(host.rstrip(".")))


async def is_shareable(url: httpx2.URL) -> bool:
    """Whether a third party may learn this URL: it holds no credentials and is not private."""
    host = url.raw_host.decode("ascii")
    if has_credentials(str(url)):
        return False
    return not is_local_name(host) and not any(map(is_private, await resolve(host)))
