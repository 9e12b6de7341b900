"""Peel notices, promos, bylines and datelines off the two ends of a body."""

import re
from collections.abc import Iterator
from itertools import accumulate, tee

from samestory.cleaning.characters import repair
from samestory.cleaning.credits import is_credit
from samestory.cleaning.cues import size
from samestory.cleaning.datelines import split_dateline
from samestory.cleaning.notices import (
    LONGEST_PAGE,
    classifier,
    may_hold_a_notice,
    openings,
    page_problem,
    problem_of,
)
from samestory.cleaning.wording import has_set_phrase

_CUT_MARK = re.compile(r"\[\+?\d+ chars\]$")
_SENTENCE_END = re.compile(r"(?<=[.!?।؟۔…] )|(?<=[。！？])")
_REACH = 5000
"""A notice is looked for within this many characters of an end."""
_GLANCE = 180
"""How many characters at each end are searched before anything costlier is done."""
_MAX_PEELS = 60
_SCRAP = 45


def trim_body(text: str, title: str) -> tuple[str, str | None]:
    """The report itself; or nothing and the reason, where the text is only a notice."""
    place = ""
    for _ in range(_MAX_PEELS):
        trimmed = _without_credits(text, title) if "\n" in text else text
        if trimmed.endswith("chars]") and (mark := _CUT_MARK.search(trimmed[-24:])):
            text = trimmed[: -len(mark[0])].rstrip()
            continue
        if dateline := split_dateline(trimmed):
            place, text = place or dateline[0], dateline[1].lstrip()
            continue
        text, problem = _without_notice(trimmed, title)
        if problem:
            return "", problem
        if len(text) == len(trimmed):
            break
    # Places tell look-alike events apart, so one that only the dateline names is kept.
    name = place.partition(",")[0][:5]
    if text and name not in text and name not in title:
        lead, newline, rest = text.partition("\n")
        return trim_body(repair(f"{lead} ({place})") + newline + rest, title)
    return text, None


def _without_credits(text: str, title: str) -> str:
    start, end = 0, len(text)
    while (cut := text.rfind("\n", 0, end)) > 0 and (
        cut + 1 == end or is_credit(text[cut + 1 : end])
    ):
        end = cut
    while (cut := text.find("\n", start, end)) >= 0:
        line = text[start:cut]
        if line and line != title and not is_credit(line):
            break
        start = cut + 1
    return text[start:end]


def _without_notice(text: str, title: str) -> tuple[str, str | None]:
    if problem := page_problem(text, title):
        return "", problem
    for from_end in (False, True):
        scored = [
            (classifier().notice(end, title, False), len(end)) for end in ends(text, from_end)
        ]
        best = max(scored, default=(0, 0))[0]
        if best > 0:
            length = max(length for score, length in scored if score > best / 2)
            rest = (text[:-length] if from_end else text[length:]).strip()
            if size(rest) >= _SCRAP:
                return rest, None
            if len(text) > LONGEST_PAGE:
                return "", problem_of(text[:LONGEST_PAGE])
    return text, None


def ends(text: str, from_end: bool) -> Iterator[str]:
    """The passages at one end that could be a notice: whole paragraphs, or sentences of one.

    A large part of a brief is taken only for a set phrase.
    """
    last = max(text.rfind("\n", -_GLANCE, -60), len(text) - _GLANCE, 0)
    if not may_hold_a_notice(text[last:] if from_end else text[:_GLANCE]):
        return
    sentences, again = tee(_sentences(text, from_end))
    lengths = enumerate(accumulate(map(len, again)), 1)
    for count in openings(sentences):
        length = next(length for number, length in lengths if number == count)
        cut = len(text) - length if from_end else length
        passage = text[cut:] if from_end else text[:cut]
        if (
            "\n" in text[max(cut - 1, 0) : cut + 1]
            or passage == text
            or ("\n" not in passage and (3 * length < len(text) or has_set_phrase(passage)))
        ):
            yield passage


def _sentences(text: str, from_end: bool) -> Iterator[str]:
    """Sentences with their trailing space, from one end inwards."""
    lines = (text[-_REACH:] if from_end else text[:_REACH]).splitlines(keepends=True)
    step = -1 if from_end else 1
    for line in lines[::step]:
        yield from filter(None, _SENTENCE_END.split(line)[::step])
