"""How single characters are read: their class, their plain form and their consonants."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A word is a run of characters of one class. Ignored characters vanish inside it.
SEPARATOR, LETTER, DIGIT, UNSPACED, KATAKANA, IGNORED = range(6)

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


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
