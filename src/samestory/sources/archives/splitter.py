"""Cut an export into records, and each record into its fields and its body."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from samestory.sources.archives.documents import Line
from samestory.sources.tables.columns import FIELDS, Row, plain_name

COPYRIGHT = re.compile(
    r"(copyright\b(?-i:(?! [a-z]+ [a-z]+ )).{0,80}(\d{4}|©)|©|\(c\) ?\S|all rights reserved"
    r"|alle rechte vorbehalten|tous droits réservés).{0,300}$",
    re.IGNORECASE | re.DOTALL,
)
UNREAD_HEADING = "unread heading"
_LONG_FIELDS = ("graphic", "correction", "notes", "contact")
_CLOSING_FIELDS = ("load_date", "publication_type", "published", "id")
"""No body goes on past these."""
_VALUES = {
    "load_date": re.compile(r"(?:.{0,25}\d{4}[^.]{0,25})?"),
    "length": re.compile(r"(?:\d.{0,25})?"),
}
"""With any other value, as in "UPDATE: The road is open again.", the line is text."""

Heading = Callable[[list[Line]], tuple[Row, int] | None]
"""Gives the fields that open a record without a label, and the lines they take; or no article."""


@dataclass(frozen=True)
class Layout:
    """How a service writes its records."""

    name: str
    signs: tuple[str, ...]
    """Patterns that must each match some whole line."""
    boundary: str
    """The line between records. A group in it is the id of the record before."""
    heading: Heading
    label: str
    """A label, in a group, up to its value."""
    labels: Mapping[str, str]
    """The column for each label, by its plain name."""
    article_lies: Literal["before", "after", None] = None
    """On which side of each boundary there is surely an article."""
    unfinished: Callable[[list[Line]], bool] = lambda record: False
    """Whether a boundary after these lines would only be a part of the body."""
    opening_mark: str = ""
    """A line with this mark opens a record."""
    marks: Mapping[str, str] = field(default_factory=dict)
    """The column for lines with a mark."""
    noise: str = "(?!)"
    labels_body: bool = False
    """Whether a record without the body's label has no body."""
    header_columns: frozenset[str] = frozenset()
    """Those that never follow the body."""
    joiner: str | None = None
    """What joins the lines of a paragraph. None if each line is a paragraph."""

    def fits(self, lines: list[Line]) -> bool:
        if self.opening_mark:
            return any(self.opening_mark in line.marks for line in lines)
        matchers = (re.compile(sign).fullmatch for sign in self.signs)
        return all(any(matches(line.text) for line in lines) for matches in matchers)


class _Field(NamedTuple):
    column: str
    value: str
    is_known: bool = True


def split_records(lines: list[Line], layout: Layout) -> Iterator[Row]:
    """An article whose heading is not understood has UNREAD_HEADING, and all its lines as text."""
    records = list(_records(lines, layout))
    for position, (record, id_) in enumerate(records):
        is_sure = {"after": position > 0, "before": position < len(records) - 1, None: False}
        heading = layout.heading(record) if record else None
        if record and not heading and is_sure[layout.article_lies]:
            heading = {UNREAD_HEADING: record[0].text}, 0
        if heading:
            row, taken = heading
            yield ({"id": id_} if id_ else {}) | row | _labelled(record[taken:], layout)


def _records(lines: list[Line], layout: Layout) -> Iterator[tuple[list[Line], str | None]]:
    boundary, noise = re.compile(layout.boundary), re.compile(layout.noise)
    record: list[Line] = []
    for line in lines:
        edge = boundary.fullmatch(line.text)
        if edge and layout.unfinished(record):
            continue
        is_marked = layout.opening_mark in line.marks
        if edge or (is_marked and not (record and layout.opening_mark in record[-1].marks)):
            yield _paragraphs(record, layout), edge[1] if edge and edge.lastindex else None
            record = []
        if not edge and not noise.fullmatch(line.text):
            record.append(line)
    yield _paragraphs(record, layout), None


def _paragraphs(lines: list[Line], layout: Layout) -> list[Line]:
    runs = [list(run) for filled, run in groupby(lines, lambda line: bool(line.text)) if filled]
    if layout.joiner is None or len(runs) == 1:
        return [line for run in runs for line in run]
    return [Line(layout.joiner.join(line.text for line in run), run[0].marks) for run in runs]


def _labelled(lines: list[Line], layout: Layout) -> Row:
    """Labelled fields stand before and after the body. What looks like one within it is text."""
    fields = [_field(line, layout) for line in lines]
    start = _body_start(fields, layout)
    fields[start:] = (
        f if f and f.column not in layout.header_columns else None for f in fields[start:]
    )
    end = _body_end(fields, start)
    body = (
        found.value if found and found.column == "text" else line.text
        for line, found in zip(lines[start:end], fields[start:end], strict=True)
    )
    values: dict[str, list[str]] = {}
    for part in (slice(start), slice(end, None)):
        _gather(zip(lines[part], fields[part], strict=True), values)
    values["text"] = [*values.get("text", []), *body]
    row = {column: "\n".join(filter(None, parts)) for column, parts in values.items()}
    return {column: value for column, value in row.items() if value}


def _field(line: Line, layout: Layout) -> _Field | None:
    match = re.match(layout.label, line.text)
    label = match[match.lastindex or 0] if match else ""
    value = line.text[match.end() :].strip() if match else line.text
    if column := layout.labels.get(plain_name(label)):
        is_text = column in _VALUES and not _VALUES[column].fullmatch(value)
        return None if is_text else _Field(column, value)
    if COPYRIGHT.match(line.text):
        return _Field("copyright", line.text)
    if column := next((name for mark, name in layout.marks.items() if mark in line.marks), None):
        return _Field(column, line.text)
    column = re.sub(r"\W+", "_", label.lower())
    return (
        _Field(f"other_{column}" if column in FIELDS else column, value, False) if match else None
    )


def _body_start(fields: list[_Field | None], layout: Layout) -> int:
    columns = [found.column if found else None for found in fields]
    if "text" in columns:
        return columns.index("text")
    if layout.labels_body:
        return len(fields)
    start = 0
    for position, found in enumerate(fields, 1):
        if found is None or found.column in (*_CLOSING_FIELDS, "lang", "graphic"):
            break
        # "BERLIN: Police said" has the form of a label, but no known one comes after it.
        start = position if found.is_known else start
    return start


def _body_end(fields: list[_Field | None], start: int) -> int:
    rest = range(start, len(fields))
    closing = (n for n in rest if (found := fields[n]) and found.column in _CLOSING_FIELDS)
    end = next(closing, len(fields))
    follows_text = False
    for position in reversed(range(start, end)):
        if (found := fields[position]) is None:
            follows_text = True
            continue
        runs_on = not found.value or found.column in _LONG_FIELDS
        if found.column == "text" or (follows_text and not runs_on):
            break
        follows_text = False
        if found.is_known:
            end = position
    return end


def _gather(lines: Iterable[tuple[Line, _Field | None]], values: dict[str, list[str]]) -> None:
    """A line without a label goes on with the field before it."""
    column = "notes"
    for line, found in lines:
        # A headline may well begin like a label.
        if found and not (column == "title" and values["title"] == [""]):
            column, value = found.column, found.value
        else:
            value = line.text
        if value not in values.setdefault(column, []):
            values[column].append(value)
