"""Turn rows of named cells into articles."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain, islice
from typing import Any

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.identity import complete, is_url, language_code, original_url
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.sources.tables.cells import NULL_WORDS
from samestory.sources.tables.columns import (
    CONTENT_FIELDS,
    FIELDS,
    RECORD_COLUMNS,
    Row,
    find_clock,
    find_column,
    is_own_record,
    list_columns,
    match_columns,
)
from samestory.sources.tables.dates import (
    AmbiguousDateError,
    DateColumn,
    UnreadableDateError,
    set_published,
)

DATE_ORDER = "date order"
"""The kind of the notice that lenient reading gives for dates of no clear order."""

_NAMING_KEYS = ("name", "title", "rendered", "text", "value", "href", "url", "domain", "uri")
_ROWS_TO_FIND_COLUMNS = 1000
_BODY_LENGTH = 300


def rows_to_articles(
    rows: Iterable[tuple[str, Row]],
    options: ReadOptions,
    counts: ReadCounts,
    keep_empty: bool = False,
) -> Iterator[Article]:
    """An article for each row that is not empty. What is left of a row becomes its `extra`."""
    rows = iter(rows)
    first_rows = list(islice(rows, _ROWS_TO_FIND_COLUMNS))
    mapping = _checked_mapping(first_rows, options, counts)
    layouts: dict[tuple[str, ...], _Layout] = {}
    dates = _Dates(options, counts)
    waiting, keep_rows = dates.waiting, options.keep_rows
    for origin, row in chain(first_rows, rows):
        if (layout := layouts.get(tuple(row))) is None:
            layout = layouts[tuple(row)] = _Layout(tuple(row), mapping)
            dates.clocks.update(dict.fromkeys(layout.clocks))
        given = row.copy() if keep_rows else None
        try:
            article, date_name = layout.take_article(row, origin)
        except InputError as error:
            counts.reject(origin, error)
            continue
        article.row = given
        if article.id == "" and date_name is None and not keep_empty and _is_blank(article):
            counts.empty_rows += 1
            continue
        if layout.has_content and not (article.title or article.text or keep_empty):
            _mark_failed_row(article, options)
        if not waiting and (date_name is None or dates.fill(article, date_name)):
            yield complete(article)
        else:
            yield from dates.wait(article, date_name)
    yield from dates.finish()


def _mark_failed_row(article: Article, options: ReadOptions) -> None:
    """In a table of articles, an id with only a URL is a download that failed for someone else.
    Trying them all again unasked would turn an offline job of seconds into one of hours."""
    if article.id != "" and article.url and not (article.description or options.fetch):
        problem = f"nothing to read but a URL, which {options.advice.fetch} downloads"
        article.problem = article.problem or problem


def to_record(article: Article) -> Row:
    """The row that `collect` writes, and that reads back as the same article."""
    return with_extra(own_fields(article), article.extra)


def own_fields(article: Article) -> Row:
    row = {name: getattr(article, name) for name in RECORD_COLUMNS}
    row["published"] = article.published_as_given
    return row


def with_extra(row: Row, extra: Mapping[str, Any]) -> Row:
    """Add the user's fields to an output row. One whose name is taken gets `original_` before."""
    for name, value in extra.items():
        while name in row:
            name = f"original_{name}"
        row[name] = value
    return row


