"""Tell a website talking to its visitor from a reporter writing about websites.

Two logistic regressions over the features of wording.py decide: whether a passage is a notice, and
whether a title is the site's own. `python -m samestory.training.notices` fits their weights.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from math import tanh
from pathlib import Path

from samestory.cleaning.cues import letters, size, words
from samestory.cleaning.wording import (
    SUBJECTS,
    Features,
    has_cue,
    has_set_phrase,
    most_cues,
    passage_features,
    title_features,
    wording,
)

WEIGHTS_FILE = Path(__file__).with_name("notices.json")
PROBLEMS = {
    "error": "an error page, not an article",
    "cookie": "a cookie notice, not an article",
    "bot": "a bot check, not an article",
    "pay": "a paywall or sign-in notice, not an article",
}
LONGEST_PAGE = 1500
"""A longer body is not judged as a whole, but from its ends."""

_NAME = r"\S+(?: \S+){0,2}"
_FAILURE = re.compile(rf"(?:{_NAME}: )?([\w ]+?)(?: \d{{3,4}})?!?(?: [-–|] {_NAME})?")
_DOUBTFUL_TITLE = 0.3
_SHORT_PAGE = 450
_LETTERS_FOR_A_CUE = 150
_PLAIN = 65
"""So many letters without a cue end a notice."""


@dataclass(frozen=True)
class Classifier:
    """The weights of each regression by feature. A logit above 0 says yes."""

    title: Features
    passage: Features

    def site_title(self, title: str) -> float:
        """The chance that a title is a website's own, and no headline."""
        return 0.5 + tanh(logit(self.title, title_features(title)) / 2) / 2 if title else 1.0

    def is_headline(self, title: str) -> bool:
        """Whether a title tells news, and so can stand without a body."""
        return self.site_title(title) < _DOUBTFUL_TITLE

    def features(self, passage: str, title: str, is_whole: bool) -> Features:
        return passage_features(passage, title, self.site_title(title), is_whole)

    def notice(self, passage: str, title: str, is_whole: bool) -> float:
        return logit(self.passage, self.features(passage, title, is_whole))


def logit(weights: Features, features: Features) -> float:
    return weights["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())


@cache
def classifier() -> Classifier:
    return Classifier(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def is_headline(title: str) -> bool:
    return classifier().is_headline(title)


def may_be_a_page(text: str) -> bool:
    """The gate before a whole body is judged. Nearly all real ones stop here."""
    if len(text) > LONGEST_PAGE or (len(text) > _SHORT_PAGE and not has_cue(text[:_SHORT_PAGE])):
        return False
    too_few = 1 + size(text) // _LETTERS_FOR_A_CUE
    if most_cues(text) <= too_few:
        return False
    found = wording(text)
    return found.of_websites > 0 and found.of_websites + found.kinds["address"] > too_few


def page_problem(text: str, title: str) -> str | None:
    """The problem of a body that is nothing but a notice."""
    if not may_be_a_page(text):
        return None
    found = wording(text)
    # Two stray cues are common in real text. They count only under a title of the site's own.
    is_thin = found.of_websites + found.kinds["address"] <= 2 and not has_set_phrase(text)
    if is_thin and (not title or is_headline(title)):
        return None
    return problem_of(text) if classifier().notice(text, title, True) > 0 else None


def may_hold_a_notice(end: str) -> bool:
    """The gate before the sentences at one end of a body are read."""
    if not has_cue(end):
        return False
    found = wording(end)
    return has_set_phrase(end) or found.of_websites + found.kinds["address"] > 2


def openings(sentences: Iterable[str]) -> Iterator[int]:
    """Each number of first sentences that could make a notice."""
    plain = 0
    for count, sentence in enumerate(sentences, 1):
        found = wording(sentence)
        cues = found.of_websites + found.kinds["address"]
        plain = 0 if cues else plain + size(sentence)
        if found.kinds["report"] or plain > _PLAIN:
            return
        if cues:
            yield count


def problem_of(notice: str) -> str:
    kinds = wording(notice).kinds
    kind = max(SUBJECTS, key=kinds.__getitem__)
    return PROBLEMS[kind] if kinds[kind] else "a notice of the website, not an article"


def stock_title_problem(title: str) -> str | None:
    """The problem of a page whose title is little but a set phrase, such as "Page not found"."""
    if title in ("404", "403", "Error", "Forbidden"):
        return PROBLEMS["error"]
    if len(title) > 60 or not has_cue(title):
        return None
    if (match := _FAILURE.fullmatch(title)) and letters(match[1]) in words("failure"):
        return PROBLEMS["error"]
    found = wording(title)
    is_stock = found.kinds["formula"] and not found.kinds["howto"] and found.cue_share >= 0.85
    return problem_of(title) if is_stock else None
