"""Measures what two articles share, and what each says that the other does not."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import dot, kernel
from samestory.models.fast.alignment import align, unpack, workspace
from samestory.models.fast.encoding import GIST, LEAD, SKETCH, VIEWS, WHOLE, Encoding
from samestory.models.fast.lexicon import NUMBER, PLACE, WEEKDAY, YEAR, Lexicon

_CHANNELS = 16
_MEASURES = 4
# An article's view of the other ends with these, after the measures of its channels.
(
    _LOST_IN_TRANSLATION,
    _SHARED_PHRASES,
    _EARLY_MATCHES,
    _TITLE_WORDS_MISSING,
    _TITLE_MATCHES,
    _WORD_MATCHES,
    _RARE_NUMBER_MATCHES,
    _RARE_NAME_MATCHES,
    _TITLE_NAMES_MISSING,
    _RIVAL_NAME,
    _PLACE_MISSING,
    _NAME_MISSING,
    _WORDS_OUT_OF_REACH,
    _LENGTH,
    _LEAD_IN_OTHER,
) = _SINGLES = range(-15, 0)
SIDE = _CHANNELS * _MEASURES + len(_SINGLES)
COSINES = VIEWS
SHARED = COSINES + 4
_WORDING, _SAME_COUNTRY, ELSEWHERE, _FOREIGN = range(COSINES, SHARED)
FEATURES = SHARED + 2 * SIDE
"""A row holds the cosines and the other shared features. Each article also has a view of the
other; the lower of the two views' values follow, then the higher, so order cannot matter."""

SAME_TERM = 0.68
"""From this similarity up, two names are taken for one; a little below it, for rivals."""


@kernel
def pair_features(
    encoding: Encoding, lexicon: Lexicon, left: NDArray[np.int64], right: NDArray[np.int64]
) -> NDArray[np.float32]:
    summaries, vectors, sketches, terms, starts = encoding
    details, fidelities = lexicon.detail, lexicon.fidelity
    rows = np.zeros((len(left), FEATURES), np.float32)
    columns, matches = workspace()
    countries = np.zeros((2, 256), np.float32)
    for pair in range(len(left)):
        a, b, row = left[pair], right[pair], rows[pair]
        both = (terms[starts[a] : starts[a + 1]], terms[starts[b] : starts[b + 1]])
        align(both[0], both[1], lexicon, columns, matches)
        foreign = summaries[a]["language"] != summaries[b]["language"]
        for side in range(2):
            own, other = (a, b) if side == 0 else (b, a)
            view = row[SHARED + side * SIDE : SHARED + (side + 1) * SIDE]
            _coverage(both[side], both[1 - side], matches[side], view)
            view[_LEAD_IN_OTHER] = _cosine(summaries, vectors, own, LEAD, other, WHOLE)
            view[_LENGTH] = np.log(1 + summaries[own]["words"])
            view[_WORDS_OUT_OF_REACH] = foreign * (1 - summaries[own]["reach"])
            view[_LOST_IN_TRANSLATION] = foreign * (
                1 - fidelities[summaries[own]["language"]] / 255
            )
            _count_countries(both[side], details, countries[side])
        for which in (WHOLE, LEAD, GIST):
            row[which] = _cosine(summaries, vectors, a, which, b, which)
        for low in range(SHARED, SHARED + SIDE):
            row[low], row[low + SIDE] = (
                min(row[low], row[low + SIDE]),
                max(row[low], row[low + SIDE]),
            )
        row[_FOREIGN] = foreign
        for place in range(SKETCH):
            row[_WORDING] += (sketches[a, place] == sketches[b, place]) / SKETCH
        row[_SAME_COUNTRY], row[ELSEWHERE] = _compare_countries(countries)
    return rows


@kernel
def _cosine(
    summaries: NDArray[np.void], vectors: NDArray[np.int8], a: int, a_view: int, b: int, b_view: int
) -> float:
    norms = summaries[a]["norms"][a_view] * summaries[b]["norms"][b_view]
    return float(dot(vectors[a, a_view], vectors[b, b_view]) / norms)


@kernel
def ramp(value: float, low: float, high: float) -> np.float32:
    return np.float32(min(1.0, max(0.0, (value - low) / (high - low))))


