"""Recognise an archive's export among documents and pages, and give its rows."""

import re
from collections.abc import Iterator

from samestory.sources.archives.documents import Line
from samestory.sources.archives.headings import date_in
from samestory.sources.archives.layouts import LAYOUTS
from samestory.sources.archives.splitter import UNREAD_HEADING, Layout, split_records
from samestory.sources.options import ReadCounts
from samestory.sources.tables.columns import FIELDS, Row

_HINTS = (
    b"DocPublicationName",
    b"Factiva",
    b"articleParagraph",
    b"<DOCFULL",
    b" DOCUMENT",
    b">Dokument ",
    b">Document ",
    b"End of Document",
    b"Ende des Dokuments",
    b"Fin du document",
    b" de document",
    b"ProQuest",
)
_DESK = re.compile(r": \[[^\]]*\]$")  # ProQuest adds the desk or the edition
_HOME_PAGE = re.compile(r"(https?://)?[^/?]+/?")
_NO_VALUE = re.compile(
    r"(None available|Nicht verfügbar|Keine verfügbar|Non disponible|Not available"
    r"|No Headline In Original)\.?",
    re.IGNORECASE,
)


def may_be_export(page: bytes) -> bool:
    """A quick test, which spares ordinary pages a second parsing."""
    page = page.replace(b"\0", b"")
    return any(hint in page for hint in _HINTS)


def find_layout(lines: list[Line]) -> Layout | None:
    filled = [line for line in lines if line.text]
    return next((layout for layout in LAYOUTS if layout.fits(filled)), None)


def export_rows(lines: list[Line], layout: Layout, name: str, counts: ReadCounts) -> Iterator[Row]:
    for number, found in enumerate(split_records(lines, layout), 1):
        if opening := found.pop(UNREAD_HEADING, None):
            counts.note(
                "heading",
                f"{name}, article {number}, which begins {opening[:60]!r}, lacks {layout.name}'s "
                "usual heading. Its headline, outlet and date are left in its text.",
            )
        row = {
            key: value for key, value in found.items() if value and not _NO_VALUE.fullmatch(value)
        }
        if info := row.get("publication_info"):
            row.setdefault("source", re.split(r" ?[;\[(]", info)[0])
            row.setdefault("published", date_in(info))
        if "source" in row and layout.name == "ProQuest":
            row["source"] = row["source"].partition(";")[0].strip()  # the town follows
        if _HOME_PAGE.fullmatch(row.get("url", "")):
            # As a URL it would give all of the outlet's articles one id.
            row["home_page"] = row.pop("url")
        if "title" in row:
            row["title"] = _DESK.sub("", row["title"].replace("\n", " "))
        yield {key: row[key] for key in FIELDS if key in row} | row
