"""Read a table of article pairs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from samestory.errors import InputError
from samestory.sources.options import DEFAULT_OPTIONS, ReadCounts, ReadOptions
from samestory.sources.tables.cells import cell_text
from samestory.sources.tables.columns import Row, find_cell, find_column, list_columns
from samestory.sources.tables.rows import is_empty, read_rows


@dataclass(frozen=True, slots=True)
class Pair:
    """Two article ids. They are text, so look an article up by `str(article.id)`."""

    id1: str
    id2: str
    columns: Row
    """The user's pair columns, exactly as given."""
    row: Row
    origin: str


def read_pairs(
    path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, counts: ReadCounts | None = None
) -> list[Pair]:
    """One pair for each row, from `id1` and `id2`, or from `pair_id` as `ID1_ID2`."""
    return [to_pair(origin, row) for origin, row in read_rows(path, options, counts)]


def has_linked_pairs(row: Row) -> bool:
    """Whether this is a row of a SemEval file, which names two pages."""
    return all(find_column(row, name) for name in ("pair_id", "link1", "link2"))


def linked_pages(rows: Iterable[tuple[str, Row]], counts: ReadCounts) -> Iterator[tuple[str, Row]]:
    """An article row for each side of SemEval's pairs. An id comes once."""
    seen = set()
    for origin, row in rows:
        if is_empty(row):
            yield origin, row
            continue
        try:
            pair = to_pair(origin, row)
        except InputError as error:
            counts.reject(origin, error)
            continue
        for side, id_ in enumerate((pair.id1, pair.id2), 1):
            if id_ not in seen:
                seen.add(id_)
                url = find_cell(row, f"link{side}")
                lang = find_cell(row, f"url{side}_lang")
                yield origin, {"id": id_, "url": url, "lang": lang}


def to_pair(origin: str, row: Row) -> Pair:
    joined, first, second = (find_column(row, name) for name in ("pair_id", "id1", "id2"))
    if first and second:
        ids = [cell_text(row[first]), cell_text(row[second])]
        if not all(ids):
            raise InputError(f"{origin} has an empty {second if ids[0] else first}.")
    elif joined:
        ids = cell_text(row[joined]).split("_")
        if len(ids) != 2 or not all(ids):
            raise InputError(
                f"{origin}: {joined} is {row[joined]!r}, not two ids joined by one underscore. "
                "For ids that hold underscores, use the columns id1 and id2."
            )
    else:
        raise InputError(
            f"{origin} has neither pair_id nor id1 and id2. Its columns are {list_columns(row)}."
        )
    columns = {name: row[name] for name in row if name in (joined, first, second)}
    return Pair(ids[0], ids[1], columns, row, origin)
