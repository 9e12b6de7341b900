"""How the server is set up, and its limits. Light to import."""

from dataclasses import dataclass
from datetime import timedelta
from ipaddress import ip_address

from samestory.errors import InputError
from samestory.sources.options import DEFAULT_OPTIONS, ReadOptions

TOKEN_VARIABLE = "SAMESTORY_TOKEN"
SHORTEST_TOKEN = 16

MAX_BODY_BYTES = 64_000_000
MAX_UPLOAD_BYTES = 2_000_000_000
MAX_BATCH = 10_000
"""Pairs to score, articles to add or URLs to download, in one request."""
MAX_PAGE_SIZE = 200


@dataclass(frozen=True, slots=True)
class Settings:
    host: str = "127.0.0.1"
    token: str | None = None
    other_names: tuple[str, ...] = ()
    """Further names that may stand in a request's Host, such as that of a reverse proxy."""
    allow_private: bool = False
    """Whether a request may have the server download from a private address."""
    reading: ReadOptions = DEFAULT_OPTIONS
    every: timedelta = timedelta(minutes=5)
    """The time between two polls of a feed."""
    keep: timedelta | None = None

    def __post_init__(self) -> None:
        if self.token is not None and len(self.token) < SHORTEST_TOKEN:
            raise InputError(f"The token must have at least {SHORTEST_TOKEN} characters.")
        exposed = [name for name in (self.host, *self.other_names) if not is_loopback(name)]
        if exposed and not self.token:
            raise InputError(
                f"Other machines could reach the server as {exposed[0]!r}, so it needs a token. "
                f"Set {TOKEN_VARIABLE} to a secret of at least {SHORTEST_TOKEN} characters."
            )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
