"""Derives the character tables from Unicode's data."""

import gzip
import re
import unicodedata
from functools import cache
from importlib.resources import files

import msgspec
import numpy as np
from anyascii import anyascii

from samestory.models.fast import alphabet as tables
from samestory.models.fast.alphabet import Alphabet

_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR")
_OPTIONAL_MARKS = ("ARABIC", "HEBREW", "COMBINING", "VARIATION")
_VARIANTS = dict(zip("ßİıςёأإآٱىیكۀةșț", "siiσеااااييکههşţ", strict=True))
# Letters that stand in for each other when a name moves between scripts. Vowels, h, w and y
# come and go, so they have no group.
_CONSONANT_GROUPS = ("bp", "fv", "cgkq", "dt", "jsxz", "lr", "m", "n")
_GROUP_OF = {letter: n for n, group in enumerate(_CONSONANT_GROUPS, 1) for letter in group}
_BREADTH = {"CJK": 6, "HANGUL": 5, "ETHIOPIC": 3, "ARABIC": 3, "HEBREW": 3, "KATAKANA": 3}
_SCRIPT_BITS = {"LATIN": 0, "CYRILLIC": 1, "ARABIC": 2, "CJK": 3, "HANGUL": 5, "DEVANAGARI": 6}
_SCRIPT_BITS |= {"KATAKANA": 4, "HIRAGANA": 4}
CURRENCIES = "$€£¥₹₽₩₺"
_MARKS = {
    character: mark
    for characters, mark in {
        "百백": 2,
        "千천": 3,
        "万만": 4,
        "亿억": 8,
        "兆조": 12,
        "%٪": tables.PERCENT_SIGN,
        "月월": tables.MONTH_SIGN,
        "日号일": tables.DAY_SIGN,
        "季": tables.QUARTER_SIGN,
        "°차": tables.ORDINAL_SIGN,
        "第제#№": tables.SERIAL_SIGN,
        "-–‑−:x×比对対대": tables.SCORE_SIGN,
        **{numeral: tables.NUMERAL + n for n, numeral in enumerate("一二三四五六七八九十", 1)},
        **{sign: tables.CURRENCY_SIGN + n for n, sign in enumerate(CURRENCIES)},
    }.items()
    for character in characters
}


@cache
def build_alphabet() -> Alphabet:
    characters = [chr(code) for code in range(tables.SIZE)]
    return Alphabet(
        classes=np.array([_class_of(c) for c in characters], np.uint8),
        folded=np.array([ord(_fold(c)) for c in characters], np.uint16),
        capital=np.array([c.isupper() for c in characters], np.uint8),
        consonants=np.array([_consonants(c) for c in characters], np.uint16),
        breadth=np.array([_BREADTH.get(script_of(c), 2) for c in characters], np.uint8),
        marks=np.array([_mark_of(c) for c in characters], np.uint8),
        script=np.array([1 << _SCRIPT_BITS.get(script_of(c), 7) for c in characters], np.uint8),
    )


def script_of(character: str) -> str:
    return unicodedata.name(character, "?").replace("-", " ").split()[0]


def fold(word: str) -> str:
    """The spelling under which the lexicon files a word."""
    return word.translate(_folding())


def is_entry(name: str, most_words: int = 3) -> bool:
    """Whether the lexicon can file it: words with a space or a hyphen between."""
    words = words_in(name)
    return 0 < len(words) <= most_words and name.replace("-", " ") == " ".join(words)


def words_in(text: str) -> list[str]:
    """The runs of letters in a text, as written."""
    return _letter_run().findall(text)


@cache
def _folding() -> dict[int, str]:
    alphabet = build_alphabet()
    table = {
        code: "" if alphabet.classes[code] == tables.IGNORED else chr(alphabet.folded[code])
        for code in range(tables.SIZE)
    }
    return table | {tables.SHARP_S: "ss", ord("-"): " "}


@cache
def _letter_run() -> re.Pattern[str]:
    classes = build_alphabet().classes

    def members(*wanted: int) -> str:
        return "[" + "".join(map(chr, np.flatnonzero(np.isin(classes, wanted)))) + "]"

    kinds = (tables.LETTER, tables.UNSPACED, tables.KATAKANA)
    return re.compile("|".join(f"{members(k)}{members(k, tables.IGNORED)}*" for k in kinds))


def _mark_of(character: str) -> int:
    return tables.ORDINAL_SIGN if character in "ºª" else _MARKS.get(_fold(character), 0)


def _class_of(character: str) -> int:
    category, script = unicodedata.category(character), script_of(character)
    if category == "Nd":
        return tables.DIGIT
    if category == "Cf" or character == "ـ" or (category == "Mn" and script in _OPTIONAL_MARKS):
        return tables.IGNORED
    if category[0] not in "LM" or script == "MODIFIER" or character in "ºª":
        return tables.SEPARATOR
    if script in _UNSPACED_SCRIPTS:
        return tables.UNSPACED
    return tables.KATAKANA if script == "KATAKANA" else tables.LETTER


def _fold(character: str) -> str:
    if unicodedata.category(character) == "Nd":
        return str(unicodedata.digit(character))
    plain = _VARIANTS.get(character) or unicodedata.normalize("NFKC", character).lower()
    if len(plain) != 1:
        return character
    if script_of(plain) == "GREEK":
        # Greek in capitals is written without accents.
        plain = unicodedata.normalize("NFD", plain)[0]
    plain = _VARIANTS.get(plain, plain).translate(_simplified_chinese())
    return plain if ord(plain) < tables.SIZE else character


@cache
def _simplified_chinese() -> dict[int, str]:
    # wordfreq.chinese offers the same table, but cannot be imported without a segmenter.
    packed = files("wordfreq").joinpath("data/_chinese_mapping.msgpack.gz").read_bytes()
    return msgspec.msgpack.decode(gzip.decompress(packed), type=dict[int, str])


def _consonants(character: str) -> int:
    latin = anyascii(character).lower()
    if character > "z":
        latin = latin.replace("kh", "h").replace("ng", "n").replace("ch", "s").replace("ts", "s")
    if "ANUSVARA" in unicodedata.name(character, ""):
        latin = "n"
    if character in "\u05d5\u0648" or script_of(character) == "HIRAGANA":
        latin = ""  # vav and waw are mostly vowels in names; hiragana writes no names
    groups = [_GROUP_OF[letter] for letter in latin if letter in _GROUP_OF][:4]
    return sum(group << 4 * place for place, group in enumerate(groups))
