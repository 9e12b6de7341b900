"""Tell a website talking to its visitor from a reporter writing about websites.

A notice is dense with the words of cookies, subscriptions, bot checks or errors, and it speaks to
the reader or uses a set phrase. A report puts such words in quotation marks and attributes them.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from samestory.cleaning.cues import Cues, fold, letters, size, words
from samestory.cleaning.titles import looks_like_outlet, speaks_of

PROBLEMS = {
    "error": "an error page, not an article",
    "cookie": "a cookie notice, not an article",
    "bot": "a bot check, not an article",
    "pay": "a paywall or sign-in notice, not an article",
}
GLANCE = 180
"""How many characters at each end of a body are searched before anything costlier is done."""

_QUOTED = re.compile(r'["“„«「][^"“”„«»「」]{1,400}(?:["“”»」]|$)')
_TO_NULS = bytes(byte if byte == 32 else 0 for byte in range(256))
_WORD_WITH_NUL = re.compile(r"[^ \u2e80-\uffff]*\0[^ \u2e80-\uffff]*")
_NAME = r"\S+(?: \S+){0,2}"
_FAILURE = re.compile(rf"(?:{_NAME}: )?([\w ]+?)(?: \d{{3,4}})?!?(?: [-–|] {_NAME})?")
_LETTERS_PER_POINT = 40
_LETTERS_PER_ADDRESS = 170
_PATIENCE = 300
_PLAIN = (65, 125)
"""This many letters without a cue are the report: at the very end, and once a notice has begun."""
_BUTTON = 30
_BARE_TEXT = 180
_SHORT_WALL = 450
_SHORT_PAGE = 900
_SHORT_TITLE = 40

_CONTEXT = ("site", "address", "report", "howto")
_SUBJECTS = Cues(*PROBLEMS, "formula", "promo")

Matches = set[tuple[str, str, int]]
Tally = dict[str, int]
_NO_CUES = dict.fromkeys([*PROBLEMS, "formula", "promo", *_CONTEXT], 0)


@cache
def _context() -> Cues:
    return Cues(*_CONTEXT)


def has_cue(text: str) -> bool:
    """The cheap gate: whether the text has a word of walls or promos, in any language."""
    return bool(_SUBJECTS.find(fold(text)))


def has_promo(text: str) -> bool:
    found = _SUBJECTS.find(fold(text))
    return bool(found) and any(
        kind == "promo" for cue, _, _ in found for _, kind in _SUBJECTS.meanings[cue]
    )


@lru_cache(maxsize=2048)  # an outlet repeats its notices
def _matches(text: str) -> Matches:
    """The language, kind and place of each cue outside quotation marks."""
    folded = fold(_QUOTED.sub(" ", text))
    # Two cues that start at one place are one word.
    return {
        (language, kind, start + (folded[start] == 32))
        for cues in (_SUBJECTS, _context())
        for cue, start, _ in cues.find(folded)
        for language, kind in cues.meanings[cue]
    }


def _likeliest(matches: Matches) -> str:
    languages = [language for language, _, _ in matches if language != "any"]
    return max(sorted(set(languages)), key=languages.count, default="en")


def _count(matches: Matches, language: str) -> Tally:
    found = _NO_CUES.copy()
    for written_in, kind, _ in matches:
        if written_in in (language, "any"):
            found[kind] += 1
    return found


def tally(text: str) -> Tally:
    """How many cues of each kind the text holds, in the language that has most."""
    matches = _matches(text)
    return _count(matches, _likeliest(matches))


def _subjects(found: Tally) -> int:
    return found["cookie"] + found["pay"] + found["bot"] + found["error"]


def _phrases(found: Tally) -> int:
    return found["formula"] + found["promo"]


def _points(found: Tally) -> float:
    return 1.5 * _subjects(found) + 2 * _phrases(found) + found["site"] + min(found["address"], 3)


def leading_notice(sentences: Iterable[str], glance: str, bare: bool) -> tuple[int, str]:
    """How many of the first sentences make a notice, and the problem of a page with no more.

    The notice is the run whose cues most outweigh its length. `glance` is the text at that end.
    On a `bare` page a notice need not speak to the reader.
    """
    matches = _matches(glance)
    language = _likeliest(matches)
    seen = _count(matches, language)
    if not (_phrases(seen) or (_subjects(seen) and (bare or seen["address"] or _points(seen) > 3))):
        return 0, ""
    total = notice = _NO_CUES | {"spoken": 0, "letters": 0}
    balance = best = 0.0
    length = plain = 0
    for count, sentence in enumerate(sentences, 1):
        if sentence == "\n":
            continue
        found, span = _count(_matches(sentence), language), size(sentence)
        balance += _points(found) * _LETTERS_PER_POINT - span
        plain = 0 if _points(found) else plain + span
        if found["report"] or balance < best - _PATIENCE or plain > _PLAIN[bool(best) or bare]:
            break
        # A set phrase speaks to the reader when it stands alone, as on a button.
        found["spoken"] = found["address"] + found["promo"] + (span < _BUTTON) * found["formula"]
        found["letters"] = span
        total = {kind: number + found[kind] for kind, number in total.items()}
        if balance > best and (bare or found["spoken"] or span < _BUTTON or _points(found) >= 3):
            best, length, notice = balance, count, total
    subjects = _subjects(notice) + 2 * _phrases(notice)
    if bare:
        certain = subjects > 0 and _points(notice) >= 3.5
    else:
        spoken = notice["spoken"] * _LETTERS_PER_ADDRESS >= notice["letters"]
        supported = subjects > 1 or (subjects > 0 and notice["site"] > 0)
        certain = spoken and supported and _points(notice) >= 4
    return (length, _problem(notice)) if certain else (0, "")


def page_problem(title: str, text: str) -> str | None:
    """The problem of a short page on which title and text together only talk to the visitor."""
    if size(text) > _SHORT_PAGE or not 0 < size(title) < _SHORT_TITLE:
        return None
    found = tally(f"{title}\n{text}")
    topical = _subjects(found) + _phrases(found)
    if not found["address"] or not (topical or found["site"] > 1):
        return None
    if _points(found) < 3 or not _is_dense(found, title + text):
        return None
    if is_headline(title) and (stands_alone(title) or _points(found) < 7):
        return None
    return None if is_brief(title, text) else _problem(found)


def hides_report(title: str, text: str) -> bool:
    """Whether a short body talks to the visitor about the site, and not of its headline's news."""
    if size(text) > _SHORT_WALL or speaks_of(text, title):
        return False
    found = tally(text)
    topical = _subjects(found) + _phrases(found) > 0
    if found["address"] < 2 or _points(found) < (3.5 if topical else 5):
        return False
    return _is_dense(found, text) and stands_alone(title) and not announces(title, text)


