"""Finds what an article's opening says of when, where, how much, and how it ended."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast import lexicon as tables
from samestory.models.fast.alphabet import (
    CURRENCY_SIGN,
    DAY_SIGN,
    NUMERAL,
    ORDINAL_SIGN,
    PERCENT_SIGN,
    QUARTER_SIGN,
    SCORE_SIGN,
    SERIAL_SIGN,
    Alphabet,
)
from samestory.models.fast.lexicon import UNKNOWN, Lexicon
from samestory.models.fast.numbers import NO_VALUE, mark_at, read_digits, to_int
from samestory.models.fast.words import CAPITAL, LOWER, TRUSTED_PART

FACT_KINDS = (
    *("weekday", "day", "month", "year", "round", "ordinal", "town", "region"),
    *("outcome", "winner", "score", "toll", "money", "percent", "amount"),
)
(
    WEEKDAY,
    DAY,  # the month and the day in either order, since 4/7 has two readings
    MONTH,
    YEAR,
    ROUND,  # third quarter, Game 5, M6
    ORDINAL,
    TOWN,  # the value is the place's concept
    REGION,
    OUTCOME,  # the group is a set of opposites, and the value one of them
    WINNER,  # the group is a name, and the value says whether it won
    SCORE,
    TOLL,
    MONEY,
    PERCENT,
    AMOUNT,  # the group is the word that follows
) = range(len(FACT_KINDS))

FACT = np.dtype(
    [
        ("value", np.float32),
        ("group", np.uint16),  # only facts of one kind and group can clash
        ("kind", np.uint8),
        ("strength", np.uint8),  # 255 in the title, less further down, and 0 for an empty row
    ]
)
MOST_FACTS = 24
NEGATED = 15
"""Added to the value of an outcome that did not come about."""
QUARTERS = 1
"""The group of the rounds that are quarters of a year."""

# A word with what the lexicon says of it.
_WORD = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("concept", np.int32),
        ("key", np.uint16),
        ("kind", np.uint8),
        ("trigger", np.uint8),
        ("group", np.uint8),
        ("detail", np.uint8),
        ("is_name", np.bool_),
    ],
    align=True,
)
_WORDS_READ, _WORDS_FOR_AMOUNTS, _WORDS_FOR_OUTCOMES = 200, 80, 30  # of the body
_MARGIN = 3  # empty words at both ends, so that every word has neighbours
_APOSTROPHES = (0x27, 0x2019)
_DATE_MARKS = (0x2D, 0x2E, 0x2F)
_SPACE, _STOP, _SLASH, _COLON, _HYPHEN, _T = b" ./:-t"
_UPPER_A, _UPPER_Z = b"AZ"
_QUARTER_LETTERS = (0x51, 0x54)  # Q3, T3


@kernel
def find_facts(
    text: NDArray[np.uint32],
    tokens: NDArray[np.void],
    title_end: int,
    alphabet: Alphabet,
    lexicon: Lexicon,
    facts: NDArray[np.void],
    spans: NDArray[np.int32],
) -> bool:
    """Fill `facts` and their `spans`. Return whether the title's first name is the one who acts."""
    in_title = 0
    while in_title < len(tokens) and tokens[in_title]["start"] < title_end:
        in_title += 1
    tokens = tokens[: in_title + _WORDS_READ]
    words = _look_up(text, tokens, lexicon)
    extents, classes, folded, marks = (
        lexicon.extent,
        alphabet.classes,
        alphabet.folded,
        alphabet.marks,
    )
    names_agent, has_winner, done = True, False, 0
    for index in range(len(tokens)):
        token, at = tokens[index], index + _MARGIN
        word, before, depth = words[at], words[at - 1], index - in_title
        if token["start"] < done:
            continue
        strength = 1.0 if depth < 0 else 0.8 / (1 + depth / 60)
        kind, group, value, start, end = -1, 0, 0.0, to_int(word["start"]), to_int(word["end"])
        if word["kind"] == tables.WEEKDAY or word["kind"] == tables.MONTH:
            kind, value = WEEKDAY if word["kind"] == tables.WEEKDAY else MONTH, word["detail"]
        elif mark_at(text, start, marks) == SERIAL_SIGN:
            value = mark_at(text, start + 1, marks) - NUMERAL
            if 0 < value <= 10:
                kind, group, end = ROUND, _round_group(words, at), max(end, start + 2)
                group |= mark_at(text, start + 2, marks) == QUARTER_SIGN
                done = end
        elif token["value"] != NO_VALUE or word["trigger"] == tables.ORDINAL_WORD:
            kind, group, value, end = _joined_numbers(text, start, classes, folded, marks)
            done = end
            if kind < 0:
                kind, group, value, start, end = _number(text, words, at, token, marks)
            if kind >= TOLL and depth > _WORDS_FOR_AMOUNTS:
                continue
        elif word["trigger"] == tables.OUTCOME_WORD and depth < _WORDS_FOR_OUTCOMES:
            kind, group, value = OUTCOME, word["group"], word["detail"]
            for back in (1, 2):
                if words[at - back]["trigger"] == tables.NEGATION:
                    value, start = word["detail"] + NEGATED, words[at - back]["start"]
        elif word["trigger"] == tables.CONTEST_WORD and depth < 0 and not has_winner:
            has_winner = True
            _add_contest(text, words[_MARGIN : _MARGIN + in_title], index, facts, spans)
        elif word["trigger"] == tables.NO_AGENT and depth < 0:
            names_agent = False
        elif word["concept"] != UNKNOWN and 0 < extents[word["concept"]] < tables.COUNTRY:
            # Many a town is also a surname or a word, so what stands before it must tell.
            is_located = before["trigger"] == tables.LOCATIVE and token["case"] == CAPITAL
            is_place = word["kind"] == tables.PLACE and (token["case"] != LOWER or depth < 0)
            if is_place or is_located:
                kind = TOWN if extents[word["concept"]] == tables.TOWN else REGION
                value = word["concept"]
                if (
                    before["is_name"]
                    and before["end"] + 1 == start
                    and before["kind"] == tables.WORD
                ):
                    strength *= 0.6
        if kind >= 0:
            _add(facts, spans, kind, to_int(group), float(value), strength, to_int(start), end)
    return names_agent


