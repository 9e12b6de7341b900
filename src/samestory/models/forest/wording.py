"""A text's words and phrases, and how many of them two texts share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import compress, groupby
from unicodedata import normalize

import numpy as np
import regex
import rjieba
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist
from stopwordsiso import stopwords

MEASURES = tuple(
    f"{unit} {measure}"
    for unit in ("word", "phrase")
    for measure in ("count", "span", "proportion")
)

_SUBSEQUENCE_SHARE = 0.75
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}\p{Cf} ]")
_CHINESE_OR_WORD = regex.compile(r"(\p{Han}+)|([^\p{Han} ]+)")


@dataclass(frozen=True, slots=True)
class Wording:
    words: tuple[str, ...]
    phrases: tuple[str, ...]
    """The runs of words between stop words and punctuation, as in RAKE."""


def wording_of(text: str, language: str | None) -> Wording:
    clauses = [list(_words(clause)) for clause in _PUNCTUATION.split(_fold(text))]
    phrases = (
        " ".join(run)
        for clause in clauses
        for is_stop, run in groupby(clause, _stop_words(language).__contains__)
        if not is_stop
    )
    words = (word for clause in clauses for word in clause)
    return Wording(tuple(dict.fromkeys(words)), tuple(dict.fromkeys(phrases)))


def overlap(a: Wording, b: Wording) -> list[float]:
    """A value for each name in `MEASURES`."""
    words = list(set(a.words).intersection(b.words))
    longer = np.maximum.outer(*([len(phrase) for phrase in side.phrases] for side in (a, b)))
    alike = cdist(a.phrases, b.phrases, scorer=LCSseq.similarity) >= _SUBSEQUENCE_SHARE * longer
    has_match = np.concatenate([alike.any(axis=1), alike.any(axis=0)])
    phrases = list(compress(a.phrases + b.phrases, has_match))
    return [
        *_measures(words + words, len(a.words) + len(b.words)),
        *_measures(phrases, len(a.phrases) + len(b.phrases)),
    ]


def _measures(matched: list[str], total: int) -> Iterable[float]:
    """Both sides' matches are counted, so that their order does not matter."""
    return len(matched) / 2, sum(map(len, matched)) / 2, len(matched) / max(total, 1)


def _words(clause: str) -> Iterator[str]:
    for chinese, word in _CHINESE_OR_WORD.findall(clause):
        yield from rjieba.cut(chinese) if chinese else [word]


def _fold(text: str) -> str:
    # Turkish İ would fold to an i with a second dot.
    return normalize("NFKC", text).replace("İ", "i").casefold()


@cache
def _stop_words(language: str | None) -> frozenset[str]:
    return frozenset(map(_fold, stopwords(language or "")))
