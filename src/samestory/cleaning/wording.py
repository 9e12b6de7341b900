"""Describes a passage or a title by the cues in it, as named features."""

import re
from collections import Counter
from functools import cache, lru_cache
from math import log, log1p
from typing import NamedTuple

from samestory.cleaning.cues import Cues, fold, size
from samestory.cleaning.titles import looks_like_outlet, shared_share

SUBJECTS = ("error", "cookie", "bot", "pay")
_OF_NOTICES = (*SUBJECTS, "formula", "promo")
_CONTEXT = ("site", "address", "report", "howto", "world")
_QUOTED = re.compile(r'["“„«「][^"“”„«»「」]{1,400}(?:["“”»」]|$)')
_WORD_WITH_NUL = re.compile(r"[^ \u2e80-\uffff]*\0[^ \u2e80-\uffff]*")
_TO_NULS = bytes(byte if byte == 32 else 0 for byte in range(256))
_NAME_OR_NUMBER = re.compile(r"(?<=[^.!?:\s] )[A-ZÀ-ÝА-Я]\w|\d+")
_SENTENCE_BREAK = re.compile(r"[.!?।؟] .|[。！？\n].|[\u0e00-\u0e7f] ")
_LONGEST_TITLE = 200

Features = dict[str, float]


class Wording(NamedTuple):
    """The cues outside quotation marks, in the language that has most."""

    kinds: Counter[str]
    cues: frozenset[str]
    rest: str
    """The folded text, with a NUL for each byte of a cue."""

    @property
    def of_notices(self) -> int:
        return sum(map(self.kinds.__getitem__, _OF_NOTICES))

    @property
    def of_websites(self) -> int:
        return self.of_notices + self.kinds["site"]

    @property
    def cue_share(self) -> float:
        covered = self.rest.count("\0")
        return covered / max(len(self.rest.encode()) - self.rest.count(" "), 1)


@cache
def _cues(*kinds: str) -> Cues:
    return Cues(*kinds)


def has_cue(text: str) -> bool:
    """The cheap gate: whether the text has a word of notices or promos, in any language."""
    return bool(_cues(*_OF_NOTICES).find(fold(text)))


def most_cues(text: str) -> int:
    """A quick upper bound on the cues of websites and of address, whatever their language."""
    return len(_cues(*_OF_NOTICES, "site", "address").find(fold(text)))


def has_promo(text: str) -> bool:
    return bool(_cues("promo").find(fold(text)))


def has_set_phrase(text: str) -> bool:
    kinds = wording(text).kinds
    return bool(kinds["formula"] or kinds["promo"])


@lru_cache(maxsize=2048)  # an outlet repeats its notices
def wording(text: str) -> Wording:
    cues, folded = _cues(*_OF_NOTICES, *_CONTEXT), fold(_QUOTED.sub(" ", text))
    found = [
        (*meaning, *match) for match in cues.find(folded) for meaning in cues.meanings[match[0]]
    ]
    languages = [language for language, *_ in found if language != "any"]
    likeliest = max(sorted(set(languages)), key=languages.count, default="en")
    rest, places, names = bytearray(folded), set(), set()
    for language, kind, cue, start, end in found:
        if language in (likeliest, "any"):
            # Two cues that start at one place are one word.
            places.add((kind, start + (folded[start] == 32)))
            names.add(cues.names[cue])
            if kind != "world":
                rest[start:end] = folded[start:end].translate(_TO_NULS)
    return Wording(Counter(kind for kind, _ in places), frozenset(names), rest.decode())


@lru_cache(maxsize=64)
def title_features(title: str) -> Features:
    title = title[:_LONGEST_TITLE]
    found, opening = wording(title), re.split("[:,|]| [-–] ", title)[0].strip()
    # From Thai upwards, most scripts put no spaces between words.
    spaced = max(title, default=" ") < "\u0e00" or title.count(" ") > 1
    words = title.count(" ") + 1 if spaced else size(title) / 6
    return {
        "length": log1p(size(title)),
        "words": log1p(words),
        "one or two words": words <= 2,
        "share of cues": found.cue_share,
        "words beside cues": log1p(size(_subject(found)) / 6),
        "names and numbers": log1p(len(_NAME_OR_NUMBER.findall(title))),
        "named like an outlet": looks_like_outlet(opening),
        **{kind: log1p(count) for kind, count in found.kinds.items()},
        **{f"cue:{name}": 1.0 for name in found.cues},
    }


def passage_features(passage: str, title: str, site_title: float, is_whole: bool) -> Features:
    """`site_title` is the chance that the title is the website's, and no headline."""
    found, length, headline = wording(passage), max(size(passage), 1), 1 - site_title
    of_title, without_title = wording(title[:_LONGEST_TITLE]), passage.replace(title, "")
    plain = max(map(size, found.rest.split("\0")))
    return {
        "length": log(length),
        "share of cues": found.cue_share,
        "cues of notices": log1p(found.of_notices),
        "cues of one subject": log1p(max(found.kinds[kind] for kind in SUBJECTS)),
        "density of cues": log1p(100 * found.of_websites / length),
        "speaks to the reader": found.kinds["address"] > 0,
        "longest plain stretch": log1p(plain),
        "long plain stretch": min(max(plain - 70, 0) / 50, 3),
        "names and numbers": log1p(100 * len(_NAME_OR_NUMBER.findall(passage)) / length),
        "one sentence": not _SENTENCE_BREAK.search(passage),
        "quotation": _QUOTED.search(passage) is not None,
        "whole body": is_whole,
        "whole body under a site's title": is_whole * site_title * bool(title),
        "no title": not title,
        "takes up the headline": headline * shared_share(without_title, _subject(of_title)),
        "shares the headline's cues": headline * log1p(len(found.cues & of_title.cues)),
        "headline about websites": headline * log1p(of_title.of_websites),
        "headline gives advice": headline * (of_title.kinds["howto"] > 0),
        **{kind: log1p(count) for kind, count in found.kinds.items()},
        **{f"cue:{name}": 1.0 for name in found.cues},
    }


def _subject(title: Wording) -> str:
    return " ".join(_WORD_WITH_NUL.sub(" ", title.rest).split())