@kernel
def _look_up(
    text: NDArray[np.uint32], tokens: NDArray[np.void], lexicon: Lexicon
) -> NDArray[np.void]:
    concepts, kinds, details, names = lexicon.concept, lexicon.kind, lexicon.detail, lexicon.name
    pivots, trigger, triggers = lexicon.pivot, lexicon.trigger, lexicon.triggers
    words = np.zeros(len(tokens) + 2 * _MARGIN, _WORD)
    for index in range(len(tokens)):
        token, word, before = tokens[index], words[index + _MARGIN], words[index + _MARGIN - 1]
        word["start"], word["end"], word["kind"] = token["start"], token["end"], token["kind"]
        word["concept"], word["key"] = UNKNOWN, token["spelling"] & 0xFFFF
        word["is_name"] = token["kind"] == tables.WORD and token["case"] != LOWER
        if token["kind"] == tables.MONTH:
            word["detail"] = token["spelling"]
        if token["entry"] != UNKNOWN and token["blur"] <= TRUSTED_PART:
            concept, found = concepts[token["entry"]], triggers[trigger[token["entry"]]]
            word["concept"], word["key"] = concept, pivots[concept] & 0xFFFF
            word["is_name"] = word["is_name"] and names[concept] > 110
            word["trigger"], word["group"] = found["kind"], found["group"]
            word["detail"] = found["value"]
            if kinds[concept] in (tables.PLACE, tables.WEEKDAY) or (
                kinds[concept] == tables.MONTH and not token["blur"]
            ):
                word["kind"], word["detail"] = kinds[concept], details[concept]
            if word["trigger"] == tables.DOUBTFUL_MONTH:
                by_a_number = before["kind"] == tables.NUMBER or (
                    index + 1 < len(tokens) and tokens[index + 1]["kind"] != tables.WORD
                )
                is_month = by_a_number or before["trigger"] == tables.LOCATIVE
                word["kind"] = tables.MONTH if is_month else tables.WORD
                word["detail"] = found["value"]
        start = token["start"]
        if token["end"] == start + 1 > 1 and text[start] == _T and text[start - 1] in _APOSTROPHES:
            before["trigger"] = tables.NEGATION  # won't
    return words


