"""Chooses the words of the lexicon and counts how common each is in each language."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import wordfreq

from samestory.article import Article
from samestory.cleaning.language import detect_language
from samestory.models.fast import alphabet as tables
from samestory.models.pretrained import load_pretrained
from samestory.training.fast.alphabet import build_alphabet, fold, is_entry, script_of, words_in

_WORDS_BY_LANGUAGE = {"en": 70_000, "zh": 70_000, "ja": 30_000}
_WORDS_BY_LANGUAGE |= dict.fromkeys(("ar", "de", "ru"), 40_000)
_WORDS_BY_LANGUAGE |= dict.fromkeys(("es", "fr", "it", "ko", "pl", "pt", "tr", "uk"), 28_000)
_WORDS_OF_OTHER_LANGUAGES = 13_000
_LONGEST_WORD = 24
_LEAST_ARTICLES = 3
_CAPITALS_SAY_NOTHING = ("de", "lb", "ka")
# The encoder's vocabulary has few words of Thai and its neighbours.
_UNSPACED_VOCABULARY = "FacebookAI/xlm-roberta-base"


@dataclass
class Vocabulary:
    spellings: dict[str, str]
    """From the folded word to the way it is usually written."""
    zipf: dict[str, dict[str, float]]
    """By language and folded word: log10 of its uses in a billion words."""
    capitalised: dict[str, float]
    """For words common in the news: how often they take a capital within a sentence."""
    words_in_languages: dict[str, set[str]] = field(default_factory=dict)
    """For a city's marked entry: the languages in which its name is an ordinary word."""

    @cached_property
    def highest_zipf(self) -> dict[str, float]:
        highest: dict[str, float] = {}
        for frequencies in self.zipf.values():
            highest.update((w, z) for w, z in frequencies.items() if z > highest.get(w, 0))
        return highest


def choose_vocabulary(
    encoder_name: str,
    news: Sequence[Article],
    translations: Sequence[Article],
    names: Sequence[str],
) -> Vocabulary:
    from transformers import AutoTokenizer

    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, encoder_name)
    written = _count_articles([*news, *translations])
    spellings: dict[str, str] = {}
    _add(spellings, (word for word, count in written.most_common() if count >= 20))
    _add(spellings, sorted(tokenizer.get_vocab(), key=tokenizer.get_vocab().__getitem__))
    _add(spellings, (word for word, count in written.most_common() if count >= _LEAST_ARTICLES))
    pieces = load_pretrained(AutoTokenizer.from_pretrained, _UNSPACED_VOCABULARY).get_vocab()
    _add(spellings, (w for w in sorted(p.lstrip("▁") for p in pieces) if _is_thai_like(w)))

    zipf: dict[str, dict[str, float]] = {}
    for language in sorted(wordfreq.available_languages()):
        common = wordfreq.top_n_list(
            language, _WORDS_BY_LANGUAGE.get(language, _WORDS_OF_OTHER_LANGUAGES)
        )
        frequency = wordfreq.get_frequency_dict(language)
        zipf[language] = {fold(word): 9 + math.log10(frequency[word]) for word in reversed(common)}
        new = [word[:-1] + "ς" if word.endswith("σ") else word for word in common]
        new = [word for word in new if fold(word) not in spellings]
        # These lists are in lower case. The encoder splits the right case into fewer pieces.
        lower = tokenizer(new)["input_ids"]
        upper = tokenizer([word.capitalize() for word in new])["input_ids"]
        cased = zip(new, lower, upper, strict=True)
        _add(spellings, (w.capitalize() if len(up) < len(low) else w for w, low, up in cased))
    _add(spellings, names)
    zipf |= _zipf_of_other_languages(translations, spellings, known=zipf.keys())
    return Vocabulary(spellings, zipf, _capitalised_share(news))


def _add(spellings: dict[str, str], words: Iterable[str]) -> None:
    for word in words:
        if len(word) <= _LONGEST_WORD and is_entry(word):
            spellings.setdefault(fold(word), word)


def _is_unspaced(word: str) -> bool:
    code = ord(word[0]) if word else 0
    return code < tables.SIZE and build_alphabet().classes[code] == tables.UNSPACED


def _is_thai_like(word: str) -> bool:
    return _is_unspaced(word) and script_of(word[0]) not in ("CJK", "HIRAGANA")


def _count_articles(articles: Iterable[Article]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for article in articles:
        counts.update(
            word for word in sorted(set(words_in(article.text))) if not _is_unspaced(word)
        )
    return counts


def _zipf_of_other_languages(
    translations: Sequence[Article], spellings: dict[str, str], known: Iterable[str]
) -> dict[str, dict[str, float]]:
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    covered = {*known, "yue", "hr", "bs", "tl", "no", None}
    for article in translations:
        if article.lang not in covered:
            for run in words_in(fold(article.text)):
                uses[str(article.lang)].update(_segment(run, spellings))
    return {
        language: {w: 9 + math.log10(n / counts.total()) for w, n in counts.items() if n >= 3}
        for language, counts in sorted(uses.items())
    }


def _segment(run: str, spellings: dict[str, str]) -> Iterable[str]:
    if not _is_unspaced(run):
        yield run
        return
    while run:
        sizes = range(min(len(run), _LONGEST_WORD), 1, -1)
        size = next((size for size in sizes if run[:size] in spellings), 1)
        yield run[:size]
        run = run[size:]


def _capitalised_share(news: Sequence[Article]) -> dict[str, float]:
    uses: Counter[str] = Counter()
    capitals: Counter[str] = Counter()
    for article in news:
        if detect_language(article) in _CAPITALS_SAY_NOTHING:
            continue
        chunks = article.text.split(" ")
        for before, chunk in pairwise(chunks):
            words = words_in(chunk)
            if before[-1:].isalpha() and words and words[0].lower() != words[0].upper():
                uses[fold(words[0])] += 1
                capitals[fold(words[0])] += words[0][0].isupper()
    return {word: capitals[word] / count for word, count in uses.items() if count >= 3}
