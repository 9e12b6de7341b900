"""A sentence or two that tell more than the headline, taken from a story's articles."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher

from samestory.article import Article
from samestory.cleaning.datelines import split_dateline
from samestory.models.sentences import split_sentences
from samestory.monitor.messages import one_line

# In columns of text, where a Chinese character takes two.
_SHORTEST, _ENOUGH, _LONGEST = 40, 110, 240
_CHARACTERS_READ = 1000
_REPEATED = 0.8
_CREDIT = re.compile(r"^[(（〔【\[][^)）〕】\]]{2,40}[)）〕】\]]\s*")
_ENDS = re.compile(r"""(?<!\.)[.!?。！？।؟۔]["'”’»」』）)]*$""")


def summary_of(headline: str, articles: Sequence[Article], lang: str | None) -> str | None:
    """An opening of whole sentences that fits, or else one cut to fit. The articles whose titles
    are most like the headline are asked first."""
    openings = [
        opening
        for article in sorted(articles, key=lambda a: -_likeness(a.title, headline))
        if article.lang == lang
        for text in (article.description, article.text)
        if _width(opening := _opening(text, headline, article.title)) >= _SHORTEST
    ]
    whole = (each for each in openings if _width(each) <= _LONGEST and _ENDS.search(each))
    return next(whole, None) or next(map(_cut, openings), None)


def _opening(text: str, *headlines: str) -> str:
    taken = ""
    text = _CREDIT.sub("", (split_dateline(text) or ("", text))[1])
    for sentence in map(one_line, split_sentences(text[:_CHARACTERS_READ])):
        if any(_likeness(sentence, headline) > _REPEATED for headline in headlines):
            continue
        if not taken:
            taken = sentence
            continue
        both = taken + ("" if _width(taken[-1]) == 2 else " ") + sentence
        fits = _width(taken) < _ENOUGH and _width(both) <= _LONGEST
        return both if fits and _ENDS.search(taken) and _ENDS.search(sentence) else taken
    return taken


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.casefold(), other.casefold()).ratio()


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _cut(text: str) -> str:
    return one_line(text, len(text) * _LONGEST // _width(text))