@kernel
def _joined_numbers(
    text: NDArray[np.uint32],
    start: int,
    classes: NDArray[np.uint8],
    folded: NDArray[np.uint16],
    marks: NDArray[np.uint8],
) -> tuple[int, int, float, int]:
    """A date such as 2026-07-20 or 20/7, or a score: its kind, group, value and end."""
    first, joint = read_digits(text, start, classes, folded)
    second, end = read_digits(text, joint + 1, classes, folded)
    if joint == start or end == joint + 1:
        return -1, 0, 0.0, start
    third, last = read_digits(text, end + 1, classes, folded)
    has_third = last > end + 1 and text[end] == text[joint]
    if text[joint] in _DATE_MARKS and (has_third or text[joint] == _SLASH):
        one, other = (second, third) if first > 31 else (first, second)
        if 0 < min(one, other) <= 12 and max(one, other) <= 31:
            return DAY, 0, _unordered(one, other), last if has_third else end
    is_clock = text[joint] == _COLON and end - joint == 3 and first <= 24
    is_pair = not has_third and max(first, second) < 200 and not mark_at(text, end, marks)
    if mark_at(text, joint, marks) == SCORE_SIGN and is_pair and not is_clock:
        return SCORE, 0, _unordered(first, second), end
    return -1, 0, 0.0, start


@kernel
def _unordered(one: int, other: int) -> float:
    return float(1000 * max(one, other) + min(one, other))


@kernel
def _number(
    text: NDArray[np.uint32],
    words: NDArray[np.void],
    at: int,
    token: np.void,
    marks: NDArray[np.uint8],
) -> tuple[int, int, float, int, int]:
    """What the words around a number make of it: its kind, group, value, start and end."""
    word, before = words[at], words[at - 1]
    start, end = to_int(word["start"]), to_int(word["end"])
    value, following = float(token["value"]), at + 1
    if word["kind"] == tables.YEAR:
        return YEAR, 0, value, start, end
    is_ordinal = word["trigger"] == tables.ORDINAL_WORD
    if is_ordinal:
        value = float(word["detail"])
    elif words[following]["trigger"] == tables.SCALE:
        end, following = to_int(words[following]["end"]), following + 1
    elif words[following]["trigger"] == tables.ORDINAL_ENDING and (
        words[following]["start"] == end or text[end] == _HYPHEN
    ):
        is_ordinal, end, following = True, to_int(words[following]["end"]), following + 1
    after = words[following]
    mark_before = mark_at(text, start - 1 - (start > 0 and text[start - 1] == _SPACE), marks)
    mark_after = mark_at(text, end + (end < len(text) and text[end] == _SPACE), marks)

    if PERCENT_SIGN in (mark_before, mark_after) or before["trigger"] == tables.PERCENT_WORD:
        return PERCENT, 0, value, start, end
    if max(mark_before, mark_after) >= CURRENCY_SIGN:
        return MONEY, max(mark_before, mark_after) - CURRENCY_SIGN, value, start, end
    if 1 <= value <= 31 and word["kind"] == tables.NUMBER:
        # 13 May, May 13, and 13 de mayo.
        skips = after["end"] - after["start"] <= 2 and after["kind"] == tables.WORD
        for month in (after, before, words[following + skips]):
            if month["kind"] == tables.MONTH:
                day = _unordered(int(value), to_int(month["detail"]))
                return DAY, 0, day, min(start, month["start"]), max(end, month["end"])
        if mark_after == DAY_SIGN:
            return -1, 0, 0.0, start, end
    if (
        value <= 4
        and start
        and text[start - 1] in _QUARTER_LETTERS
        and before["start"] == start - 1
    ):
        return ROUND, QUARTERS, value, start - 1, end
    if start and before["end"] == start and _UPPER_A <= text[start - 1] <= _UPPER_Z:
        return ROUND, to_int(before["key"]), value, to_int(before["start"]), end  # M6, A320
    if mark_before == SERIAL_SIGN:
        return ROUND, _round_group(words, at), value, start - 1, end
    is_ordinal |= mark_after == ORDINAL_SIGN
    has_stop = end < len(text) and text[end] == _STOP
    for noun in (after, words[following + is_ordinal]):
        is_quarter = noun["group"] == QUARTERS and value <= 4
        if noun["trigger"] == tables.ROUND_NOUN and (is_ordinal or has_stop or is_quarter):
            return ROUND, to_int(noun["group"]), value, start, to_int(noun["end"])
    if before["trigger"] == tables.ROUND_NOUN and start - before["end"] <= 1:
        return ROUND, to_int(before["group"]), value, to_int(before["start"]), end
    if is_ordinal:
        return ORDINAL, 0, value, start, end

    for unit in (after, words[following + 1]):
        if unit["trigger"] == tables.PERCENT_WORD:
            return PERCENT, 0, value, start, to_int(unit["end"])
        if unit["trigger"] == tables.CURRENCY_WORD:
            return MONEY, to_int(unit["group"]), value, start, to_int(unit["end"])
    for step in (1, -1, 2, 3, -2, -3):
        near = words[at + step]
        is_death = near["trigger"] == tables.OUTCOME_WORD and near["group"] == 0 and near["detail"]
        if is_death or near["trigger"] == tables.TOLL_WORD:
            return TOLL, to_int(near["group"]), value, start, end
    return AMOUNT, to_int(after["key"]), value, start, max(end, to_int(after["end"]))


