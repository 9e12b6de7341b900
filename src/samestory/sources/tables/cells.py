"""What a table's cell says, in whichever format it was saved."""

_SPREADSHEET_ERRORS = "#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL!"
NULL_WORDS = frozenset({"", *f"None null NULL nan NaN NaT NA N/A {_SPREADSHEET_ERRORS}".split()})
"""How programs write a missing value. The case counts, since "Nan" may be a title."""

_NULL_LABELS = frozenset(word.lower() for word in NULL_WORDS) - {"nat"}


def is_filled(cell: object) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def cell_text(cell: object) -> str:
    """A cell as a CSV file would hold it, so that `7`, `7.0` from a sheet and `"7"` are equal."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell).strip()


def cell_label(cell: object) -> str | None:
    """The text of a cell that people fill in, such as a rating; None if it says there is none."""
    text = cell_text(cell)
    return None if text.lower() in _NULL_LABELS else text
