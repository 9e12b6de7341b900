"""Tell a file's format from its first bytes and its extension."""

import re
from enum import Enum

from samestory.errors import InputError
from samestory.sources.files import InputFile
from samestory.sources.web.feed_kinds import is_feed

_START_BYTES = 4096


class Format(Enum):
    """The values are for people to read."""

    JSON = "JSON"
    DELIMITED = "CSV or TSV"
    PARQUET = "Parquet"
    WORKBOOK = "workbook"
    PAGE = "web page"
    FEED = "feed"
    WARC = "WARC"
    ZIP = "zip"
    DOCX = "Word document"
    RTF = "RTF document"
    TEXT = "text"
    """Its content makes it a table, or one of those below."""
    ARTICLE = "text of one article"
    ARTICLES = "text of several articles"
    URLS = "list of URLs"
    RIS = "RIS"
    EXPORT = "export of a news archive"


BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.JSON),
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.DELIMITED),
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), Format.WORKBOOK),
    **dict.fromkeys((".txt", ".text", ".urls", ".ris"), Format.TEXT),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.PAGE),
    **dict.fromkeys((".rss", ".atom", ".rdf", ".xml"), Format.FEED),
    ".warc": Format.WARC,
    ".zip": Format.ZIP,
    ".docx": Format.DOCX,
    **dict.fromkeys((".rtf", ".doc"), Format.RTF),
}
_BY_MAGIC = {
    b"PAR1": Format.PARQUET,
    b"\xd0\xcf\x11\xe0": Format.WORKBOOK,
    b"WARC/": Format.WARC,
}
_UNREAD_MAGIC = {
    b"%PDF-": "a PDF",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard",
    b"\x1f\x8b": "gzipped twice",
}


_SCRIPT_SUFFIX = re.compile(r"\.([mc]?jsx?|ts|pyw?|r|rmd|(ba|z)?sh|bat|cmd|ps1|vbs|php|rb|sql|css)")
_SCRIPT_START = re.compile(rb"#! ?/|<\?php|@echo off")
_SVG_START = re.compile(rb"(?:<[?!][^>]*>\s*)*<svg[\s>]")
_OPML_START = re.compile(rb"(?:<[?!][^>]*>\s*)*<opml[\s>]")


class EmptyFileError(InputError):
    """A file holds no text at all. Among the files of a folder, it is only skipped."""


def detect_format(file: InputFile) -> Format:
    with file.open_bytes() as stream:
        start = stream.read(_START_BYTES)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zipped_format(file)
    if file.suffix == ".doc" and start.startswith(b"\xd0\xcf"):
        raise InputError(f"{file.name} is an old Word document. Save it as DOCX or RTF.")
    for magic, found in _BY_MAGIC.items():
        if start.startswith(magic):
            return found
    for magic, what in _UNREAD_MAGIC.items():
        if start.startswith(magic):
            raise InputError(f"{file.name} is {what}, which samestory does not read.")
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(f"{file.name} is a tar archive. Unpack it and give the folder.")

    named = BY_SUFFIX.get(file.suffix, Format.TEXT)
    is_short = len(start) < _START_BYTES
    # Without its NULs and byte-order mark, UTF-16 markup reads as ASCII.
    start = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if is_short and not start:
        raise EmptyFileError(f"{file.name} is empty.")
    if _SCRIPT_START.match(start) or (_SCRIPT_SUFFIX.fullmatch(file.suffix) and start[:1] != b"<"):
        raise InputError(f"{file.name} is a script, not news articles.")
    if file.suffix in (".svg", ".svgz") or _SVG_START.match(start):
        raise InputError(f"{file.name} is an SVG image, not news articles.")
    if _OPML_START.match(start):
        raise InputError(
            f"{file.name} is a list of feeds, not news articles. "
            "Follow them with `samestory feeds add`, or on the site's Feeds page."
        )
    if start.startswith(b"<"):
        root = re.search(
            rb"<(?:(rss|feed|rdf:rdf|urlset|sitemapindex)|!doctype html|html|head|body)[\s>]", start
        )
        if root and named in (Format.JSON, Format.DELIMITED):
            raise InputError(f"{file.name} holds a web page or feed, not what its name says.")
        if root:
            return Format.FEED if root[1] else Format.PAGE
    if start.startswith(b"{\\rtf"):
        return Format.RTF
    if start.startswith(b"{") and is_feed(start + _last_bytes(file)):
        return Format.FEED
    if named is Format.TEXT and re.match(rb'(\[\s*)?\{\s*["}]|\[\s*\]\s*$', start):
        return Format.JSON
    # Services give text the extension of a document, so that Word opens it.
    return Format.TEXT if named is Format.RTF else named


def _zipped_format(file: InputFile) -> Format:
    from samestory.sources.zips import open_zip

    with open_zip(file) as archive:
        names = archive.namelist()
    if "[Content_Types].xml" in names and any(name.startswith("word/") for name in names):
        return Format.DOCX
    return Format.WORKBOOK if {"[Content_Types].xml", "mimetype"} & set(names) else Format.ZIP


def _last_bytes(file: InputFile) -> bytes:
    with file.path.open("rb") as stream:
        stream.seek(max(file.path.stat().st_size - _START_BYTES, 0))
        return stream.read()
