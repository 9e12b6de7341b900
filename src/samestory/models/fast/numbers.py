"""Reads numbers as values, so that 68.7 billion is 687亿."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast.alphabet import DIGIT, MONTH_SIGN, PERCENT_SIGN, SIZE
from samestory.models.fast.lexicon import MONTH, NUMBER, SCALE, WORD, YEAR, Lexicon

NO_VALUE = -1
to_int = cast(Callable[[Any], int], np.int64)
"""In a kernel, `int` leaves a narrow integer narrow."""
_SPACES = (0x20, 0xA0, 0x2009, 0x202F)
_NUMBER_MARKS = (0x2C, 0x2E, 0x66B, 0x66C)
_MOST_DIGITS = 15


@kernel
def read_digits(
    text: NDArray[np.uint32], start: int, classes: NDArray[np.uint8], folded: NDArray[np.uint16]
) -> tuple[int, int]:
    """The value of the digits that start here, and where they end."""
    value, end = 0, start
    while end < len(text) and text[end] < SIZE and classes[text[end]] == DIGIT:
        if end - start < _MOST_DIGITS:
            value = 10 * value + to_int(folded[text[end]]) - 0x30
        end += 1
    return value, end


@kernel
def mark_at(text: NDArray[np.uint32], at: int, marks: NDArray[np.uint8]) -> int:
    return to_int(marks[text[at]]) if 0 <= at < len(text) and text[at] < SIZE else 0


@kernel
def read_number(
    text: NDArray[np.uint32],
    start: int,
    classes: NDArray[np.uint8],
    folded: NDArray[np.uint16],
    marks: NDArray[np.uint8],
    token: np.void,
) -> int:
    """Read `52,000`, `52.000`, `52 000` and `5万2千` as one value, and `6.3` like `6,3`."""
    total, at = 0.0, start
    while True:
        digits, at = read_digits(text, at, classes, folded)
        value, digits_end = float(digits), at
        while at + 1 < len(text):
            group, end = read_digits(text, at + 1, classes, folded)
            size, is_mark = end - at - 1, text[at] in _NUMBER_MARKS
            # India groups its digits in twos: 1,50,000.
            in_twos = size == 2 and end + 1 < len(text) and text[end] == text[at] == 0x2C
            if (size == 3 or in_twos) and 0 < digits < 1000 and (is_mark or text[at] in _SPACES):
                value, at = min(value * 10.0**size + group, 1e18), end
                continue
            if size and is_mark:
                value, at = value + group / 10.0 ** min(size, _MOST_DIGITS), end
            break
        scale = 1.0
        while 0 < mark_at(text, at, marks) < PERCENT_SIGN and scale < 1e12:
            scale, at = scale * 10.0 ** mark_at(text, at, marks), at + 1
        total += value * scale
        if scale == 1 or read_digits(text, at, classes, folded)[1] == at:
            break
    # 2000 is more often a count.
    token["kind"] = YEAR if at == digits_end and 1900 < total < 2100 and total != 2000 else NUMBER
    token["value"], token["spelling"] = total, _spelling(total)
    if token["kind"] == YEAR:
        token["spelling"] = digits
    elif mark_at(text, at, marks) == MONTH_SIGN and 1 <= total <= 12:
        token["kind"], at = MONTH, at + 1
    token["start"], token["end"] = start, at
    return at


@kernel
def scale_numbers(tokens: NDArray[np.void], lexicon: Lexicon) -> None:
    """Give number words their values, and multiply each number by the `million` that follows."""
    concepts, kinds, details = lexicon.concept, lexicon.kind, lexicon.detail
    trigger, triggers = lexicon.trigger, lexicon.triggers
    number = -1
    for index in range(len(tokens)):
        token = tokens[index]
        if token["kind"] != WORD or token["blur"]:
            number = index if token["kind"] == NUMBER else -1
        elif kinds[concepts[token["entry"]]] == NUMBER:
            number, token["value"] = index, details[concepts[token["entry"]]]
        elif number >= 0 and triggers[trigger[token["entry"]]]["kind"] == SCALE:
            scaled = tokens[number]
            scaled["value"] = min(
                scaled["value"] * 10.0 ** triggers[trigger[token["entry"]]]["value"], 1e18
            )
            if scaled["kind"] == NUMBER:
                scaled["spelling"] = _spelling(np.float64(scaled["value"]))
        else:
            number = -1


@kernel
def _spelling(value: float) -> int:
    """Small whole numbers are themselves. Of others only the leading digits are kept, since a
    billion is a thousand times as much in some languages."""
    if value < 1000 and value == np.floor(value):
        return int(value)
    digits = round(value / 10.0 ** np.floor(np.log10(value) - 5))
    while digits and digits % 10 == 0:
        digits //= 10
    return int(10_000 + digits)
