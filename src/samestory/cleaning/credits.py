"""Recognise the short lines around a body: promos, credits, bylines and time stamps."""

import re
from functools import lru_cache

from samestory.cleaning.cues import letters, size, words
from samestory.cleaning.datelines import is_agency
from samestory.cleaning.wording import has_promo, wording

_OPENER = re.compile(r"\W{0,4}([^:：=/|>»]{2,28})(?:[:：=/|>»]|$)")
_STAMP = re.compile(r"\d[:.h]\d\d\b.*\b20\d\d|20\d\d\b.*\d:\d\d|\b\d\d?[./]\d\d?[./]20\d\d")
_ADDRESS = re.compile(r"https?://\S+|\S+@\S+\.\w+|\[email protected\]")
_LONGEST = 150
_NAME = 60
STOPS = (".", "!", "?", "。", "！", "？", "।", "؟", '"', "”", "»", "…")


def is_credit(line: str) -> bool:
    """Whether a first or last line is no part of the report."""
    return len(line) <= _LONGEST and _is_short_credit(line)


@lru_cache(maxsize=2048)  # an outlet signs all its articles alike
def _is_short_credit(line: str) -> bool:
    if (opener := _OPENER.match(line)) and (
        (key := letters(opener[1])) in words("opener") or key in words("more")
    ):
        # "Source: police" is a credit, and "Source: the minister will resign today." is news.
        return size(line) < 100 or not line.endswith(".")
    if len(line) <= _NAME and (_is_byline(line) or _is_stamp(line) or _is_signature(line)):
        return True
    # A promo that follows a sentence of the report leaves that sentence alone.
    opening = line[: line.find(". ", 50) + 1 or None]
    if not has_promo(opening):
        return False
    found = wording(opening).kinds
    return bool(found["promo"]) and not found["report"]


def _is_byline(line: str) -> bool:
    first, _, names = line.partition(" ")
    if line.endswith(STOPS) or " " not in names or first.lower() not in words("byline"):
        return False
    return all(word[0].isupper() or len(word) < 4 for word in names.split())


def _is_stamp(line: str) -> bool:
    return not line.endswith(STOPS) and line.count(" ") < 9 and bool(_STAMP.search(line))


def _is_signature(line: str) -> bool:
    """An address, a rule, or "(dpa)" with the editors' initials."""
    if not letters(line) or _ADDRESS.fullmatch(line):
        return True
    short = line.count(" ") < 2 or (line.endswith(")") and line.find("(") < 10)
    return short and is_agency(line)
