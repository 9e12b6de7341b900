"""Measures what two articles share, and what each says that the other does not."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast.alignment import align, unpack, workspace
from samestory.models.fast.encoding import SKETCH, Encoding
from samestory.models.fast.lexicon import BITS, MONTH, NUMBER, PLACE, WEEKDAY, YEAR, Lexicon

_CHANNELS = 14
_MEASURES = 4
SIDE = _CHANNELS * _MEASURES + 9
SHARED = 6
FEATURES = SHARED + 2 * SIDE
"""A row holds the shared features, then the left article's view, then the right's."""

SAME_TERM = 0.68
"""From this similarity up, two names are taken for one; a little below it, for rivals."""


@kernel
def pair_features(
    encoding: Encoding, lexicon: Lexicon, left: NDArray[np.int64], right: NDArray[np.int64]
) -> NDArray[np.float32]:
    summaries, lead, whole, sketches, terms, starts = encoding
    signs, details = lexicon.signs, lexicon.detail
    rows = np.zeros((len(left), FEATURES), np.float32)
    columns, matches = workspace()
    countries = np.zeros((2, 256), np.float32)
    for pair in range(len(left)):
        a, b, row = left[pair], right[pair], rows[pair]
        both = (terms[starts[a] : starts[a + 1]], terms[starts[b] : starts[b + 1]])
        align(both[0], both[1], signs, columns, matches)
        foreign = summaries[a]["language"] != summaries[b]["language"]
        for side in range(2):
            own, other = (a, b) if side == 0 else (b, a)
            view = row[SHARED + side * SIDE : SHARED + (side + 1) * SIDE]
            _coverage(both[side], both[1 - side], matches[side], view)
            norms = summaries[own]["lead_norm"] * summaries[other]["whole_norm"]
            view[-1] = _dot(lead[own], whole[other]) / norms
            view[-2] = np.log(1 + summaries[own]["words"])
            view[-3] = foreign * (1 - summaries[own]["reach"])
            _count_countries(both[side], details, countries[side])
        row[0] = _dot(lead[a], lead[b]) / (summaries[a]["lead_norm"] * summaries[b]["lead_norm"])
        norms = summaries[a]["whole_norm"] * summaries[b]["whole_norm"]
        row[1] = _dot(whole[a], whole[b]) / norms
        row[2] = foreign
        for place in range(SKETCH):
            row[3] += (sketches[a, place] == sketches[b, place]) / SKETCH
        row[4], row[5] = _compare_countries(countries)
    return rows


@kernel
def _dot(a: NDArray[np.int8], b: NDArray[np.int8]) -> int:
    total = np.int32(0)
    for index in range(BITS):
        total = np.int32(total + np.int32(a[index]) * np.int32(b[index]))
    return total  # type: ignore[return-value]


@kernel
def _ramp(value: float, low: float, high: float) -> np.float32:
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
    sums = np.zeros((_MEASURES, 16), np.float32)
    channels = np.zeros(16, np.float32)
    for index in range(len(own) if len(other) else 0):
        term = own[index]
        partner, similarity = unpack(matches[index])
        whole, lead = np.float32(term["weight"] / 255), np.float32(term["lead_weight"] / 255)
        name, kind = np.float32(term["name"] / 255), term["kind"]
        place, plain = np.float32(kind == PLACE), np.float32(kind <= PLACE) * (1 - name)
        channels[0], channels[1], channels[2] = whole, whole * whole, lead * lead
        channels[3] = lead * term["in_title"]
        channels[4], channels[5] = whole * name * (1 - place), (lead * name) ** 2 * (1 - place)
        channels[6], channels[7] = whole * place, lead * lead * place
        channels[8], channels[9] = whole * plain, (lead * plain) ** 2
        channels[10], channels[11] = whole * (kind == NUMBER), lead * lead * (kind == NUMBER)
        channels[12] = lead * (kind == YEAR)
        channels[13] = lead * (kind in (WEEKDAY, MONTH))
        exact = _ramp(similarity, SAME_TERM - 0.1, SAME_TERM + 0.15)
        rough = _ramp(similarity, 0.2, 0.9)
        prominent = np.float32(rough * rough * other[partner]["lead_weight"] / 255)
        for channel in range(16):
            sums[0, channel] += channels[channel]
            sums[1, channel] += channels[channel] * exact
            sums[2, channel] += channels[channel] * rough
            sums[3, channel] += channels[channel] * prominent
        missing = lead * name * (1 - _ramp(similarity, SAME_TERM - 0.1, SAME_TERM))
        rival = _ramp(similarity, 0.25, 0.4) * other[partner]["name"] / 255
        out[-4] = max(out[-4], missing * (1 - place))
        out[-5] = max(out[-5], missing * place)
        out[-6] = max(out[-6], missing * rival * other[partner]["lead_weight"] / 255)
        out[-7] += missing * term["in_title"]
        out[-8] += lead * name * exact
        out[-9] += lead * (kind == NUMBER) * exact
    for channel in range(_CHANNELS):
        mass = sums[0, channel]
        out[_MEASURES * channel] = np.log(np.float32(1) + np.float32(3) * mass)
        for measure in range(1, _MEASURES):
            out[_MEASURES * channel + measure] = sums[measure, channel] / (mass + np.float32(0.05))
    for place_in_row in range(-9, -6):
        out[place_in_row] = np.log(1 + out[place_in_row])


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
