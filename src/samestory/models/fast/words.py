"""Cuts a text into words and numbers, and finds each in the lexicon."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast.alphabet import (
    DIGIT,
    IGNORED,
    SEPARATOR,
    SHARP_S,
    SIZE,
    UNSPACED,
    Alphabet,
)
from samestory.models.fast.lexicon import (
    BLOCKS,
    NUMBER,
    UNKNOWN,
    WORD,
    YEAR,
    Lexicon,
    find_word,
    word_key,
)

MOST_WORDS = 600
"""Reading further does not help: news puts what happened first."""
UNCASED, LOWER, CAPITAL = range(3)

TOKEN = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("entry", np.int32),  # the word, or its longest known part, in the lexicon
        ("spelling", np.uint32),  # a hash of the word; a number's value
        ("sound", np.uint16),  # its first consonants, for names that change script
        ("blur", np.uint8),  # how many blocks of its vector come from the spelling
        ("kind", np.uint8),
        ("case", np.uint8),
    ],
    align=True,
)

_LONGEST_UNSPACED_WORD = 24  # in half letters, like the next two
_SHORTEST_STEM = 8
_LONGEST_PREFIX = 6
_LONGEST_WORD = 40
_SPACES = (0x20, 0xA0, 0x2009, 0x202F)
_NUMBER_MARKS = (0x2C, 0x2E, 0x66B, 0x66C)


@kernel
def read_words(
    text: NDArray[np.uint32], alphabet: Alphabet, lexicon: Lexicon, tokens: NDArray[np.void]
) -> int:
    """Fill `tokens` from the text, and return how many there are."""
    classes, folded, capital, consonants, breadth = alphabet
    buckets, tails = lexicon.bucket_starts, lexicon.tails
    letters = np.empty(2 * len(text), np.uint16)
    places = np.empty(2 * len(text), np.int32)
    count = at = 0
    after_word = False
    while at < len(text) and count < MOST_WORDS:
        start = at
        group = classes[text[at]] if text[at] < SIZE else SEPARATOR
        if group in (SEPARATOR, IGNORED):
            after_word = after_word and text[at] in (0x20, 0x2C, 0x2D)
            at += 1
            continue
        if group == DIGIT:
            at = _read_number(text, at, classes, folded, tokens[count])
            count += 1
            continue
        size = 0
        while at < len(text) and text[at] < SIZE:
            code = text[at]
            if classes[code] == group:
                for _ in range(2 if code == SHARP_S else 1):
                    letters[size], places[size] = folded[code], at
                    size += 1
            elif classes[code] != IGNORED:
                break
            at += 1

        done = 0
        while done < size and count < MOST_WORDS:
            if group == UNSPACED:
                end = min(size, done + _LONGEST_UNSPACED_WORD * 2 // breadth[letters[done]] // 2)
                entry, stem_end = _longest_word(letters, done, done + 1, end, buckets, tails)
                end, blur = stem_end, 0
            else:
                end = size
                entry, stem_end, blur = _find_stem(letters, done, end, breadth, buckets, tails)
            if entry != UNKNOWN or (done == 0 and group != UNSPACED):
                token = tokens[count]
                token["start"], token["end"] = places[done], places[end - 1] + 1
                token["entry"], token["blur"], token["kind"] = entry, blur, WORD
                token["spelling"] = word_key(letters, done, end) & 0xFFFFFFFF
                token["sound"] = _sound(letters, done, end, consonants)
                token["case"] = UNCASED
                if done == 0 and capital[text[start]]:
                    token["case"] = CAPITAL if after_word else UNCASED
                elif done == 0 and capital[text[start]] == 0 and text[start] < 0x530:
                    token["case"] = LOWER
                count += 1
            # What follows a known stem may be the second half of a compound.
            done = stem_end
            if group != UNSPACED and (size - done) * breadth[letters[0]] < _SHORTEST_STEM + 2:
                break
        after_word = True
    return count


@kernel
def _longest_word(
    letters: NDArray[np.uint16],
    start: int,
    least_end: int,
    most_end: int,
    buckets: NDArray[np.int32],
    tails: NDArray[np.uint16],
) -> tuple[int, int]:
    for end in range(most_end, least_end - 1, -1):
        entry = find_word(buckets, tails, word_key(letters, start, end))
        if entry != UNKNOWN:
            return entry, end
    return UNKNOWN, least_end


@kernel
def _find_stem(
    letters: NDArray[np.uint16],
    start: int,
    end: int,
    breadth: NDArray[np.uint8],
    buckets: NDArray[np.int32],
    tails: NDArray[np.uint16],
) -> tuple[int, int, int]:
    """The word's entry, or that of its longest known part; that part's end; and the blur."""
    entry = find_word(buckets, tails, word_key(letters, start, end))
    if entry != UNKNOWN:
        return entry, end, 0
    width = np.int64(breadth[letters[start]])
    best_size, best_end = (_SHORTEST_STEM + width - 1) // width - 1, end
    for first in range(start, start + _LONGEST_PREFIX // width + 1):
        # Endings are more common than prefixes, so a part that starts later must be longer.
        least_end = first + best_size + (1 if first == start else 2)
        last = min(end, first + _LONGEST_WORD)
        found, stem_end = _longest_word(letters, first, least_end, last, buckets, tails)
        if found != UNKNOWN:
            entry, best_size, best_end = found, stem_end - first, stem_end
    if entry == UNKNOWN:
        return entry, end, BLOCKS
    trusted = 4 * best_size >= 3 * (end - start) or best_size * width >= 2 * _SHORTEST_STEM - 2
    return entry, best_end, BLOCKS // 4 if trusted else BLOCKS // 2


@kernel
def _sound(
    letters: NDArray[np.uint16], start: int, end: int, consonants: NDArray[np.uint16]
) -> int:
    """The first four consonants, or 0 where there are too few to tell names apart."""
    sound = 0
    for place in range(start, end):
        groups = np.int64(consonants[letters[place]])
        while groups:
            if groups & 15 != sound & 15:
                sound = sound << 4 | groups & 15
                if sound > 0xFFF:
                    return sound
            groups >>= 4
    return sound if sound > 0xFF else 0


@kernel
def _read_number(
    text: NDArray[np.uint32],
    start: int,
    classes: NDArray[np.uint8],
    folded: NDArray[np.uint16],
    token: np.void,
) -> int:
    """Read `52,000`, `52.000` and `52 000` as one value, and `6.3` like `6,3`."""
    value, at, plain = 0, start, True
    while True:
        digits = _digits_at(text, at, classes)
        for place in range(at, at + digits):
            value = (10 * value + folded[text[place]] - 0x30) % 1_000_000_000_000
        at += digits
        following = _digits_at(text, at + 1, classes)
        if following == 0:
            break
        if not (text[at] in _NUMBER_MARKS or (text[at] in _SPACES and following == 3 >= digits)):
            break
        at, plain = at + 1, False
    token["kind"] = YEAR if plain and 1900 <= value <= 2100 else NUMBER
    if token["kind"] == NUMBER and (value >= 1000 or not plain):
        # Languages scale differently (52,000 is 5.2万), so only the leading digits are kept.
        while value and value % 10 == 0:
            value //= 10
        value += 10_000
    token["start"], token["end"], token["spelling"] = start, at, value & 0xFFFFFFFF
    token["entry"], token["sound"], token["blur"], token["case"] = UNKNOWN, 0, BLOCKS, UNCASED
    return at


@kernel
def _digits_at(text: NDArray[np.uint32], start: int, classes: NDArray[np.uint8]) -> int:
    end = start
    while end < len(text) and text[end] < SIZE and classes[text[end]] == DIGIT:
        end += 1
    return end - start