class _Layout:
    """Where the fields are in rows that have the same columns."""

    def __init__(self, columns: tuple[str, ...], mapping: Mapping[str, str]) -> None:
        self.matches = match_columns(columns, mapping)
        self._first: list[Any] = [next(iter(self.matches[field]), None) for field in FIELDS]
        # A column chosen for two fields is copied. The date's may stay, so it keeps its name.
        self._copies: list[tuple[str, str]] = []
        for position, name in enumerate(self._first):
            if name and self._first.count(name) > 1 and FIELDS[position] != "published":
                self._first[position] = f"{name}\0{position}"
                self._copies.append((self._first[position], name))
        self._choices = [
            (FIELDS.index(field), names) for field, names in self.matches.items() if len(names) > 1
        ]
        self.has_content = bool(self.matches["title"] or self.matches["text"])
        self._is_own_record = is_own_record(columns)
        self.clocks = [] if self._is_own_record else find_clock(columns)

    def take_article(self, row: Row, origin: str) -> tuple[Article, str | None]:
        """Move the fields out of the row. The date stays in it, under the name returned."""
        names = self._first
        for copy, name in self._copies:
            row[copy] = row[name]
        if self._choices:
            names = names.copy()
            for position, choices in self._choices:
                names[position] = next((n for n in choices if _has_value(row[n])), choices[0])
        id_name, title_name, lead_name, text_name, lang_name, date_name, url_name, site_name = names
        take = row.pop
        try:
            id_ = take(id_name, "")
            title = _as_text(take(title_name)) if title_name else ""
            description = _as_text(take(lead_name)) if lead_name else ""
            text = _as_text(take(text_name)) if text_name else ""
            lang = _as_text(take(lang_name)) if lang_name else ""
            url = _as_text(take(url_name)) if url_name else ""
            source = _as_text(take(site_name)) if site_name else ""
            for value in row.values():
                if type(value) is not str and isinstance(value, dict | list):
                    _check_nesting(value)
        except RecursionError:
            raise limits.too_deep(origin) from None
        if len(title) + len(description) + len(text) > limits.MAX_TEXT_CHARACTERS:
            raise limits.too_long(origin)
        if not url and "://" in source and is_url(source) and not self._is_own_record:
            # trafilatura's `source`, like that of many spreadsheets, is the page's address.
            others = (_as_text(row.get(name)) for name in self.matches["source"])
            url, source = source, next(filter(None, others), "")
        if url.startswith("www."):
            url = f"https://{url}"
        if "archive.org" in url and (title or description or text):
            url = _unarchived(url, row)
            source = "" if "archive.org" in source else source

        if date_name and not _has_value(row[date_name]):
            del row[date_name]
            date_name = None
        article = Article(
            id_ if type(id_) is str and id_.strip() else _as_id(id_),
            title,
            description,
            text,
            language_code(lang) if lang else None,
            None,
            url or None,
            source or None,
            _as_text(take("problem")) or None if self._is_own_record else None,
            row,
            origin,
        )
        return article, date_name


class _Dates:
    """Fills in dates. From an ambiguous one on, articles wait until another settles the order."""

    def __init__(self, options: ReadOptions, counts: ReadCounts) -> None:
        self.waiting: deque[tuple[Article, str | None]] = deque()
        self.clocks: dict[str, None] = {}
        """The columns that may hold the time for a date without one."""
        self._column = DateColumn(options.date_order)
        self._advice = options.advice.date_order
        self._counts = counts

    def fill(self, article: Article, name: str) -> bool:
        """Move the date from `extra` to `published`. False while it is ambiguous."""
        cell = article.extra[name]
        try:
            when = self._column.read_as_given(cell)
            for clock in self.clocks:
                if not isinstance(when, datetime) and clock != name and clock in article.extra:
                    when = self._column.at_time(when, article.extra[clock])
            set_published(article, when)
            del article.extra[name]
        except AmbiguousDateError:
            if self._column.orders:
                return False
            self._column.relied_on_order = True
        except UnreadableDateError:
            self._counts.note(
                "date",
                f"{article.origin}: {str(cell)[:60]!r} in {name!r} cannot be read as a date. "
                "It is passed through as it is.",
            )
        if not self._column.orders and self._column.relied_on_order:
            self._refuse(
                f"{article.origin}: by {cell!r}, the dates mix day-first and month-first order."
            )
        return True

    def wait(self, article: Article, name: str | None) -> Iterator[Article]:
        """Queue an article, and release those whose dates are now clear."""
        orders = len(self._column.orders)
        is_done = name is None or self.fill(article, name)
        self.waiting.append((article, None if is_done else name))
        while self.waiting and len(self._column.orders) < orders:
            article, name = self.waiting[0]
            if name is not None and not self.fill(article, name):
                return
            self.waiting.popleft()
            yield complete(article)

    def finish(self) -> Iterator[Article]:
        for article, name in self.waiting:
            if name is not None:
                self._refuse(
                    f"{article.origin}: the date {article.extra[name]!r} can be read in more "
                    "than one order, and no other row settles it."
                )
        return (complete(article) for article, _ in self.waiting)

    def _refuse(self, message: str) -> None:
        if not self._counts.lenient:
            raise InputError(f"{message} {self._advice}")
        self._counts.note(DATE_ORDER, f"{message} Such a row has no date. {self._advice}")


