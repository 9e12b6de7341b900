"""A polite HTTP client that cannot be led from a public site to a private address."""

import time
from collections import defaultdict
from dataclasses import dataclass, field

import anyio
import httpx2
from protego import Protego

from samestory.errors import InputError
from samestory.sources.web import addresses
from samestory.sources.web.connection import ROBOT_NAME, Connections, Route
from samestory.sources.web.failures import (
    PRIVATE_ADDRESS,
    DownloadError,
    NoAnswerError,
    RefusedError,
    UnchangedError,
    UnreachableError,
)
from samestory.sources.web.options import DownloadOptions
from samestory.sources.web.politeness import Pace

MAX_REDIRECTS = 10
RETRIES = 2
ROBOTS_SECONDS = 24 * 3600
ROBOTS_FAILURE_SECONDS = 60
ROBOTS_BYTES = 512_000
# The Wayback Machine allows 8 copies a second, and blocks whoever ignores a 429 for a minute.
# It also refuses connections for a minute once about 15 have been opened.
ARCHIVE_GAP = 0.2
ARCHIVE_AT_ONCE = 4
ARCHIVE_PAUSE = 60.0
# It redirects to the copy nearest to this time, which is before its first.
_EARLIEST = "19960101000000"

_VALIDATORS = {b"etag": "If-None-Match", b"last-modified": "If-Modified-Since"}

_Origin = tuple[str, bytes, bool]


@dataclass(frozen=True, slots=True)
class Download:
    url: str
    """Where the redirects ended."""
    content_type: str
    body: bytes
    private: bool
    """It came from private addresses alone, so its links may be private too."""
    validators: dict[str, str] = field(default_factory=dict)
    """The headers that ask for it again only if it has changed."""


