"""The vocabulary in cues.toml, which explains each kind of cue, and the search for it."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from ahocorasick_rs import BytesAhoCorasick

_VOCABULARY: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("cues.toml").read_text(encoding="utf-8")
)
_STEMS = ("cookie", "pay", "bot", "error", "site")
_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_NOT_LETTERS = re.compile(r"[\W_]+")


def fold(text: str) -> bytes:
    """The form in which cues are matched: lower case, with spaces for punctuation."""
    if not text.isascii():
        text = text.replace("İ", "i")
        for mark in "’¿¡،।":
            text = text.replace(mark, " ")
    return f" {text} ".lower().encode().translate(_TO_SPACES)


def letters(text: str) -> str:
    """The form in which names are compared: lower-case letters and digits alone."""
    return _NOT_LETTERS.sub("", text.lower())


def size(text: str) -> int:
    """The length in about as many Latin letters: a CJK character says as much as three."""
    return len(text.encode()) if text[-3:-2] >= "\u2e80" or text[:1] >= "\u2e80" else len(text)


def _entries(cues: dict[str, str], kind: str) -> list[str]:
    return [entry.strip() for entry in cues[kind].split(",")] if kind in cues else []


@cache
def words(kind: str) -> frozenset[str]:
    """The cues of one kind in all languages, for exact comparison with `letters`."""
    return frozenset(
        letters(entry) for cues in _VOCABULARY.values() for entry in _entries(cues, kind)
    )


def entries(kind: str) -> list[str]:
    """The cues of one kind in all languages, as they are written."""
    return [entry for cues in _VOCABULARY.values() for entry in _entries(cues, kind)]


class Cues:
    """Finds the cues of some kinds, in all languages at once."""

    def __init__(self, *kinds: str) -> None:
        meanings: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for language, cues in _VOCABULARY.items():
            for kind in kinds:
                start = "" if "spaces" in cues else " "
                end = "" if kind in _STEMS else start
                meaning = language, kind
                for entry in _entries(cues, kind):
                    pattern = f"{start}{entry}{end}".replace(" *", "").replace("* ", "")
                    meanings[pattern].append(meaning)
        self.names = [pattern.strip() for pattern in meanings]
        self.meanings = list(meanings.values())
        """For each cue, the languages that have it, with its kind in each."""
        self._finder = BytesAhoCorasick(map(str.encode, meanings))

    def find(self, folded: bytes) -> list[tuple[int, int, int]]:
        """The cue, start and end of each match."""
        return self._finder.find_matches_as_indexes(folded, True)
