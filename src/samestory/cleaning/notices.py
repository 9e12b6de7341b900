"""Tell a website talking to its visitor from a reporter writing about websites.

A notice is dense with the words of cookies, subscriptions, bot checks or errors, and either speaks
to the reader or uses a set formula. A report puts such words in quotation marks and attributes them.
"""

import re
from collections import Counter, defaultdict
from functools import cache

from samestory.cleaning.cues import Cues, fold, size

PROBLEMS = {
    "cookie": "a cookie notice, not an article",
    "pay": "a paywall or sign-in notice, not an article",
    "bot": "a bot check, not an article",
    "error": "an error page, not an article",
}
_QUOTED = re.compile(r'["“„«「][^"“”„«»「」]{1,300}["”“»」]')
_SENTENCE_END = re.compile(r"(?<=[.!?।؟۔]) +|(?<=[。！？])")
_LETTERS_PER_CUE = 75
_LONGEST = 4000
_GLANCE = 240

_SUBJECTS = Cues(*PROBLEMS, "site", "formula", "plug", "opener", "more")


@cache
def _voices() -> Cues:
    return Cues("address", "report")


def _tally(text: str, folded: bytes) -> list[Counter[str]]:
    """For each language that might be the text's, how many cues of each kind it holds."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    unquoted = fold(_QUOTED.sub(" ", text))
    for cues, found in (
        (_SUBJECTS, _SUBJECTS.find(unquoted)),
        (_voices(), _voices().find(unquoted)),
    ):
        for cue, _, _ in found:
            for language, kind in cues.meanings[cue]:
                tallies[language][kind] += 1
    shared = tallies.pop("any", Counter())
    return [tally + shared for tally in tallies.values()] or [shared]


def _subject_count(tally: Counter[str]) -> int:
    return sum(tally[kind] for kind in PROBLEMS) + 2 * (tally["formula"] + tally["plug"])


def _best_tally(text: str) -> Counter[str]:
    return max(
        _tally(text, fold(text)),
        key=lambda tally: (_subject_count(tally) + tally["site"], tally["address"], tally["report"]),
    )


def notice_kind(text: str) -> str | None:
    """Which of PROBLEMS the whole text is, if it is a notice."""
    if len(text) > _LONGEST:
        return None
    tally = _best_tally(text)
    subjects = _subject_count(tally)
    weight = subjects + tally["site"]
    spoken = tally["address"] + tally["formula"] + tally["plug"]
    if not subjects or weight < 2 or not spoken or tally["report"]:
        return None
    if (weight + min(tally["address"], weight) / 2) * _LETTERS_PER_CUE < size(text) * 1.5:
        return None
    return max(PROBLEMS, key=lambda kind: (tally[kind], kind == "error"))


def suspect(line: str) -> bool:
    """The cheap gate: whether either end of the line has any cue."""
    return bool(_SUBJECTS.find(fold(line[:_GLANCE])))


def is_plug(line: str) -> bool:
    """A short line that sends the reader elsewhere or claims rights."""
    if size(line) > 300:
        return False
    folded = fold(line)
    for cue, start, end in _SUBJECTS.find(folded):
        for _, kind in _SUBJECTS.meanings[cue]:
            if kind == "plug" and not _best_tally(line)["report"] and _best_tally(line)["plug"]:
                return True
            if kind in ("opener", "more") and len(folded[:start].strip()) < 4:
                after = folded[end - 1 :]
                if len(after.strip()) < 4 or after.startswith((b"  ", "：".encode())):
                    return True
    return False


def is_stock_phrase(text: str, share: float = 0.75) -> bool:
    """Whether a title or a button is little more than cues: "Page not found", "Accept all"."""
    folded = fold(text)
    found = _SUBJECTS.find(folded)
    if not found:
        return False
    if share > 0.5 and not any(
        kind == "formula" for cue, _, _ in found for _, kind in _SUBJECTS.meanings[cue]
    ):
        return False
    rest = bytearray(folded)
    for _, start, end in found + _voices().find(folded):
        rest[start:end] = b" " * (end - start)
    return len(rest.replace(b" ", b"")) <= (1 - share) * len(folded.replace(b" ", b""))


def sentences(line: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(line) if sentence]
