"""Peel notices, promos, bylines and datelines off the two ends of a body."""

import re
from collections.abc import Iterator
from itertools import islice

from samestory.cleaning.characters import repair
from samestory.cleaning.credits import is_credit
from samestory.cleaning.cues import size
from samestory.cleaning.datelines import split_dateline
from samestory.cleaning.notices import (
    GLANCE,
    announces,
    could_be_notice,
    has_cue,
    is_bare,
    is_brief,
    is_headline,
    leading_notice,
)

_CUT_MARK = re.compile(r"\[\+?\d+ chars\]$")
_SENTENCE_END = re.compile(r"(?<=[.!?।؟۔…] )|(?<=[。！？])")
_REACH = 5000
"""A notice is looked for within this many characters of an end."""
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
        text = repair(f"{lead} ({place})") + newline + rest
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
    head = text[:GLANCE]
    if has_cue(head):
        rest, problem = _peel(text, title, head, from_end=False)
        if len(rest) < len(text):
            return rest, problem
    elif len(text) <= GLANCE:
        return text, None
    tail = text[max(text.rfind("\n", -GLANCE, -60), len(text) - GLANCE, 0) :]
    return _peel(text, title, tail, from_end=True) if has_cue(tail) else (text, None)


def _peel(text: str, title: str, glance: str, from_end: bool) -> tuple[str, str | None]:
    bare = is_bare(title, text)
    count, problem = leading_notice(_sentences(text, from_end), glance, bare)
    if not count:
        return text, None
    length = sum(map(len, islice(_sentences(text, from_end), count)))
    # The cut may fall inside a paragraph, between the part `taken` and the `stub`.
    if from_end:
        rest, notice = text[:-length], text[-length:]
        others, _, stub = rest.rpartition("\n")
        taken = notice.partition("\n")[0]
        with_taken = rest + taken
    else:
        rest, notice = text[length:], text[:length]
        stub, _, others = rest.partition("\n")
        taken = notice.rpartition("\n")[2]
        with_taken = taken + rest
    headline = is_headline(title)
    if headline and announces(title, notice):
        return text, None
    mostly = len(taken) > len(stub)
    partly = mostly or (2 * len(taken) > len(stub) and has_cue(stub))
    if (mostly and others) or (partly and could_be_notice(stub)):
        rest = others
    elif taken != notice:
        rest = with_taken  # a notice does not spread into the next paragraph
    rest = rest.strip()
    scrap = _SCRAP if headline else max(_SCRAP, min(size(notice) // 2, 110))
    if size(rest) >= scrap:
        return rest, None
    return (text, None) if is_brief(title, text) else ("", problem)


def _sentences(text: str, from_end: bool) -> Iterator[str]:
    """Sentences with their trailing space, from one end inwards."""
    lines = (text[-_REACH:] if from_end else text[:_REACH]).splitlines(keepends=True)
    step = -1 if from_end else 1
    for line in lines[::step]:
        yield from filter(None, _SENTENCE_END.split(line)[::step])
