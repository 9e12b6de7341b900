"""Cuts a text into words and numbers, and finds each in the lexicon."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast.alphabet import (
    DIGIT,
    IGNORED,
    KATAKANA,
    LETTER,
    SEPARATOR,
    SHARP_S,
    SIZE,
    UNSPACED,
    Alphabet,
)
from samestory.models.fast.lexicon import (
    ACRONYM_MARK,
    BLOCKS,
    CITY_MARK,
    UNKNOWN,
    WORD,
    Lexicon,
    find_word,
    word_key,
)
from samestory.models.fast.numbers import NO_VALUE, read_number, scale_numbers

MOST_WORDS = 600
"""Reading further does not help: news puts what happened first."""
UNCASED, LOWER, CAPITAL = range(3)
# The blur of a word that is known only by a part of it.
TRUSTED_PART, DOUBTFUL_PART = BLOCKS // 4, BLOCKS // 2

TOKEN = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("entry", np.int32),  # the word, or its longest known part, in the lexicon
        ("city", np.int32),  # the entry of a city that it may name instead
        ("spelling", np.uint32),  # a hash of the word; a number's leading digits
        ("value", np.float32),  # of a number, in digits or in words
        ("sound", np.uint16),  # its first consonants, for names that change script
        ("stem", np.uint16),  # a hash of its first letters, for endings that the lexicon lacks
        ("blur", np.uint8),  # how many blocks of its vector come from the spelling
        ("kind", np.uint8),
        ("case", np.uint8),
        ("script", np.uint8),
    ],
    align=True,
)

_LONGEST_UNSPACED_WORD = 30  # in half letters, like the next two
_SHORTEST_STEM = 8
_LONGEST_PREFIX = 6
_LONGEST_WORD = 40
_NO_WORD = -1
_SPACE, _COMMA, _HYPHEN, _STOP = b" ,-."
_STEM_LETTERS = 5
_END_OF_CASED_SCRIPTS = 0x590


@kernel
def read_words(
    text: NDArray[np.uint32], alphabet: Alphabet, lexicon: Lexicon, tokens: NDArray[np.void]
) -> int:
    """Fill `tokens` from the text, and return how many there are."""
    classes, folded, capital, consonants, breadth, marks, script = alphabet
    buckets, tails = lexicon.bucket_starts, lexicon.tails
    # The folded words so far, a space after each, and where each letter stands in the text.
    letters, places = np.empty(3 * len(text) + 1, np.uint16), np.empty(3 * len(text) + 1, np.int32)
    word_ends = np.empty(len(letters), np.int32)
    count = at = size = 0
    # Where the last two words start in `letters`, if only spaces and hyphens have come since,
    # and how many tokens came before each.
    previous = earlier = _NO_WORD
    previous_count = earlier_count = 0
    in_sentence = False
    while at < len(text) and count < len(tokens):
        start, first = at, size
        group = classes[text[at]] if text[at] < SIZE else SEPARATOR
        if group in (SEPARATOR, IGNORED):
            if text[at] not in (_SPACE, _HYPHEN):
                previous = earlier = _NO_WORD
                in_sentence = in_sentence and text[at] == _COMMA
            at += 1
            continue
        if group == DIGIT:
            token = tokens[count]
            at = read_number(text, at, classes, folded, marks, token)
            token["entry"], token["blur"], token["case"] = UNKNOWN, BLOCKS, UNCASED
            token["city"], token["sound"], token["stem"], token["script"] = UNKNOWN, 0, 0, 0
            count, previous, earlier = count + 1, _NO_WORD, _NO_WORD
            continue
        capitals = 0
        while at < len(text) and text[at] < SIZE:
            code = text[at]
            if classes[code] == group:
                capitals += capital[code]
                for _ in range(2 if code == SHARP_S else 1):
                    letters[size], places[size] = folded[code], at
                    size += 1
            elif classes[code] != IGNORED and not (
                code == _STOP and capitals == size - first and _is_initial(text, at + 1, capital)
            ):
                break
            at += 1

        # Rio de Janeiro and New York are one name each, US is not us, and Kabul may be a city.
        entry, city, done = UNKNOWN, UNKNOWN, first
        if capitals and earlier != _NO_WORD and capital[text[places[earlier]]]:
            entry = find_word(buckets, tails, word_key(letters, earlier, size))
            if entry != UNKNOWN:
                done, count = earlier, earlier_count
        if entry == UNKNOWN and previous != _NO_WORD and group == LETTER:
            entry = find_word(buckets, tails, word_key(letters, previous, size))
            if entry != UNKNOWN:
                done, count = previous, previous_count
        if entry == UNKNOWN and capitals == size - first > 1:
            letters[size] = ACRONYM_MARK
            entry = find_word(buckets, tails, word_key(letters, first, size + 1))
        if entry == UNKNOWN and capitals:
            letters[size] = CITY_MARK
            city = find_word(buckets, tails, word_key(letters, first, size + 1))
        if group == UNSPACED:
            _segment(letters, first, size, breadth, buckets, tails, word_ends)

        earlier, earlier_count = previous, previous_count
        previous, previous_count = _NO_WORD, count
        while done < size and count < len(tokens):
            end = stem_end = word_ends[done] if group == UNSPACED else size
            blur = 0
            if group == UNSPACED:
                entry = find_word(buckets, tails, word_key(letters, done, end))
            elif entry == UNKNOWN:
                entry, stem_end, blur = _find_stem(letters, done, end, breadth, buckets, tails)
            if entry != UNKNOWN or (done == first and group != UNSPACED):
                token = tokens[count]
                token["start"], token["end"] = places[done], places[end - 1] + 1
                token["entry"], token["blur"], token["kind"] = entry, blur, WORD
                token["city"] = city if done == first else UNKNOWN
                token["spelling"] = word_key(letters, done, end) & 0xFFFFFFFF
                token["sound"] = _sound(letters, done, end, consonants)
                token["stem"], token["case"] = 0, UNCASED
                token["value"], token["script"] = NO_VALUE, script[letters[done]]
                if done >= first and end - done >= _STEM_LETTERS and breadth[letters[done]] == 2:
                    token["stem"] = word_key(letters, done, done + _STEM_LETTERS) & 0xFFFF
                if group == KATAKANA or (done <= first and capital[text[start]] and in_sentence):
                    token["case"] = CAPITAL
                elif text[start] < _END_OF_CASED_SCRIPTS and (done > first or not capitals):
                    token["case"] = LOWER
                if done > first and group != UNSPACED and blur == 0:
                    tokens[count - 1]["blur"] = TRUSTED_PART  # both halves are words
                previous = first if done == first and group == LETTER else _NO_WORD
                count += 1
            # What follows a known stem may be the second half of a compound.
            entry, done = UNKNOWN, stem_end
            if group != UNSPACED and (size - done) * breadth[letters[first]] <= _SHORTEST_STEM:
                break
        letters[size], in_sentence = _SPACE, True
        size += 1
    scale_numbers(tokens[:count], lexicon)
    return count


@kernel
def _is_initial(text: NDArray[np.uint32], at: int, capital: NDArray[np.uint8]) -> bool:
    """Whether a capital and a full stop stand here, as they do in U.S."""
    return bool(
        at + 1 < len(text) and text[at + 1] == _STOP and text[at] < SIZE and capital[text[at]]
    )


@kernel
def _segment(
    letters: NDArray[np.uint16],
    start: int,
    end: int,
    breadth: NDArray[np.uint8],
    buckets: NDArray[np.int32],
    tails: NDArray[np.uint16],
    word_ends: NDArray[np.int32],
) -> None:
    """Cut writing without spaces into the fewest known words, and note where each one ends."""
    cost = np.zeros(end - start + 1, np.int32)
    for at in range(end - 1, start - 1, -1):
        cost[at - start], word_ends[at] = cost[at + 1 - start] + 3, at + 1
        for last in range(
            at + 2, min(end, at + _LONGEST_UNSPACED_WORD // breadth[letters[at]]) + 1
        ):
            cheaper = cost[last - start] + 2 < cost[at - start]
            if cheaper and find_word(buckets, tails, word_key(letters, at, last)) != UNKNOWN:
                cost[at - start], word_ends[at] = cost[last - start] + 2, last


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
    width = int(breadth[letters[start]])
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
    return entry, best_end, TRUSTED_PART if trusted else DOUBTFUL_PART


@kernel
def _sound(
    letters: NDArray[np.uint16], start: int, end: int, consonants: NDArray[np.uint16]
) -> int:
    """The first four consonants, or 0 where there are too few to tell names apart."""
    sound = 0
    for place in range(start, end):
        groups = int(consonants[letters[place]])
        while groups:
            if groups & 15 != sound & 15:
                sound = sound << 4 | groups & 15
                if sound > 0xFFF:
                    return sound
            groups >>= 4
    return sound if sound > 0xFF else 0
