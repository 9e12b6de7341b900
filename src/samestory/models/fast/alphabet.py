"""How single characters are read: their class, their plain form and their consonants."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A word is a run of characters of one class. Ignored characters vanish inside it.
SEPARATOR, LETTER, DIGIT, UNSPACED, KATAKANA, IGNORED = range(6)

# What a character says of a number beside it. Lower marks are powers of ten: 万 is 4.
PERCENT_SIGN, MONTH_SIGN, DAY_SIGN, ORDINAL_SIGN, SERIAL_SIGN, SCORE_SIGN, QUARTER_SIGN = range(
    20, 27
)
NUMERAL, CURRENCY_SIGN = 30, 50
"""The marks that follow these tell the numerals 一 to 十, and the currencies, apart."""

SIZE = 0x10000
SHARP_S = ord("ß")


class Alphabet(NamedTuple):
    """Tables by code point. They are stored, so that results do not follow Python's Unicode."""

    classes: NDArray[np.uint8]
    folded: NDArray[np.uint16]
    """Lower case, with spelling variants made one: Arabic letter forms, traditional Chinese."""
    capital: NDArray[np.uint8]
    consonants: NDArray[np.uint16]
    """The consonant groups of the character's Latin spelling, four bits each, first lowest."""
    breadth: NDArray[np.uint8]
    """How much of a word the character carries, in half Latin letters."""
    marks: NDArray[np.uint8]
    script: NDArray[np.uint8]
    """One bit for the character's family of scripts."""


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
