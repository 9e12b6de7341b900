"""The limits on input. Each lies far above what real news exports hold."""

from samestory.errors import InputError

MAX_TEXT_CHARACTERS = 50_000_000
"""One article's title, description and text together."""

MAX_RECORD_CHARACTERS = 500_000_000
"""What must be held whole: a line, a cell, a JSON object, a page, a feed."""

MAX_GZIP_RATIO = 500
GZIP_RATIO_GRACE_BYTES = 100_000_000
"""A gzip file may unpack to this size whatever its ratio."""

MAX_ZIP_BYTES = 2_000_000_000
"""The unpacked size of a zip, a workbook or a Word document. The ratio for gzip holds too."""
MAX_ZIP_MEMBERS = 100_000

MAX_EMPTY_CELLS = 10_000_000
"""In a sheet that is nine-tenths empty. Each takes 32 bytes of memory."""

MAX_HEADER_CHARACTERS = 4_000_000

MAX_NESTING = 100
"""Levels of lists and objects within one field."""


def too_long(origin: str) -> InputError:
    return InputError(
        f"{origin} is longer than {MAX_TEXT_CHARACTERS:,} characters, the limit for one article."
    )


def too_deep(origin: str) -> InputError:
    return InputError(f"{origin} is nested deeper than {MAX_NESTING} levels, the limit.")
