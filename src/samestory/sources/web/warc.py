"""Read the pages in a WARC or ARC web archive."""

import zlib
from collections.abc import Iterator
from typing import IO

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.web.options import MAX_PAGE_BYTES
from samestory.sources.web.pages import Page
from samestory.sources.web.parallel import extract_pages
from samestory.sources.web.rules import SiteRules


def read_warc(
    stream: IO[bytes], rules: SiteRules | None = None, name: str = "the web archive"
) -> Iterator[Article]:
    """One article for each HTML page. Requests, redirects, images and the like are no pages."""
    return extract_pages(_pages(stream, name), rules)


def _pages(stream: IO[bytes], name: str) -> Iterator[Page | Article]:
    number = 0
    try:
        for number, record in enumerate(ArchiveIterator(stream, arc2warc=True), 1):
            if record.rec_type not in ("response", "resource"):
                continue
            http = record.http_headers
            content_type = (http or record.rec_headers).get_header("Content-Type", "")
            status = http.get_statuscode() if http else "200"
            if "html" not in content_type.lower() or status.startswith("3"):
                continue
            url = record.rec_headers.get_header("WARC-Target-URI")
            origin = f"{name}, record {number}"
            if status.startswith("2"):
                html = record.content_stream().read(MAX_PAGE_BYTES + 1)
                yield Page(html, url, content_type, origin=origin)
            else:
                yield Article(url=url, origin=origin, problem=f"an error page (HTTP {status})")
    except (ArchiveLoadFailed, zlib.error) as error:
        raise InputError(f"{name}, record {number + 1}: this is no valid WARC record.") from error
