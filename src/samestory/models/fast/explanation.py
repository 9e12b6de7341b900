"""Reads the evidence off the same alignment that the score comes from."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.evidence import KINDS, Clash, Evidence, Match, Reason
from samestory.models.fast.alignment import align, unpack, workspace
from samestory.models.fast.clashes import compare_facts, nearness
from samestory.models.fast.encoding import WHOLE, Encoding, Spans, is_read_whole, readable_text
from samestory.models.fast.facts import FACT_KINDS, MOST_FACTS
from samestory.models.fast.feature_names import CLASHES, FEATURES
from samestory.models.fast.features import SAME_TERM, days_between, pair_features, swapped_roles
from samestory.models.fast.head import Network, predict_with_costs
from samestory.models.fast.key_terms import LIKELY_NAME
from samestory.models.fast.lexicon import COUNTRY, NUMBER, PLACE, WORD, Lexicon
from samestory.models.outputs import OVERALL
from samestory.models.sentences import split_sentences

_SHOWN = 6
_SHOWN_IN_A_CLASH = 3
_PROMINENT = 0.12
_SURE_NAME = 185
_SPACED_LETTERS = re.compile(r"[^\W\d_\u0e00-\uffff]+")
_MOST_SENTENCES = 30
_SENTENCES_SHOWN = 3
_SENTENCE_MATCH = 0.3
_LEAST_GIST = 0.5
_LEAST_COST = 0.2  # in logits
_LEAST_SHARE_OF_THE_GREATEST = 0.3
_LOGIT_OF_UNRELATED = -1.6  # a score of 3.5
_WORDS_FOR_CLASHES = {
    **dict.fromkeys(("weekday", "day", "days", "weeks", "months"), "different day"),
    **dict.fromkeys(("month", "year", "round", "ordinal"), "different period"),
    **dict.fromkeys(("money", "percent", "amount"), "different amount"),
    **dict.fromkeys(("outcome", "winner"), "opposite outcome"),
    **{name: f"different {name}" for name in ("town", "region", "country", "score", "toll")},
    "name": "different name",
    "happening": "different happening",
    "roles": "swapped roles",
    "faintness": "little in common",
}

Read = Callable[[list[Article]], tuple[Encoding, Spans]]


@dataclass(frozen=True)
class _Term:
    span: tuple[int, int]
    kind: str
    weight: float
    can_clash: bool
    partner: int
    similarity: float


def explain(a: Article, b: Article, read: Read, lexicon: Lexicon, network: Network) -> Evidence:
    texts = readable_text(a)[0], readable_text(b)[0]
    encoding, spans = read([a, b])
    middle = encoding.term_starts[1]
    columns, matches = workspace()
    ones, others = encoding.terms[:middle], encoding.terms[middle:]
    atlas = lexicon.extent, lexicon.detail, lexicon.point_starts, lexicon.points
    align(ones, others, lexicon.signs, atlas, columns, matches)
    scripts = encoding.summaries["scripts"]
    left = _terms(texts[0], ones, spans.terms[:middle], matches[0], others, scripts[1], lexicon)
    right = _terms(texts[1], others, spans.terms[middle:], matches[1], ones, scripts[0], lexicon)
    clashes = _clashes(texts, left, right)

    pair = np.array([0]), np.array([1])
    gaps = days_between(encoding.summaries, *pair)
    words = _clashing_facts(texts, encoding.facts, spans.facts, gaps[0], lexicon)
    for name, kind in (("country", "places"), ("name", "places"), ("name", "names")):
        if kind in clashes:
            words[name] = clashes[kind].a[0], clashes[kind].b[0]
    if a.published and b.published:
        dates = str(a.published.date()), str(b.published.date())
        words |= dict.fromkeys(("days", "weeks", "months"), dates)
    surety, *roles = swapped_roles(ones, others, matches[0])
    if surety:
        actor, object_ = (left[index] for index in roles)
        words["roles"] = (
            _phrase(texts[0], [actor, object_]),
            _phrase(texts[1], [right[object_.partner], right[actor.partner]]),
        )
    lengths = zip("ab", (a, b), encoding.summaries["words"], strict=True)
    return Evidence(
        shared=_shared(texts, left, right),
        clashes=clashes,
        sentences=_best_sentences(texts, read),
        days_apart=None if np.isnan(gaps[0]) else round(abs(float(gaps[0])), 1),
        reasons=_reasons(network, pair_features(encoding, lexicon, *pair, gaps), words),
        partly_read=[side for side, article, count in lengths if not is_read_whole(article, count)],
    )


def _clashing_facts(
    texts: tuple[str, str],
    facts: NDArray[np.void],
    spans: NDArray[np.int32],
    gap: float,
    lexicon: Lexicon,
) -> dict[str, tuple[str, str]]:
    """For each kind of fact that clashes, the words of both articles."""
    agreements, clashes = np.zeros((2, len(FACT_KINDS)), np.float32)
    culprits = np.zeros((len(FACT_KINDS), 2), np.int32)
    unmet = np.zeros((2, MOST_FACTS), np.float32)
    places = lexicon.point_starts, lexicon.points
    compare_facts(facts[0], facts[1], gap, *places, agreements, clashes, culprits, unmet)
    return {
        kind: (texts[0][slice(*spans[0, one])], texts[1][slice(*spans[1, other])])
        for kind, clash, (one, other) in zip(FACT_KINDS, clashes, culprits, strict=True)
        if clash
    }


def _reasons(
    network: Network, rows: NDArray[np.float32], words: dict[str, tuple[str, str]]
) -> list[Reason]:
    """The clashes that cost most. Unrelated articles differ in everything, and get none."""
    logits, costs = predict_with_costs(network, rows)
    costs = costs[0] * network.effects[:, OVERALL]
    is_one_kind_of_event = rows[0, FEATURES.index("gist_cosine")] > _LEAST_GIST
    if logits[0, OVERALL] + costs.sum() < _LOGIT_OF_UNRELATED and not is_one_kind_of_event:
        return []
    totals: Counter[str] = Counter()
    reasons: dict[str, Reason] = {}
    for clash in np.argsort(-costs):
        name = CLASHES[clash]
        if name == "name" and name in words:
            # The name that is missing may be the very place that clashes.
            name = next(
                n for n in ("town", "region", "country", name) if words.get(n) == words[name]
            )
        what = _WORDS_FOR_CLASHES[name]
        totals[what] += costs[clash]
        reasons.setdefault(what, Reason(what, *words.get(name, ())))
    least = max(_LEAST_COST, _LEAST_SHARE_OF_THE_GREATEST * max(totals.values()))
    return [reasons[what] for what, total in totals.most_common() if total >= least]


def _terms(
    text: str,
    terms: NDArray[np.void],
    spans: NDArray[np.int32],
    matches: NDArray[np.int32],
    others: NDArray[np.void],
    other_scripts: int,
    lexicon: Lexicon,
) -> list[_Term]:
    found = []
    other_places = others["concept"][others["kind"] == PLACE].tolist()
    for term, (start, end), match in zip(terms, spans.tolist(), matches.tolist(), strict=False):
        # The second half of a compound is shown as the whole word.
        word = _SPACED_LETTERS.match(text[:start][::-1]) if text[start] < "\u0e00" else None
        is_half = word is not None and text[start].isalpha()
        partner, similarity = unpack(match)
        # A name that the lexicon cannot spell in the other's script may well be there.
        can_clash = bool(term["scripts"] & other_scripts) and (
            term["kind"] != WORD or term["name"] > _SURE_NAME
        )
        if term["kind"] == PLACE and other_places:
            can_clash &= not any(_overlap(term["concept"], p, lexicon) for p in other_places)
        found.append(
            _Term(
                span=(start - word.end() if word and is_half else start, end),
                kind="words" if is_half else _kind(term),
                weight=(int(term["weight"]) + int(term["lead_weight"])) / 510,
                can_clash=bool(can_clash),
                partner=partner,
                similarity=similarity,
            )
        )
    return found


def _overlap(one: int, other: int, lexicon: Lexicon) -> bool:
    """Whether two places are near each other, or one lies in the other."""
    if COUNTRY in lexicon.extent[[one, other]]:
        return bool(lexicon.detail[one] == lexicon.detail[other])
    return nearness(int(one), int(other), lexicon.point_starts, lexicon.points) > 0.5


def _kind(term: np.void) -> str:
    if term["kind"] == WORD:
        return "names" if term["name"] > LIKELY_NAME else "words"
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
    runs = [run for run in runs if any(term.can_clash for term in run)]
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
