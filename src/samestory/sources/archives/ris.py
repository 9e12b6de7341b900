"""Read RIS, the citation format that ProQuest, Nexis and reference managers write."""

import re
from collections.abc import Iterator
from typing import Any

from samestory.sources.tables.columns import Row

_START = re.compile(r"^TY[^\S\n]+[-–—] ?\w+[^\S\n]*$", re.MULTILINE)
_TAG = re.compile(r"^([A-Z][A-Z\d])[^\S\n]{2}[-–—][^\S\n]?|^([A-Z][A-Z\d]) [-–—] ", re.MULTILINE)
_FULL_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?![\dT ])")
# By rispy's names, best first.
_FIELDS = {
    "title": ("title", "primary_title"),
    "description": ("abstract", "notes_abstract"),
    "source": (
        "secondary_title",
        "alternate_title3",
        "journal_name",
        "alternate_title2",
        "alternate_title1",
    ),
    "lang": ("language",),
    "byline": ("authors", "first_authors"),
}


def is_ris(text: str) -> bool:
    return bool((start := _START.search(text, 0, 2000)) and _TAG.search(text, start.end()))


def read_ris(text: str) -> Iterator[Row]:
    import rispy

    # rispy needs exact tags, drops a record without its closing one, and cuts URLs at semicolons.
    text = _TAG.sub(r"\1\2  - ", text.replace("\ufeff", ""))
    closed = _START.sub(r"ER  - \n\g<0>", text) + "\nER  - "
    for entry in rispy.loads(closed, delimiter_tags_mapping={}):
        yield _row(entry)


def _row(entry: dict[str, Any]) -> Row:
    row = {"url": entry["urls"].pop(0)} if entry.get("urls") else {}
    entry |= entry.pop("unknown_tag", {})
    rest = {name: "; ".join(v) if isinstance(v, list) else v for name, v in entry.items() if v}
    for field, names in _FIELDS.items():
        if found := next((name for name in names if name in rest), None):
            row[field] = rest.pop(found)
    dates = [rest[name] for name in ("date", "publication_year", "year") if name in rest]
    if full := next(filter(None, map(_FULL_DATE.match, dates)), None):
        row["published"] = "-".join(part.zfill(2) for part in full.groups())
    elif len(dates) > 1 and not re.search(r"\d{4}", dates[0]):
        row["published"] = f"{dates[0]} {dates[1][:4]}"  # EndNote keeps the year apart
    elif "date" in rest:
        row["published"] = rest["date"]
    rest.pop("date", None)
    return row | rest
