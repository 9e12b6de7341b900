"""Shows results as tables in a notebook. Every cell is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any, TypeVar

Item = TypeVar("Item")

_ROWS_SHOWN = 20
# Jupyter would typeset what stands between two dollar signs as a formula.
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


class Results(list[Item]):
    """A list that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return overview_table("" if self else "Nothing found", self)


def overview_table(caption: str, items: Sequence[Any]) -> str:
    """A row for each of the first items, with the cells that its `overview` gives."""
    rows = [item.overview() for item in items[:_ROWS_SHOWN]]
    hidden = len(items) - len(rows)
    return table(caption, rows) + (f"<p>and {hidden:,} more</p>" if hidden else "")


def table(caption: str, rows: Sequence[Mapping[str, Any]]) -> str:
    """Columns with nothing in them are left out."""
    names = [n for n in (rows[0] if rows else ()) if any(_text(row[n]) for row in rows)]
    lines = [_row("th", names), *(_row("td", map(row.get, names)) for row in rows)]
    heading = f'<caption dir="auto" style="caption-side:top"><b>{escape(caption)}</b></caption>'
    return f'<table class="{_NO_FORMULAS}">{heading}{"".join(lines)}</table>'


def _row(tag: str, cells: Iterable[Any]) -> str:
    opening = f'<{tag} dir="auto" style="text-align:start;white-space:pre-line">'
    return f"<tr>{''.join(f'{opening}{escape(_text(cell))}</{tag}>' for cell in cells)}</tr>"


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)
