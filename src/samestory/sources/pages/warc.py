"""Read the pages in a WARC web archive."""

import zlib
from collections.abc import Iterator
from itertools import count
from typing import IO, Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.pages.extraction import Page
from samestory.sources.pages.parallel import extract_pages
from samestory.sources.pages.rules import SiteRules
from samestory.sources.web.compression import decompress
from samestory.sources.web.failures import DownloadError
from samestory.sources.web.options import MAX_PAGE_BYTES, TOO_LARGE


def read_warc(
    stream: IO[bytes], rules: SiteRules | None = None, name: str = "the web archive"
) -> Iterator[Article]:
    """One article for each HTML page. Requests, redirects, images and the like are no pages."""
    return extract_pages(_pages(stream, name), rules)


def _pages(stream: IO[bytes], name: str) -> Iterator[Page | Article]:
    records = WARCIterator(stream)
    for number in count(1):
        origin = f"{name}, record {number}"
        try:
            if (record := next(records, None)) is None:
                return
            page = _page(record, origin)
            records.read_to_end()
            cut_short = record.length is None or record.raw_stream.limit > 0
        except (ArchiveLoadFailed, zlib.error, AttributeError) as error:
            # warcio meets a record without an address with an AttributeError.
            raise InputError(f"{origin}: this is no valid WARC record.") from error
        if cut_short:
            raise InputError(f"{origin}: the file ends within the record.")
        if page:
            yield page


def _page(record: Any, origin: str) -> Page | Article | None:
    if record.rec_type not in ("response", "resource"):
        return None
    http = record.http_headers
    content_type = (http or record.rec_headers).get_header("Content-Type", "")
    status = http.get_statuscode() if http else "200"
    if "html" not in content_type.lower() or status.startswith("3"):
        return None
    url = record.rec_headers.get_header("WARC-Target-URI")
    if not status.startswith("2"):
        return Article(url=url, origin=origin, problem=f"an error page (HTTP {status})")
    cause = record.rec_headers.get_header("WARC-Truncated")
    truncated = cause and f"the crawler kept only a part of the page ({cause})"
    try:
        return Page(_body(record), url, content_type, origin=origin, problem=truncated)
    except DownloadError as error:
        return Article(url=url, origin=origin, problem=truncated or str(error))


def _body(record: Any) -> bytes:
    """warcio's own decompression has no limit, and hands on what it cannot unpack as it is."""
    headers, stream = record.http_headers or record.rec_headers, record.raw_stream
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        stream = ChunkedDataReader(stream)
    body = stream.read(MAX_PAGE_BYTES + 1)
    if len(body) > MAX_PAGE_BYTES:
        raise DownloadError(TOO_LARGE)
    return decompress(body, headers.get_header("Content-Encoding", ""))
