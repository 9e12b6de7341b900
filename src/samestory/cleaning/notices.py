"""Tell a website talking to its visitor from a reporter writing about websites.

A notice is dense with the words of cookies, subscriptions, bot checks or errors, and it speaks to
the reader or uses a set phrase. A report puts such words in quotation marks and attributes them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from samestory.cleaning.cues import Cues, fold, size

PROBLEMS = {
    "error": "an error page, not an article",
    "cookie": "a cookie notice, not an article",
    "bot": "a bot check, not an article",
    "pay": "a paywall or sign-in notice, not an article",
}
GLANCE = 200
"""How many characters at each end of a body are searched before anything costlier is done."""

_QUOTED = re.compile(r'["“„«「][^"“”„«»「」]{1,400}(?:["“”»」]|$)')
_LETTERS_PER_POINT = 32
_PATIENCE = 350
_BUTTON = 30

_SUBJECTS = Cues(*PROBLEMS, "formula", "plug")

Tally = Counter[str]


@cache
def _context() -> Cues:
    return Cues("site", "address", "report", "howto")


def has_cue(text: str) -> bool:
    """The cheap gate: whether the text has a word of walls or plugs, in any language."""
    return bool(_SUBJECTS.find(fold(text)))


def has_plug(text: str) -> bool:
    found = _SUBJECTS.find(fold(text))
    return bool(found) and any(
        kind == "plug" for cue, _, _ in found for _, kind in _SUBJECTS.meanings[cue]
    )


def _tallies(text: str) -> dict[str, Tally]:
    """How many cues of each kind stand outside quotation marks, by language."""
    folded = fold(_QUOTED.sub(" ", text))
    tallies: dict[str, Tally] = defaultdict(Counter)
    for cues in (_SUBJECTS, _context()):
        # Cues that start at one place count once: "abo" and "abonn" are one word.
        for language, kind, _ in {
            (language, kind, start + (folded[start] == 32))
            for cue, start, _ in cues.find(folded)
            for language, kind in cues.meanings[cue]
        }:
            tallies[language][kind] += 1
    return tallies


def _likeliest(tallies: dict[str, Tally]) -> str:
    ranked = ((tally.total(), language) for language, tally in tallies.items() if language != "any")
    return max(ranked, default=(0, "en"))[1]


def tally(text: str, language: str | None = None) -> Tally:
    """The text's cues in the given language, or else in the one that has most."""
    tallies = _tallies(text)
    found = tallies[language or _likeliest(tallies)]
    found.update(tallies["any"])
    return found


def _subjects(found: Tally) -> int:
    return found["cookie"] + found["pay"] + found["bot"] + found["error"]


def _phrases(found: Tally) -> int:
    return found["formula"] + found["plug"]


def _points(found: Tally) -> float:
    return 1.5 * _subjects(found) + 2 * _phrases(found) + found["site"] + min(found["address"], 3)


def leading_notice(sentences: Iterable[str], glance: str, bare: bool) -> tuple[int, str]:
    """How many of the first sentences make a notice, and the problem of a page with no more.

    The notice is the run whose cues most outweigh its length. `glance` is the text at that end.
    On a `bare` page, one whose title is no headline, a notice need not speak to the reader.
    """
    tallies = _tallies(glance)
    language = _likeliest(tallies)
    seen = tallies[language] + tallies["any"]
    if not (_subjects(seen) or _phrases(seen)) or not (bare or seen["address"] or _phrases(seen)):
        return 0, ""
    total: Tally = Counter()
    notice: Tally = Counter()
    balance = best = 0.0
    length = 0
    for count, sentence in enumerate(sentences, 1):
        found = tally(sentence, language)
        balance += _points(found) * _LETTERS_PER_POINT - size(sentence)
        if found["report"] or balance < best - _PATIENCE:
            break
        total.update(found)
        spoken = found["address"] or _phrases(found) or size(sentence) < _BUTTON
        if balance > best and (bare or spoken or _points(found) > 3):
            best, length, notice = balance, count, total.copy()
    spoken = bare or notice["address"] or _phrases(notice)
    if not spoken or _points(notice) < 4 or _subjects(notice) + 2 * _phrases(notice) < 2 - bare:
        return 0, ""
    return length, PROBLEMS[max(PROBLEMS, key=notice.__getitem__)]


def _cue_share(title: str) -> float:
    folded = fold(title)
    rest = bytearray(folded)
    for _, start, end in _SUBJECTS.find(folded) + _context().find(folded):
        rest[start:end] = b" " * (end - start)
    return 1 - len(rest.replace(b" ", b"")) / max(len(folded.replace(b" ", b"")), 1)


def stock_title_problem(title: str) -> str | None:
    """The problem of a page whose title is little but a set phrase, such as "Page not found"."""
    if title in ("404", "403", "Error", "Forbidden"):
        return PROBLEMS["error"]
    if len(title) > 60 or not has_cue(title):
        return None
    found = tally(title)
    if not found["formula"] or found["howto"] or _cue_share(title) < 0.85:
        return None
    kind = max(PROBLEMS, key=found.__getitem__)
    return PROBLEMS[kind] if found[kind] else "a notice of the website, not an article"


def is_headline(title: str) -> bool:
    """Whether a title tells news, and so could stand without a body."""
    spaced = max(title, default=" ") < "\u0e00" or title.count(" ") > 2
    if (title.count(" ") < 2 if spaced else size(title) < 20) or stock_title_problem(title):
        return False
    found = tally(title)
    if found["howto"] or found["report"]:
        return True
    if found["address"] and _points(found) > found["address"]:
        return False
    return _cue_share(title) < (0.6 if size(title) > 25 else 0.2)


def is_about_websites(title: str, problem: str) -> bool:
    """Whether a headline announces the very subject of what looks like a notice under it."""
    found = tally(title)
    return any(found[kind] for kind in PROBLEMS if PROBLEMS[kind] == problem) or bool(
        found["howto"] and (_subjects(found) or found["site"])
    )
