"""Fit any text into a spreadsheet's cells, and get it back unchanged."""

import re

from samestory.sources.tables.columns import Row

MAX_CELL_CHARACTERS = 32_767
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@])")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")
_CONTINUED = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)


def guard_formula(text: str) -> str:
    """Put an apostrophe before a CSV cell that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and guard_formula(text[1:]) == text else text


def split_long_cells(row: Row) -> Row:
    """Carry a text that overflows a cell on in columns such as `text (continued 1)`."""
    cells = dict(row)
    for name, value in row.items():
        # The limit counts UTF-16 units, of which a character takes up to two.
        if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * MAX_CELL_CHARACTERS:
            size = MAX_CELL_CHARACTERS // (2 if max(value) > "\uffff" else 1)
            for part, start in enumerate(range(0, len(value), size)):
                cells[f"{name} (continued {part})" if part else name] = value[start : start + size]
    return cells


def join_long_cells(row: Row) -> Row:
    for name in [name for name in row if "(continued" in name]:
        if (match := _CONTINUED.fullmatch(name)) and match[1] in row and (part := row.pop(name)):
            row[match[1]] = f"{row[match[1]]}{part}"
    return row