def _is_dense(found: Tally, text: str) -> bool:
    return not found["report"] and _points(found) * _LETTERS_PER_POINT * 1.25 >= size(text)


def could_be_notice(text: str) -> bool:
    """A loose test, for the remains of a paragraph that is mostly notice."""
    found = tally(text)
    return not found["report"] and _points(found) * _LETTERS_PER_POINT * 2.5 >= size(text)


def _problem(found: Tally) -> str:
    kind = max(PROBLEMS, key=found.__getitem__)
    return PROBLEMS[kind] if found[kind] else "a notice of the website, not an article"


def _without_cues(folded: bytes) -> bytearray:
    """The text with a NUL for each byte of a cue."""
    rest = bytearray(folded)
    for _, start, end in _SUBJECTS.find(folded) + _context().find(folded):
        rest[start:end] = folded[start:end].translate(_TO_NULS)
    return rest


def _cue_share(title: str) -> float:
    folded = fold(title)
    total = len(folded) - folded.count(b" ")
    return _without_cues(folded).count(0) / total if total else 1


def is_brief(title: str, text: str) -> bool:
    """Whether a text with a wall's words, as on an expired passport, is its title's own news.

    It takes up the title's subject, and hardly mentions a website.
    """
    found = tally(text)
    if _phrases(found) or found["cookie"] or found["bot"] > 1 or found["site"] > 2:
        return False
    if looks_like_outlet(title) or tally(title)["address"]:
        return False
    subject = _WORD_WITH_NUL.sub(" ", _without_cues(fold(title[:200])).decode()).strip()
    return speaks_of(text.replace(title, ""), subject)


def stock_title_problem(title: str) -> str | None:
    """The problem of a page whose title is little but a set phrase, such as "Page not found"."""
    if title in ("404", "403", "Error", "Forbidden"):
        return PROBLEMS["error"]
    if len(title) > 60 or not has_cue(title):
        return None
    if (match := _FAILURE.fullmatch(title)) and letters(match[1]) in words("failure"):
        return PROBLEMS["error"]
    found = tally(title)
    if not found["formula"] or found["howto"] or _cue_share(title) < 0.85:
        return None
    return _problem(found)


@lru_cache(maxsize=16)
def is_headline(title: str) -> bool:
    """Whether a title tells news, and so could stand without a body."""
    # From Thai upwards, most scripts put no spaces between words.
    spaced = max(title, default=" ") < "\u0e00" or title.count(" ") > 1
    spaces = title.count(" ") if spaced else 2
    if spaces < 2 or (spaces == 2 and size(title) < 26) or stock_title_problem(title):
        return False
    found = tally(title)
    if found["howto"] or found["report"]:
        return True
    if found["address"] and (_points(found) > found["address"] or size(title) < _SHORT_TITLE):
        return False
    return _cue_share(title) < (0.6 if size(title) > 25 else 0.2)


def is_bare(title: str, text: str) -> bool:
    """Whether a page has a wall's title, or hardly any text under a title that is no headline."""
    if size(text) < _BARE_TEXT:
        return bool(title) and not is_headline(title)
    return len(text) < 2 * _SHORT_PAGE and stock_title_problem(title) is not None


def stands_alone(title: str) -> bool:
    """Whether a title is news even above a wall, where a hint of the website is enough to doubt."""
    if not is_headline(title) or looks_like_outlet(re.split("[:,|]| [-–] ", title)[0].strip()):
        return False
    found = tally(title)
    if found["howto"] or found["report"] or size(title) > 55:
        return True
    doubt = _points(found) if size(title) < _SHORT_TITLE else _points(found) - 1
    return doubt < 1.5


def announces(title: str, passage: str) -> bool:
    """Whether a passage that reads like a notice is what its headline promises, such as advice."""
    found = tally(title)
    if found["howto"]:
        return bool(_subjects(found) or found["site"])
    return bool(_subjects(found)) and speaks_of(passage.replace(title, ""), title)
