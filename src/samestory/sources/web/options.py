"""The settings of downloading, and its tally. Light to import."""

import os
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

ARCHIVE_URL_VARIABLE = "SAMESTORY_ARCHIVE_URL"
CACHE_VARIABLE = "SAMESTORY_CACHE"
TRUST_PROXY_VARIABLE = "SAMESTORY_TRUST_PROXY"

MAX_PAGE_BYTES = 20_000_000
"""The most that a page or a downloaded feed may hold, once decompressed."""
TOO_LARGE = f"the page is larger than the limit of {MAX_PAGE_BYTES // 10**6} MB"

OBTAINED = "obtained"
"""The field that says how an article was obtained: `live`, `archive` or `site rule`."""


class ArchiveMode(StrEnum):
    """When the Wayback Machine is asked for its earliest copy of a page."""

    FALLBACK = "fallback"
    FIRST = "first"
    OFF = "off"


@dataclass(frozen=True, slots=True)
class DownloadOptions:
    """How pages and feeds are downloaded and read."""

    archive: ArchiveMode = ArchiveMode.FALLBACK
    archive_url: str = field(
        default_factory=lambda: os.environ.get(ARCHIVE_URL_VARIABLE) or "https://web.archive.org"
    )
    cache: bool = True
    """Keep downloaded pages on disk, so that an interrupted run resumes."""
    cache_dir: Path | None = None
    """By default $SAMESTORY_CACHE, or the user's cache folder."""
    site_rules: Path | None = None
    """A TOML file of selectors for title, body and date, by site."""
    allow_private: bool = True
    """Whether the user's own URLs may be private. A public site's links never may."""
    timeout: float = 30.0
    """Seconds for one request, from connecting to the last byte."""
    delay: float = 1.0
    """Seconds between two requests to one site."""
    trust_proxy: bool = field(default_factory=lambda: os.environ.get(TRUST_PROXY_VARIABLE) == "1")
    """Let a proxy look up every name. It must then keep requests from private addresses itself."""


@dataclass(slots=True)
class DownloadCounts:
    """What a run downloaded, and what it could not."""

    methods: Counter[str] = field(default_factory=Counter)
    """Downloads by method: `live`, `archive` or `site rule`."""
    failures: list[tuple[str, str]] = field(default_factory=list)
    """The URL and the reason of each failure."""