@kernel
def _coverage(
    own: NDArray[np.void],
    other: NDArray[np.void],
    matches: NDArray[np.int32],
    out: NDArray[np.float32],
) -> None:
    """For each channel of the own terms: its mass, and the shares that the other side has
    exactly, has roughly, and puts first. Then the gravest things that the other side lacks."""
    sums = np.zeros((_MEASURES, _CHANNELS), np.float32)
    channels = np.zeros(_CHANNELS, np.float32)
    partner_before, exact_before = 0, np.float32(0)
    for index in range(len(own) if len(other) else 0):
        term = own[index]
        partner, similarity = unpack(matches[index])
        whole, lead = np.float32(term["weight"] / 255), np.float32(term["lead_weight"] / 255)
        name, kind = np.float32(term["name"] / 255), term["kind"]
        rarity = np.float32(term["rarity"] / 255)
        place, plain = np.float32(kind == PLACE), np.float32(kind <= PLACE) * (1 - name)
        channels[0], channels[1], channels[2] = whole, whole * whole, lead * lead
        channels[3] = lead * term["in_title"]
        channels[4], channels[5] = whole * name * (1 - place), (lead * name) ** 2 * (1 - place)
        channels[6], channels[7] = whole * place, lead * lead * place
        channels[8], channels[9] = whole * plain, (lead * plain) ** 2
        channels[10], channels[11] = whole * (kind == NUMBER), lead * lead * (kind == NUMBER)
        channels[12] = lead * (kind == YEAR)
        channels[13] = lead * (kind == WEEKDAY)
        channels[14], channels[15] = whole * name * rarity, whole * plain * rarity
        exact = ramp(similarity, SAME_TERM - 0.1, SAME_TERM + 0.15)
        rough = ramp(similarity, 0.2, 0.9)
        prominent = np.float32(rough * rough * other[partner]["lead_weight"] / 255)
        for channel in range(_CHANNELS):
            sums[0, channel] += channels[channel]
            sums[1, channel] += channels[channel] * exact
            sums[2, channel] += channels[channel] * rough
            sums[3, channel] += channels[channel] * prominent
        missing = lead * name * (1 - ramp(similarity, SAME_TERM - 0.1, SAME_TERM))
        rival = ramp(similarity, 0.25, 0.4) * other[partner]["name"] / 255
        out[_NAME_MISSING] = max(out[_NAME_MISSING], missing * (1 - place))
        out[_PLACE_MISSING] = max(out[_PLACE_MISSING], missing * place)
        out[_RIVAL_NAME] = max(
            out[_RIVAL_NAME], missing * rival * other[partner]["lead_weight"] / 255
        )
        out[_TITLE_NAMES_MISSING] += missing * term["in_title"]
        out[_RARE_NAME_MATCHES] += lead * name * exact * rarity
        out[_RARE_NUMBER_MATCHES] += (kind == NUMBER) * exact * rarity * 2
        out[_WORD_MATCHES] += lead * plain * exact
        out[_TITLE_MATCHES] += lead * term["in_title"] * other[partner]["in_title"] * rough
        out[_TITLE_WORDS_MISSING] += (
            lead * term["in_title"] * plain * (1 - ramp(similarity, 0.3, 0.6))
        )
        # Terms lie in the order of their first use: an early match, and a matching phrase.
        out[_EARLY_MATCHES] += exact * (index < 20 and partner < 25) / (min(len(own), 20) + 2)
        adjacent = 0 < abs(partner - partner_before) <= 2
        out[_SHARED_PHRASES] += exact * exact_before * adjacent / (len(own) + 3)
        partner_before, exact_before = partner, exact
    out[_SHARED_PHRASES] = np.sqrt(out[_SHARED_PHRASES])
    for channel in range(_CHANNELS):
        mass = sums[0, channel]
        out[_MEASURES * channel] = np.log(np.float32(1) + np.float32(3) * mass)
        for measure in range(1, _MEASURES):
            out[_MEASURES * channel + measure] = sums[measure, channel] / (mass + np.float32(0.05))
    for count in range(_TITLE_WORDS_MISSING, _TITLE_NAMES_MISSING + 1):
        out[count] = np.log(1 + out[count])


@kernel
def _count_countries(
    terms: NDArray[np.void], details: NDArray[np.uint8], out: NDArray[np.float32]
) -> None:
    out[:] = 0
    for term in terms:
        if term["kind"] == PLACE:
            out[details[term["concept"]]] += term["lead_weight"] / 255


@kernel
def _compare_countries(countries: NDArray[np.float32]) -> tuple[float, float]:
    """How surely the two are set in the same countries, and how surely in different ones."""
    left = right = product = np.float32(0)
    for country in range(1, countries.shape[1]):
        left += countries[0, country] ** 2
        right += countries[1, country] ** 2
        product += countries[0, country] * countries[1, country]
    agreement = product / (np.sqrt(left * right) + 1e-6)
    certainty = min(1.0, min(left, right) ** 0.25)
    return certainty * agreement, certainty * (1 - agreement)
