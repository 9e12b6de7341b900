"""Tell a file's format from its first bytes and its extension."""

import re
from enum import Enum, auto

from samestory.errors import InputError
from samestory.sources.files import InputFile


class Format(Enum):
    JSON = auto()
    DELIMITED = auto()
    PARQUET = auto()
    WORKBOOK = auto()
    TEXT = auto()
    """An article, a list of URLs, or a table saved as `.txt`."""
    PAGE = auto()
    FEED = auto()
    WARC = auto()


BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.JSON),
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.DELIMITED),
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), Format.WORKBOOK),
    **dict.fromkeys((".txt", ".text", ".urls"), Format.TEXT),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.PAGE),
    **dict.fromkeys((".rss", ".atom", ".rdf", ".xml"), Format.FEED),
    ".warc": Format.WARC,
}
_BY_MAGIC = {
    b"PAR1": Format.PARQUET,
    b"PK\x03\x04": Format.WORKBOOK,
    b"\xd0\xcf\x11\xe0": Format.WORKBOOK,
    b"WARC/": Format.WARC,
}
_UNREAD_MAGIC = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard",
    b"\x1f\x8b": "gzipped twice",
}


def detect_format(file: InputFile) -> Format:
    with file.open_bytes() as stream:
        start = stream.read(4096)
    for magic, found in _BY_MAGIC.items():
        if start.startswith(magic):
            return found
    for magic, what in _UNREAD_MAGIC.items():
        if start.startswith(magic):
            raise InputError(f"{file.name} is {what}, which samestory does not read.")
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(f"{file.name} is a tar archive. Unpack it and give the folder.")

    named = BY_SUFFIX.get(file.suffix, Format.TEXT)
    # Without its NULs and byte-order mark, UTF-16 markup reads as ASCII.
    start = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if start.startswith(b"<"):
        root = re.search(rb"<(?:(rss|feed|rdf:rdf)|!doctype html|html|head|body)[\s>]", start)
        if root and named in (Format.JSON, Format.DELIMITED):
            raise InputError(f"{file.name} holds a web page or feed, not what its name says.")
        if root:
            return Format.FEED if root[1] else Format.PAGE
    if named is Format.TEXT and re.match(rb'(\[\s*)?\{\s*["}]|\[\s*\]\s*$', start):
        return Format.JSON
    return named
