"""Decompress a response's body, within the limit on a page's size."""

import re

import httpx2

from samestory.sources.web.failures import DownloadError
from samestory.sources.web.options import MAX_PAGE_BYTES, TOO_LARGE

_DOCUMENT_END = re.compile(rb"</(?:html|rss|feed|urlset)>\s*$", re.IGNORECASE)


def decompress(body: bytes, content_encoding: str) -> bytes:
    """Raises DownloadError."""
    # Gzip goes by its first bytes: archives keep the header on a body that they have unpacked,
    # and a sitemap.xml.gz comes without one.
    if content_encoding.lower() != "gzip" or body.startswith(b"\x1f\x8b"):
        body = _decoded(body, content_encoding)
    return _decoded(body, "gzip") if body.startswith(b"\x1f\x8b") else body


def _decoded(body: bytes, encoding: str) -> bytes:
    headers = httpx2.Headers({"Content-Encoding": encoding}, "utf-8")
    decoded = bytearray()
    try:
        for chunk in httpx2.Response(200, headers=headers, content=iter([body])).iter_bytes():
            decoded += chunk
            if len(decoded) > MAX_PAGE_BYTES:
                raise DownloadError(TOO_LARGE)
    except httpx2.DecodingError as error:
        # Some servers write a few more bytes after the compressed document.
        if not _DOCUMENT_END.search(decoded[-100:]):
            raise DownloadError("the compressed page is damaged or cut short") from error
    return bytes(decoded)
