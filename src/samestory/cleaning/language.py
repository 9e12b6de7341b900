"""Detect an article's language."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from samestory.article import Article
from samestory.cleaning.detector import detect, known_languages

_SAMPLE = 300
_SHORT = 150
"""In fewer characters, a few names can pass for another language."""
_MAIN_SHARE = 0.75
_FEWEST_ARTICLES = 5
_RARE_SHARE = 0.002
_WIDESPREAD = "ar de en es fa fr hi id it ja ko nl pl pt ru tr uk vi zh"
_KANA = re.compile("[\u3041-\u30fa]")

LanguageCounts = Mapping[tuple[str | None, str | None], int]
"""How many articles each source has in each detected language."""


def detect_language(article: Article) -> str | None:
    """The ISO 639 code of the article's language; None where there are no words and no hint.

    The hint in `lang` holds unless the text clearly disagrees.
    """
    hint = (article.lang or "").replace("_", "-").partition("-")[0].lower() or None
    text = _sample(article)
    found = detect(text)
    if found == "ja" and hint != "ja" and not _KANA.search(text):
        found = "zh"
    if not found or not hint or found == hint:
        return found or hint or detect(text, "en")
    if hint not in known_languages():
        # A detector takes a language that it does not know for some neighbour.
        return hint if len(hint) == 2 and found not in _WIDESPREAD.split() else found
    return found if detect(text, hint, surely=len(text) < _SHORT) == found else hint


def detect_in_collection(
    articles: Sequence[Article], earlier: LanguageCounts | None = None
) -> list[str | None]:
    """The same, with a second look at each short text that its collection makes unlikely."""
    found = list(map(detect_language, articles))
    counts = Counter(zip((article.source for article in articles), found, strict=True))
    usual = UsualLanguages(counts + Counter(earlier))
    return list(map(usual.reconsider, articles, found))


class UsualLanguages:
    """What a collection and its outlets mostly write in.

    A few headlines in a thousand are misread, which would give an English collection 30 languages.
    """

    def __init__(self, counts: LanguageCounts) -> None:
        everyone: Counter[str | None] = Counter()
        by_source: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
        for (source, code), count in counts.items():
            everyone[code] += count
            by_source[source][code] += count
        self._main = _main_language(everyone)
        self._common = {code for code, n in everyone.items() if n > _RARE_SHARE * everyone.total()}
        self._of_source = {source: _main_language(own) for source, own in by_source.items()}

    def reconsider(self, article: Article, found: str | None) -> str | None:
        """The article's language, given what `detect_language` found."""
        usual = self._of_source.get(article.source) or self._main
        if not usual or found == usual or article.lang or len(_sample(article)) >= _SHORT:
            return found
        # A headline of little but names says nothing for English, even with a hint.
        if found not in self._common and self._main == "en" and _sample(article).isascii():
            return usual
        return detect_language(replace(article, lang=usual))


def _main_language(counts: Counter[str | None]) -> str | None:
    code, count = max(counts.items(), key=lambda item: item[1], default=(None, 0))
    return code if count >= max(_MAIN_SHARE * counts.total(), _FEWEST_ARTICLES) else None


def _sample(article: Article) -> str:
    return f"{article.title[:_SAMPLE]} {(article.text or article.description)[:_SAMPLE]}"
