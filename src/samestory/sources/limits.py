"""The limits on input. Each lies far above what real news exports hold."""

from samestory.errors import InputError

MAX_TEXT_CHARACTERS = 50_000_000
"""One article's title, description and text together."""

MAX_RECORD_CHARACTERS = 500_000_000
"""What must be held whole: a line, a cell, a JSON object, a page, a feed."""

MAX_GZIP_RATIO = 500
GZIP_RATIO_GRACE_BYTES = 100_000_000
"""A gzip file may unpack to this size whatever its ratio."""

MAX_WORKBOOK_BYTES = 2_000_000_000
"""A workbook's unpacked size."""

MAX_NESTING = 100
"""Levels of lists and objects within one field."""


def too_long(origin: str) -> InputError:
    return InputError(
        f"{origin} is longer than {MAX_TEXT_CHARACTERS:,} characters, the limit for one article."
    )


def too_deep(origin: str) -> InputError:
    return InputError(f"{origin} is nested deeper than {MAX_NESTING} levels, the limit.")