def _checked_mapping(
    rows: list[tuple[str, Row]], options: ReadOptions, counts: ReadCounts
) -> Mapping[str, str]:
    """The part of the user's mapping that applies here. Rows with nothing to read are refused."""
    mapping = options.columns
    columns = tuple(dict.fromkeys(name for _, row in rows for name in row))
    if not columns:
        return mapping
    origin, listing = rows[0][0], f"Its columns are {list_columns(columns)}."
    absent = {f: name for f, name in mapping.items() if name and not find_column(columns, name)}
    mapping = {field: name for field, name in mapping.items() if field not in absent}
    matches = match_columns(columns, mapping)
    for field, name in absent.items():
        # One mapping serves all inputs, and this one may not need it.
        if not matches[field]:
            raise InputError(f"{origin} has no column {name!r} for the {field}. {listing}")
        counts.note("column", f"{origin} has no {name!r}, so {matches[field][0]!r} is the {field}.")

    unknown = [name for name in columns if not any(name in names for names in matches.values())]
    if unknown and not any(matches[field] for field in (*CONTENT_FIELDS, "url")):
        raise InputError(
            f"{origin} has no column recognised as a title, description, text or URL. "
            f"{listing} {options.advice.columns}"
        )
    for name in [] if matches["text"] or "text" in mapping else unknown:
        cells = [row.get(name) for _, row in rows]
        if sum(len(cell) for cell in cells if isinstance(cell, str)) > _BODY_LENGTH * len(rows):
            advice = f"If it is the body, {options.advice.body.format(name)}."
            counts.note("body", f"{origin}: the long column {name!r} is not read. {advice}")
    return mapping


def _unarchived(url: str, row: Row) -> str:
    """SemEval's downloader gives the archived copy's address, which is kept in `archive_url`."""
    if (original := original_url(url)) != url:
        row.setdefault("archive_url", url)
    return original


def _as_text(cell: Any) -> str:
    if type(cell) is str:
        text = cell.strip()
        return "" if len(text) < 8 and text in NULL_WORDS else text
    if isinstance(cell, Mapping):
        return next(filter(None, (_as_text(cell.get(key)) for key in _NAMING_KEYS)), "")
    if isinstance(cell, list | tuple):
        return "\n".join(filter(None, map(_as_text, cell)))
    if isinstance(cell, bytes):
        return _as_text(cell.decode(errors="replace"))
    return "" if cell is None else _as_text(str(cell))


def _as_id(cell: Any) -> str | int:
    if type(cell) is int:
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, Mapping):
        return _as_text(list(cell.values()))
    return _as_text(cell)


def _has_value(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip() not in NULL_WORDS
    return cell is not None and cell == cell and cell not in ([], {})


def _is_blank(article: Article) -> bool:
    fields = (getattr(article, name) for name in RECORD_COLUMNS)
    return not any(fields) and not any(map(_has_value, article.extra.values()))


def _check_nesting(value: dict[Any, Any] | list[Any], depth: int = 1) -> None:
    if depth > limits.MAX_NESTING:
        raise RecursionError
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            _check_nesting(inner, depth + 1)
