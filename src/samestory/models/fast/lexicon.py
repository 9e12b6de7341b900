"""The table of words. Each word points to a concept, which its translations share."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from samestory.compiled import kernel
from samestory.models.fast.alphabet import Alphabet

# What a term stands for.
WORD, PLACE, NUMBER, YEAR, WEEKDAY, MONTH = range(6)
# How much of the map a place covers.
TOWN, REGION, COUNTRY = range(1, 4)
# What a trigger word says of the event, or of the words beside it.
(
    SCALE,  # million
    ORDINAL_WORD,
    ORDINAL_ENDING,
    ROUND_NOUN,
    TOLL_WORD,
    CURRENCY_WORD,
    PERCENT_WORD,
    OUTCOME_WORD,
    CONTEST_WORD,
    NEGATION,
    LOCATIVE,
    NO_AGENT,  # a passive or a mutual verb, where the order of names does not say who acted
    DOUBTFUL_MONTH,  # May
) = range(1, 14)

TRIGGER = np.dtype([("kind", np.uint8), ("group", np.uint8), ("value", np.uint8)])
POINT = np.dtype([("latitude", np.float32), ("longitude", np.float32), ("radius", np.float32)])
"""In radians. A town's radius is that of its built-up area."""

BLOCKS = 8
"""A concept's vector is this many 64-bit blocks of signs."""
BITS = 64 * BLOCKS
BUCKET_BITS = 20
TAIL_BITS = 16
ZIPF_STEPS = 10
FULL_REACH = 15
UNKNOWN = -1
ACRONYM_MARK = ord("^")
"""It follows the letters of an entry that holds only in capitals."""
CITY_MARK = ord("@")
"""It follows the letters of a city that some languages use as a word: Kabul, Lima. Such an entry
holds with a capital, and its usage lists the languages in which it does not."""


class Lexicon(NamedTuple):
    # Words are filed under 36 bits of their hash: a bucket, and a tail within it.
    bucket_starts: NDArray[np.int32]
    tails: NDArray[np.uint16]
    concept: NDArray[np.int32]
    # For each word, the languages that use it and how much.
    usage_starts: NDArray[np.int32]
    usage_language: NDArray[np.uint8]
    usage_zipf: NDArray[np.uint8]
    trigger: NDArray[np.uint8]
    """For each word, its row in `triggers`. Row 0 says nothing."""
    triggers: NDArray[np.void]
    # By concept.
    signs: NDArray[np.uint64]
    kind: NDArray[np.uint8]
    detail: NDArray[np.uint8]
    """A place's country, or the value of a number, weekday or month."""
    name: NDArray[np.uint8]
    """How surely it is a proper name, out of 255."""
    zipf: NDArray[np.uint8]
    salience: NDArray[np.int8]
    """How much more it says about a story than its rarity suggests, in 32nds of a log unit."""
    currency: NDArray[np.uint8]
    """How many news articles use it, in 32nds of a log unit above the share that counts as none."""
    reach: NDArray[np.uint8]
    """How near it is to an English word, and so to other languages, out of `FULL_REACH`."""
    pivot: NDArray[np.int32]
    """The concept of its English dictionary form, or itself."""
    scripts: NDArray[np.uint8]
    """The scripts that have a word for it, as in `Alphabet.script`."""
    extent: NDArray[np.uint8]
    """Not 0 if it may name a place, even where it is more often a word or a surname."""
    point_starts: NDArray[np.int32]
    points: NDArray[np.void]
    """Where a town or region lies, with its larger namesakes."""
    english_starts: NDArray[np.int32]
    english: NDArray[np.uint8]
    """Its English spelling in UTF-8, if it has one."""
    # By language.
    fidelity: NDArray[np.uint8]
    """How much of an English article's vector survives translation into it, out of 255."""


_OFFSETS = ("bucket_starts", "usage_starts", "point_starts", "english_starts")
_WIDE = ("concept", "pivot")
_RECORDS = {"triggers": TRIGGER, "points": POINT}


def save_lexicon(path: Path, alphabet: Alphabet, lexicon: Lexicon) -> None:
    arrays = alphabet._asdict() | lexicon._asdict()
    # Sizes and byte planes compress in the wheel; offsets and wide integers do not.
    arrays |= {name: np.diff(arrays[name]).astype(np.uint8) for name in _OFFSETS}
    arrays |= {name: arrays[name].astype("<i4").view(np.uint8).reshape(-1, 4).T for name in _WIDE}
    arrays |= {name: arrays[name].view(np.uint8) for name in _RECORDS}
    path.write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))


def load_lexicon(path: Path) -> tuple[Alphabet, Lexicon]:
    arrays = load_file(path)
    arrays |= {name: offsets(arrays[name]).astype(np.int32) for name in _OFFSETS}
    arrays |= {name: np.stack(list(arrays[name]), axis=1).view("<i4").ravel() for name in _WIDE}
    arrays |= {name: arrays[name].view(record) for name, record in _RECORDS.items()}
    return (
        Alphabet(*(arrays[name] for name in Alphabet._fields)),
        Lexicon(*(arrays[name] for name in Lexicon._fields)),
    )


def offsets(sizes: NDArray[np.integer]) -> NDArray[np.int64]:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(sizes, dtype=np.int64)])


@kernel
def scramble(value: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser: every input bit reaches every output bit."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def word_key(letters: NDArray[np.uint16], start: int, end: int) -> int:
    """The 36-bit key of the folded word `letters[start:end]`."""
    value = np.uint64(0xCBF29CE484222325)
    for place in range(start, end):
        value = (value ^ np.uint64(letters[place])) * np.uint64(0x100000001B3)
    return np.int64(scramble(value) >> np.uint64(64 - BUCKET_BITS - TAIL_BITS))  # type: ignore[return-value]


@kernel
def find_word(bucket_starts: NDArray[np.int32], tails: NDArray[np.uint16], key: int) -> int:
    bucket = key >> TAIL_BITS
    for word in range(bucket_starts[bucket], bucket_starts[bucket + 1]):
        if tails[word] == key & ((1 << TAIL_BITS) - 1):
            return word
    return UNKNOWN