@kernel
def _round_group(words: NDArray[np.void], at: int) -> int:
    for word in words[at : at + 3]:
        if word["trigger"] == tables.ROUND_NOUN:
            return to_int(word["group"])
    return 0


@kernel
def _add_contest(
    text: NDArray[np.uint32],
    title: NDArray[np.void],
    verb: int,
    facts: NDArray[np.void],
    spans: NDArray[np.int32],
) -> None:
    """The title's first name did as the verb says, and its second the opposite."""
    won, names, end = title[verb]["detail"], 0, -2
    if verb + 1 < len(title) and title[verb + 1]["trigger"] == tables.NO_AGENT:
        won = 0  # defeated by
    first = 0
    for index in range(verb):
        if text[title[index]["end"]] == _COLON:
            first = index + 1
    for index in range(first, len(title)):
        word = title[index]
        if not word["is_name"] or index == verb:
            continue
        names += word["start"] > end + 1
        end = word["end"]
        if names > 2 or (names == 1 and index > verb > first):
            break
        if names == 2 and title[index - 1]["trigger"] == tables.LOCATIVE:
            break
        start, last = min(word["start"], title[verb]["start"]), max(end, title[verb]["end"])
        value = float(won if names == 1 else 1 - won)
        _add(facts, spans, WINNER, to_int(word["key"]), value, 1.0, to_int(start), to_int(last))


@kernel
def _add(
    facts: NDArray[np.void],
    spans: NDArray[np.int32],
    kind: int,
    group: int,
    value: float,
    strength: float,
    start: int,
    end: int,
) -> None:
    """A fact counts once, where it is first stated. Those beyond the room are dropped."""
    for row in range(len(facts)):
        fact = facts[row]
        if not fact["strength"]:
            fact["kind"], fact["group"], fact["value"] = kind, group, value
            fact["strength"], spans[row, 0], spans[row, 1] = round(255 * strength), start, end
        if fact["kind"] == kind and fact["group"] == group and fact["value"] == np.float32(value):
            return
