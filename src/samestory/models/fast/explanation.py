"""Reads the evidence off the same alignment that the score comes from."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.evidence import KINDS, Clash, Evidence, Match
from samestory.models.fast.alignment import align, unpack, workspace
from samestory.models.fast.encoding import WHOLE, Encoding, readable_text
from samestory.models.fast.features import SAME_TERM
from samestory.models.fast.lexicon import NUMBER, PLACE, WORD, Lexicon
from samestory.models.sentences import split_sentences

_SHOWN = 6
_SHOWN_IN_A_CLASH = 3
_PROMINENT = 0.12
_LIKELY_NAME, _SURE_NAME = 140, 185
_SPACED_LETTERS = re.compile(r"[^\W\d_\u0e00-\uffff]+")
_MOST_SENTENCES = 30
_SENTENCES_SHOWN = 3
_SENTENCE_MATCH = 0.3

Read = Callable[[list[Article]], tuple[Encoding, NDArray[np.int32]]]


@dataclass(frozen=True)
class _Term:
    span: tuple[int, int]
    kind: str
    weight: float
    sure: bool
    partner: int
    similarity: float


def explain(a: Article, b: Article, read: Read, lexicon: Lexicon) -> Evidence:
    texts = readable_text(a)[0], readable_text(b)[0]
    encoding, spans = read([a, b])
    middle = encoding.term_starts[1]
    columns, matches = workspace()
    ones, others = encoding.terms[:middle], encoding.terms[middle:]
    align(ones, others, lexicon, columns, matches)
    left = _terms(texts[0], ones, spans[:middle], matches[0])
    right = _terms(texts[1], others, spans[middle:], matches[1])
    days = abs(np.subtract(*encoding.summaries["day"]))
    return Evidence(
        shared=_shared(texts, left, right),
        clashes=_clashes(texts, left, right),
        sentences=_best_sentences(texts, read),
        days_apart=None if np.isnan(days) else round(float(days), 1),
    )


def _terms(
    text: str, terms: NDArray[np.void], spans: NDArray[np.int32], matches: NDArray[np.int32]
) -> list[_Term]:
    found = []
    for term, (start, end), match in zip(terms, spans.tolist(), matches.tolist(), strict=False):
        # The second half of a compound is shown as the whole word.
        word = _SPACED_LETTERS.match(text[:start][::-1]) if text[start] < "\u0e00" else None
        is_half = word is not None and text[start].isalpha()
        partner, similarity = unpack(match)
        found.append(
            _Term(
                span=(start - word.end() if word and is_half else start, end),
                kind="words" if is_half else _kind(term),
                weight=(int(term["weight"]) + int(term["lead_weight"])) / 510,
                sure=term["kind"] != WORD or term["name"] > _SURE_NAME,
                partner=partner,
                similarity=similarity,
            )
        )
    return found


def _kind(term: np.void) -> str:
    if term["kind"] == WORD:
        return "names" if term["name"] > _LIKELY_NAME else "words"
    return {PLACE: "places", NUMBER: "numbers"}.get(int(term["kind"]), "dates")


def _shared(
    texts: tuple[str, str], left: list[_Term], right: list[_Term]
) -> dict[str, list[Match]]:
    runs: list[list[tuple[_Term, _Term]]] = []
    for place, term in enumerate(left):
        if term.similarity < SAME_TERM or right[term.partner].partner != place:
            continue
        partner = right[term.partner]
        before = runs[-1][-1] if runs else None
        if (
            before
            and _follows(texts[0], before[0], term)
            and _follows(texts[1], before[1], partner)
        ):
            runs[-1].append((term, partner))
        else:
            runs.append([(term, partner)])
    shared: dict[str, list[Match]] = {kind: [] for kind in KINDS}
    for run in sorted(runs, key=lambda run: -max(one.weight + other.weight for one, other in run)):
        ones, others = [one for one, _ in run], [other for _, other in run]
        # A capital on one side only is no name.
        kinds = {term.kind for term in ones + others}
        kind = "words" if "words" in kinds else min(kinds, key=KINDS.index)
        match = Match(_phrase(texts[0], ones), _phrase(texts[1], others))
        if min(len(match.a.encode()), len(match.b.encode())) == 1 and kind != "numbers":
            continue
        if not any(
            match.a in shown.a for found in shared.values() for shown in found if kind == "words"
        ):
            shared[kind].append(match)
    return {kind: found[:_SHOWN] for kind, found in shared.items() if found}


def _clashes(texts: tuple[str, str], left: list[_Term], right: list[_Term]) -> dict[str, Clash]:
    clashes = {
        kind: Clash(_lacking(*texts, left, kind), _lacking(*texts[::-1], right, kind))
        for kind in KINDS
        if kind != "words"
    }
    return {kind: clash for kind, clash in clashes.items() if clash.a and clash.b}


def _lacking(text: str, other_text: str, terms: list[_Term], kind: str) -> list[str]:
    other_words = set(re.findall(r"\w+", other_text.casefold()))
    runs: list[list[_Term]] = []
    for term in terms:
        # The other article may have the word among its lesser terms, which are not aligned.
        absent = _phrase(text, [term]).casefold() not in other_words
        if term.kind == kind and term.similarity < SAME_TERM - 0.1 and absent:
            if runs and _follows(text, runs[-1][-1], term):
                runs[-1].append(term)
            else:
                runs.append([term])
    runs = [run for run in runs if any(term.sure for term in run)]
    weights = [max(term.weight for term in run) for run in runs]
    ranked = sorted(zip(weights, runs, strict=True), key=lambda entry: -entry[0])
    return [_phrase(text, run) for weight, run in ranked[:_SHOWN_IN_A_CLASH] if weight > _PROMINENT]


def _follows(text: str, before: _Term, term: _Term) -> bool:
    """Whether the two are parts of one name."""
    between = text[before.span[1] : term.span[0]]
    named = {before.kind, term.kind} <= {"names", "places"}
    return named and before.span[0] < term.span[0] and between in ("", " ", "-", "·", "・")


def _phrase(text: str, run: list[_Term]) -> str:
    return text[run[0].span[0] : run[-1].span[1]]


def _best_sentences(texts: tuple[str, str], read: Read) -> list[Match]:
    ones, others = (list(dict.fromkeys(split_sentences(text)))[:_MOST_SENTENCES] for text in texts)
    encoding, _ = read([Article(title=sentence) for sentence in ones + others])
    vectors = encoding.vectors[:, WHOLE] / encoding.summaries["norms"][:, WHOLE, None]
    # A sentence of two words matches too easily to show much.
    vectors *= np.minimum(1, encoding.summaries["terms"] / 5)[:, None]
    cosines = vectors[: len(ones)] @ vectors[len(ones) :].T
    best: list[Match] = []
    while len(best) < _SENTENCES_SHOWN and cosines.max(initial=0) > _SENTENCE_MATCH:
        one, other = divmod(int(cosines.argmax()), len(others))
        best.append(Match(ones[one], others[other]))
        cosines[one], cosines[:, other] = 0, 0
    return best
