"""The words that stand for another in translation, as "gasoline" does for "petrol"."""

import numpy as np

from samestory.models.fast.key_terms import LIKELY_NAME
from samestory.models.fast.lexicon import BITS, WORD, ZIPF_STEPS, Lexicon
from samestory.models.protocol import Equivalents

_LEAST_COSINE = 0.8
_MOST = 6
# The share of differing signs estimates the angle.
_MOST_DIFFERING = BITS * np.arccos(_LEAST_COSINE) / np.pi
# A near word differs in about 26 of its first 128 signs at most, and any other in about 64.
_MOST_DIFFERING_AT_FIRST = 42


class Thesaurus:
    """The common words that have an English form. Names and places have no equivalents."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._is_common = (lexicon.kind == WORD) & (lexicon.name <= LIKELY_NAME)
        is_pivot = lexicon.pivot == np.arange(len(lexicon.pivot))
        has_english = np.diff(lexicon.english_starts) > 0
        self._ids = np.flatnonzero(self._is_common & is_pivot & has_english)
        self._first, self._second = np.ascontiguousarray(lexicon.signs[self._ids, :2].T)

    def equivalents(self, id_: int) -> Equivalents:
        signs = self._lexicon.signs
        if not 0 <= id_ < len(signs) or not self._is_common[id_]:
            return Equivalents((), 0.0)
        own = signs[id_]
        at_first = np.bitwise_count(self._first ^ own[0]) + np.bitwise_count(self._second ^ own[1])
        ids = self._ids[(at_first <= _MOST_DIFFERING_AT_FIRST) & (self._ids != id_)]
        differing = np.bitwise_count(signs[ids] ^ own).sum(1)
        nearest = np.argsort(differing, kind="stable")[:_MOST]
        near = ids[nearest[differing[nearest] <= _MOST_DIFFERING]]
        return Equivalents(tuple(near.tolist()), int(self._lexicon.zipf[id_]) / ZIPF_STEPS)