class Client:
    """Downloads from many sites at once. All its calls belong in one event loop."""

    def __init__(self, options: DownloadOptions) -> None:
        self._connections = Connections(options.timeout)
        self._trust_proxy = options.trust_proxy
        self._paces = defaultdict[tuple[str, int | None], Pace](lambda: Pace(options.delay))
        try:
            self._archive = f"{_parse(options.archive_url)}".rstrip("/") + "/web/"
        except RefusedError as error:
            raise InputError(f"The archive's address is {options.archive_url}: {error}.") from error
        self._archive_pace = Pace(ARCHIVE_GAP, ARCHIVE_AT_ONCE, ARCHIVE_PAUSE)
        self._robots: dict[_Origin, tuple[float, Protego | str]] = {}
        self._robots_locks = defaultdict[_Origin, anyio.Lock](anyio.Lock)

    async def get(
        self, url: str, *, allow_private: bool, validators: dict[str, str] | None = None
    ) -> Download:
        """The live page or feed. Raises DownloadError."""
        return await self._follow(
            _parse(url), allow_private, ask_robots=True, validators=validators
        )

    async def get_archived(self, url: str) -> Download:
        """The archive's earliest copy, without its toolbar. Raises DownloadError."""
        original = _parse(url).copy_with(fragment=None)
        if not await addresses.is_shareable(original):
            raise DownloadError("not asked, since the URL is private or holds credentials")
        copy = _parse(f"{self._archive}{_EARLIEST}id_/{original}")
        # The archive's own address is the user's setting, and its redirects stay within it.
        return await self._follow(copy, allow_private=True, ask_robots=False)

    async def sitemaps(self, url: str, *, allow_private: bool) -> list[str]:
        """Those that the robots.txt of the URL's site names. Raises DownloadError."""
        return list((await self._robots_of(_parse(url), allow_private)).sitemaps)

    async def aclose(self) -> None:
        await self._connections.aclose()

    async def _follow(
        self,
        url: httpx2.URL,
        allow_private: bool,
        ask_robots: bool,
        validators: dict[str, str] | None = None,
    ) -> Download:
        cookies = httpx2.Cookies()
        for _ in range(MAX_REDIRECTS + 1):
            found = await addresses.resolve(url.raw_host.decode("ascii"))
            private = [addresses.is_private(address) for address in found]
            if not allow_private and (any(private) or addresses.is_local_name(url.host)):
                raise RefusedError(f"{PRIVATE_ADDRESS} ({url.host})")
            if ask_robots and not self._in_archive(url):
                await self._obey_robots(url, allow_private)
            # A proxy's own look-up may give another address, so it gets a name only where
            # nothing rests on ours: neither a refusal nor the trust in a private site's links.
            by_name = self._trust_proxy or (allow_private and not any(private))
            in_archive = self._in_archive(url)
            route = Route(found, by_name or in_archive, in_archive)
            response, body = await self._request(url, route, cookies, validators or {})
            allow_private = bool(private) and all(private)
            if response.is_success:
                content_type = response.headers.get("Content-Type", "")
                return Download(str(url), content_type, body, allow_private, _validators(response))
            if validators and response.status_code == httpx2.codes.NOT_MODIFIED:
                raise UnchangedError(_status(response))
            if not response.has_redirect_location:
                raise DownloadError(_status(response))
            target = _parse(response.headers["Location"], base=url)
            if in_archive and not self._in_archive(target):
                raise DownloadError("the copy redirects out of the archive")
            url = target
        raise DownloadError(f"more than {MAX_REDIRECTS} redirects")

    async def _request(
        self, url: httpx2.URL, route: Route, cookies: httpx2.Cookies, headers: dict[str, str]
    ) -> tuple[httpx2.Response, bytes]:
        pace, failure = self._pace(url), ""
        for _ in range(RETRIES + 1):
            async with pace.turn() as turn:
                try:
                    response, body = await self._connections.get(url, route, cookies, headers)
                except NoAnswerError as error:
                    if not (route.to_archive and pace.disconnected(turn)):
                        raise
                    failure = str(error)
                    continue
                retry_after = response.headers.get("Retry-After", "")
                is_busy = response.status_code == 429 or response.is_server_error
                # With this header, the status is the one that an archive once recorded.
                if not is_busy or "Memento-Datetime" in response.headers:
                    pace.answered()
                    return response, body
                if response.status_code == 429 or retry_after:
                    pace.refused(turn, retry_after)
                failure = _status(response)
        raise UnreachableError(failure)

    async def _robots_of(self, url: httpx2.URL, allow_private: bool) -> Protego:
        origin = (url.scheme, url.netloc, allow_private)
        async with self._robots_locks[origin]:
            if origin not in self._robots or self._robots[origin][0] < time.monotonic():
                self._robots[origin] = await self._read_robots(url, allow_private)
        _, robots = self._robots[origin]
        if isinstance(robots, str):
            raise UnreachableError(robots)
        return robots

    async def _obey_robots(self, url: httpx2.URL, allow_private: bool) -> None:
        robots = await self._robots_of(url, allow_private)
        if not robots.can_fetch(str(url), ROBOT_NAME):
            raise RefusedError("the site's robots.txt forbids it")
        pace = self._pace(url)
        pace.gap = max(pace.gap, robots.crawl_delay(ROBOT_NAME) or 0)

    async def _read_robots(
        self, url: httpx2.URL, allow_private: bool
    ) -> tuple[float, Protego | str]:
        """When to ask again, and the site's rules or the reason why it is closed for now.

        As RFC 9309 has it: without a robots.txt all is allowed, and on a failing site nothing.
        """
        try:
            robots = await self._follow(url.join("/robots.txt"), allow_private, ask_robots=False)
            text = robots.body[:ROBOTS_BYTES].decode("utf-8-sig", "replace")
        except UnreachableError as error:
            return time.monotonic() + ROBOTS_FAILURE_SECONDS, str(error)
        except DownloadError:
            text = ""
        return time.monotonic() + ROBOTS_SECONDS, Protego.parse(text)

    def _pace(self, url: httpx2.URL) -> Pace:
        if self._in_archive(url):
            return self._archive_pace
        return self._paces[url.host.removeprefix("www."), url.port]

    def _in_archive(self, url: httpx2.URL) -> bool:
        return str(url).startswith(self._archive)


def _parse(link: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        url = base.join(link) if base else httpx2.URL(link.strip())
        valid = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
    except (httpx2.InvalidURL, ValueError):
        valid = False
    if not valid:
        cause = f"it {'redirects to' if base else 'is'} no valid http or https URL"
        hint = " (in a password, write / ? # as %2F %3F %23)" if "@" in link and not base else ""
        raise RefusedError(cause + hint)
    return url


def _validators(response: httpx2.Response) -> dict[str, str]:
    return {
        _VALIDATORS[name.lower()]: text.decode("latin-1")
        for name, text in response.headers.raw
        if name.lower() in _VALIDATORS
    }


def _status(response: httpx2.Response) -> str:
    code = response.status_code
    return f"HTTP {code} {httpx2.codes.get_reason_phrase(code)}".strip()
