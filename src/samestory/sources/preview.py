"""Show what would be read from a file, so that a user can choose its columns first."""

from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from samestory.errors import InputError
from samestory.sources.contents import open_contents
from samestory.sources.files import InputFile
from samestory.sources.formats import Format
from samestory.sources.options import DEFAULT_OPTIONS, ReadCounts, ReadOptions
from samestory.sources.reading import read_articles
from samestory.sources.tables.columns import FIELDS, Row, find_column, match_columns
from samestory.sources.tables.records import DATE_ORDER, own_fields, rows_to_articles
from samestory.sources.tables.rows import is_empty

_ROWS_JUDGED = 1000


@dataclass(slots=True)
class Preview:
    name: str
    format: str = ""
    """In words, such as `CSV or TSV`. Empty if the file is refused before that is known."""
    has_columns: bool = False
    """False for a page, a feed, a zip or a text, where there is nothing to choose."""
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    """The column that is read for each article field."""
    missing: dict[str, str] = field(default_factory=dict)
    """For each other field, why it has no column."""
    needs_date_order: bool = False
    """The first rows do not settle whether the day or the month comes first."""
    problem: str | None = None
    """Why nothing would be read. With `columns`, choosing among them may mend it."""
    notes: list[str] = field(default_factory=list)


def preview_file(
    path: Path, options: ReadOptions = DEFAULT_OPTIONS, rows: int = 5, name: str | None = None
) -> Preview:
    """Look at the start of a file. Nothing is downloaded, and no fault of the file is raised."""
    counts = ReadCounts(lenient=True)
    file = InputFile(path, name or path.name, options.encoding, options.advice, counts=counts)
    preview = Preview(file.name)
    try:
        _look(preview, file, replace(options, offline=True, fetch=False), counts)
    except InputError as error:
        preview.problem = str(error)
    faults = [bad.message.replace(str(path), file.name) for bad in counts.bad_rows]
    if not (preview.rows or preview.problem):
        preview.problem = faults[0] if faults else f"{file.name} holds no articles."
    preview.rows = preview.rows[:rows]
    preview.needs_date_order = DATE_ORDER in counts.notices
    preview.notes = [str(note).replace(str(path), file.name) for note in counts.notices.values()]
    return preview


def _look(preview: Preview, file: InputFile, options: ReadOptions, counts: ReadCounts) -> None:
    contents = open_contents(file, options, counts)
    preview.format = contents.format.value
    if contents.rows is None:
        counts.notices.clear()
        preview.rows = list(
            map(own_fields, islice(read_articles([file.path], options, counts), 20))
        )
        preview.columns = [name for name in FIELDS if any(row[name] for row in preview.rows)]
        return
    first: list[tuple[str, Row]] = []
    try:
        first.extend(islice(contents.rows, _ROWS_JUDGED))
    except InputError as error:
        counts.reject(file.name, error)
    preview.has_columns = contents.format not in (Format.URLS, Format.ARTICLES)
    options = options if preview.has_columns else replace(options, columns={})
    preview.rows = [row.copy() for _, row in first if not is_empty(row)]
    preview.columns = list(dict.fromkeys(name for row in preview.rows for name in row))
    _match(preview, options)
    for _ in rows_to_articles(first, options, counts):
        pass


def _match(preview: Preview, options: ReadOptions) -> None:
    for name, columns in match_columns(tuple(preview.columns), options.columns).items():
        filled = (c for c in columns if any(row.get(c) for row in preview.rows))
        chosen = options.columns.get(name)
        if columns:
            preview.fields[name] = next(filled, columns[0])
        elif chosen is None:
            preview.missing[name] = "No column has a name that is known for it."
        elif chosen and not find_column(preview.columns, chosen):
            preview.missing[name] = f"There is no column {chosen!r}."
        else:
            preview.missing[name] = "It was left out."
