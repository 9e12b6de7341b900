"""Measures what two articles share, and what each says that the other does not."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import count_bits, dot, kernel
from samestory.models.fast import feature_names as names
from samestory.models.fast.alignment import align, unpack, workspace
from samestory.models.fast.clashes import compare_facts, ramp
from samestory.models.fast.encoding import GIST, GRAM_BLOCKS, LEAD, SKETCH, WHOLE, Encoding
from samestory.models.fast.facts import FACT_KINDS, MOST_FACTS
from samestory.models.fast.lexicon import NUMBER, PLACE, WEEKDAY, YEAR, Lexicon
from samestory.models.protocol import Rows

SAME_TERM = 0.68
"""From this similarity up, two names are taken for one; a little below it, for rivals."""

_CHANNELS, _MEASURES, _KINDS = len(names.CHANNELS), len(names.MEASURES), len(FACT_KINDS)
_SHARED, _VIEW, _INPUTS = len(names.SHARED), len(names.VIEW), len(names.INPUTS)
_TYPICAL_GAP_WITHIN_A_DAY = 0.3


def days_between(summaries: NDArray[np.void], left: Rows, right: Rows) -> NDArray[np.float64]:
    """From left to right, and NaN without both dates. A date without a time stands at noon."""
    timed = summaries["has_time"][left], summaries["has_time"][right]
    gaps = (summaries["day"][right] + 0.5 * ~timed[1]) - (summaries["day"][left] + 0.5 * ~timed[0])
    is_unclear = ~(timed[0] & timed[1]) & (np.abs(gaps) < _TYPICAL_GAP_WITHIN_A_DAY)
    return np.asarray(np.where(is_unclear, 0.0, gaps))


def pair_features(
    encoding: Encoding, lexicon: Lexicon, left: Rows, right: Rows, gaps: NDArray[np.float64]
) -> NDArray[np.float32]:
    """A row of `feature_names.FEATURES` for each pair. A gap of 0 is one within the day."""
    rows = np.zeros((len(left), len(names.FEATURES)), np.float32)
    views = np.zeros((2, _VIEW), np.float32)
    pairs = np.ascontiguousarray(left), np.ascontiguousarray(right), np.ascontiguousarray(gaps)
    by_name = rows.view(names.ROW).ravel(), views.view(names.VIEW_ROW).ravel()
    _fill(encoding, lexicon, *pairs, rows, views, *by_name)
    return rows


@kernel
def _fill(
    encoding: Encoding,
    lexicon: Lexicon,
    left: Rows,
    right: Rows,
    gaps: NDArray[np.float64],
    rows: NDArray[np.float32],
    views: NDArray[np.float32],
    named_rows: NDArray[np.void],
    named_views: NDArray[np.void],
) -> None:
    summaries, vectors, sketches, facts, terms, starts = encoding
    details, fidelities, signs = lexicon.detail, lexicon.fidelity, lexicon.signs
    point_starts, points = lexicon.point_starts, lexicon.points
    atlas = lexicon.extent, details, point_starts, points
    columns, matches = workspace()
    countries = np.zeros((2, 256), np.float32)
    culprits, unmet = np.zeros((_KINDS, 2), np.int32), np.zeros((2, MOST_FACTS), np.float32)
    for pair in range(len(left)):
        a, b, values, row = left[pair], right[pair], rows[pair], named_rows[pair]
        both = (terms[starts[a] : starts[a + 1]], terms[starts[b] : starts[b + 1]])
        align(both[0], both[1], signs, atlas, columns, matches)
        foreign = summaries[a]["language"] != summaries[b]["language"]
        views[:] = 0
        for side in range(2):
            own, other = (a, b) if side == 0 else (b, a)
            view, summary, scripts = named_views[side], summaries[own], summaries[other]["scripts"]
            _coverage(both[side], both[1 - side], scripts, matches[side], views[side], view)
            view["lead_in_other"] = _cosine(summaries, vectors, own, LEAD, other, WHOLE)
            view["length"] = np.log(1 + summary["words"])
            view["terseness"] = 2 / (1 + summary["terms"])
            view["words_out_of_reach"] = foreign * (1 - summary["reach"])
            view["lost_in_translation"] = foreign * (1 - fidelities[summary["language"]] / 255)
            if summary["names_agent"] and summaries[other]["names_agent"]:
                view["roles_swapped"] = swapped_roles(both[side], both[1 - side], matches[side])[0]
            _count_countries(both[side], details, countries[side])
        for at in range(_VIEW):
            values[_SHARED + at] = min(views[0, at], views[1, at])
            values[_SHARED + _VIEW + at] = max(views[0, at], views[1, at])
        row["whole_cosine"] = _cosine(summaries, vectors, a, WHOLE, b, WHOLE)
        row["lead_cosine"] = _cosine(summaries, vectors, a, LEAD, b, LEAD)
        row["gist_cosine"] = _cosine(summaries, vectors, a, GIST, b, GIST)
        row["other_language"] = foreign
        row["other_script"] = not summaries[a]["scripts"] & summaries[b]["scripts"]
        for place in range(SKETCH):
            row["wording"] += (sketches[a, place] == sketches[b, place]) / SKETCH
        row["same_country"], row["other_country"] = _compare_countries(countries)
        _compare_titles(summaries[a]["title_grams"], summaries[b]["title_grams"], row)
        _weigh_gap(gaps[pair], row)

        agreements, clashes = values[_SHARED - _KINDS : _SHARED], values[_INPUTS:]
        compare_facts(
            facts[a],
            facts[b],
            gaps[pair],
            point_starts,
            points,
            agreements,
            clashes,
            culprits,
            unmet,
        )
        row["country_clash"] = row["other_country"] ** 2
        row["name_clash"] = row["lower_translatable_name_missing"] ** 2
        row["happening_clash"] = row["lower_happening_missing"] ** 2
        row["roles_clash"] = row["lower_roles_swapped"]
        row["faintness_clash"] = 1 - ramp(row["lead_cosine"], 0.1, 0.35)


@kernel
def _weigh_gap(gap: float, row: np.void) -> None:
    """Steps along the logarithm of the gap, so that training can give it any rising curve."""
    if not np.isnan(gap):
        days = np.log(abs(gap) if gap else _TYPICAL_GAP_WITHIN_A_DAY)
        row["dated"], row["hours_apart"] = 1, ramp(days, np.log(0.1), np.log(1.0))
        row["days_clash"] = ramp(days, np.log(1.0), np.log(5.0))
        row["weeks_clash"] = ramp(days, np.log(5.0), np.log(25.0))
        row["months_clash"] = ramp(days, np.log(25.0), np.log(365.0))


@kernel
def _compare_titles(a: NDArray[np.uint64], b: NDArray[np.uint64], row: np.void) -> None:
    one = other = both = 0.0
    for block in range(GRAM_BLOCKS):
        one, other = one + count_bits(a[block]), other + count_bits(b[block])
        both += count_bits(a[block] & b[block])
    chance = one * other / (64 * GRAM_BLOCKS)
    row["title_letters"] = (both - chance) / ((one + other) / 2 - chance + 2)
    row["title_letters_contained"] = (both - chance) / (min(one, other) - chance + 2)


@kernel
def _cosine(
    summaries: NDArray[np.void], vectors: NDArray[np.int8], a: int, a_view: int, b: int, b_view: int
) -> float:
    norms = summaries[a]["norms"][a_view] * summaries[b]["norms"][b_view]
    return float(dot(vectors[a, a_view], vectors[b, b_view]) / norms)


@kernel
def _coverage(
    own: NDArray[np.void],
    other: NDArray[np.void],
    other_scripts: int,
    matches: NDArray[np.int32],
    values: NDArray[np.float32],
    out: np.void,
) -> None:
    """The measures of each channel of the own terms, and the gravest things that the other lacks.
    `values` and `out` are one view, by place and by name."""
    sums = np.zeros((_MEASURES, _CHANNELS), np.float32)
    channels = np.zeros(_CHANNELS, np.float32)
    partner_before, exact_before, happening = 0, np.float32(0), np.float32(0.3)
    for index in range(len(own) if len(other) else 0):
        term = own[index]
        partner, similarity = unpack(matches[index])
        whole, lead = np.float32(term["weight"] / 255), np.float32(term["lead_weight"] / 255)
        name, kind = np.float32(term["name"] / 255), term["kind"]
        rarity = np.float32(term["rarity"] / 255)
        place, plain = np.float32(kind == PLACE), np.float32(kind <= PLACE) * (1 - name)
        translatable = np.float32(term["scripts"] & other_scripts != 0)
        # In the order of `feature_names.CHANNELS`.
        channels[0], channels[1], channels[2] = whole, whole * whole, lead * lead
        channels[3] = lead * term["in_title"]
        channels[4], channels[5] = whole * name * (1 - place), (lead * name) ** 2 * (1 - place)
        channels[6], channels[7] = whole * place, lead * lead * place
        channels[8], channels[9] = whole * plain, (lead * plain) ** 2
        channels[10], channels[11] = whole * (kind == NUMBER), lead * lead * (kind == NUMBER)
        channels[12] = lead * (kind == YEAR)
        channels[13] = lead * (kind == WEEKDAY)
        channels[14], channels[15] = whole * name * rarity, whole * plain * rarity
        channels[16] = (lead * name) ** 2 * translatable
        channels[17] = lead * term["in_title"] * plain * translatable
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
        unsaid = 1 - ramp(similarity, 0.3, 0.6)
        out["name_missing"] = max(out["name_missing"], missing * (1 - place))
        out["place_missing"] = max(out["place_missing"], missing * place)
        out["rival_name"] = max(
            out["rival_name"], missing * rival * other[partner]["lead_weight"] / 255
        )
        out["translatable_name_missing"] = max(
            out["translatable_name_missing"], missing * translatable * (1 + term["in_title"]) / 2
        )
        out["title_names_missing"] += missing * term["in_title"]
        out["rare_name_matches"] += lead * name * exact * rarity
        out["rare_number_matches"] += (kind == NUMBER) * exact * rarity * 2
        out["word_matches"] += lead * plain * exact
        out["title_matches"] += lead * term["in_title"] * other[partner]["in_title"] * rough
        out["title_words_missing"] += lead * term["in_title"] * plain * unsaid
        out["happening_missing"] += channels[17] * plain * unsaid
        happening += channels[17] * plain
        # Terms lie in the order of their first use: an early match, and a matching phrase.
        out["early_matches"] += exact * (index < 20 and partner < 25) / (min(len(own), 20) + 2)
        adjacent = 0 < abs(partner - partner_before) <= 2
        out["shared_phrases"] += exact * exact_before * adjacent / (len(own) + 3)
        partner_before, exact_before = partner, exact
    out["shared_phrases"] = np.sqrt(out["shared_phrases"])
    out["happening_missing"] /= happening
    for channel in range(_CHANNELS):
        mass = sums[0, channel]
        values[_MEASURES * channel] = np.log(np.float32(1) + np.float32(3) * mass)
        for measure in range(1, _MEASURES):
            values[_MEASURES * channel + measure] = sums[measure, channel] / (
                mass + np.float32(0.05)
            )
    out["title_words_missing"] = np.log1p(out["title_words_missing"])
    out["title_matches"] = np.log1p(out["title_matches"])
    out["word_matches"] = np.log1p(out["word_matches"])
    out["rare_number_matches"] = np.log1p(out["rare_number_matches"])
    out["rare_name_matches"] = np.log1p(out["rare_name_matches"])
    out["title_names_missing"] = np.log1p(out["title_names_missing"])


@kernel
def swapped_roles(
    own: NDArray[np.void], other: NDArray[np.void], matches: NDArray[np.int32]
) -> tuple[float, int, int]:
    """How surely the own title opens with "A sues B" and the other with "B sues A", and the own
    terms that are A and B."""
    actor = verb = -1
    for index in range(min(len(own), 7) if len(other) else 0):
        partner, similarity = unpack(matches[index])
        if not (own[index]["in_title"] and other[partner]["in_title"] and similarity > SAME_TERM):
            continue
        if own[index]["name"] < 110:
            if actor >= 0 and verb < 0 and own[index]["kind"] < PLACE:
                verb = index
        elif verb < 0:
            actor = index
        else:
            verb_partner, verb_similarity = unpack(matches[verb])
            is_swapped = partner < verb_partner < unpack(matches[actor])[0]
            return is_swapped * float(verb_similarity), actor, index
    return 0.0, 0, 0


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
