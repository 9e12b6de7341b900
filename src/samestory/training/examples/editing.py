"""Finds the facts and names in real articles, and replaces them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samestory.article import Article
from samestory.models.fast.encoding import readable_text
from samestory.models.fast.key_terms import terms_of
from samestory.models.fast.model import Reader
from samestory.models.protocol import TermKind

DIGITS = re.compile(r"[0-9]+")
_YEAR = re.compile(r"(?:19|20)[0-9][0-9]")
_CHARACTERS = 5000  # more than the model reads


class Fact(NamedTuple):
    kind: int
    group: int
    value: float
    strength: int
    written: str


class Mention(NamedTuple):
    id: int
    kind: int
    weight: float
    in_title: bool
    written: str


@dataclass(frozen=True)
class Reading:
    language: int
    facts: list[Fact]
    terms: list[Mention]

    def of_kinds(self, *kinds: int) -> list[Mention]:
        return [term for term in self.terms if term.kind in kinds]


def read_closely(articles: Sequence[Article], reader: Reader) -> list[Reading]:
    readings = []
    for start in range(0, len(articles), 1000):
        batch = list(articles[start : start + 1000])
        encoding, spans = reader.read_batch(batch)
        terms = terms_of(encoding, None, reader.lexicon)
        columns = (terms.ids, terms.kinds, terms.weights, terms.in_title, spans.terms)
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        for row, (first, last) in enumerate(pairwise(terms.starts)):
            text = readable_text(batch[row])[0]
            stated = zip(encoding.facts[row].tolist(), spans.facts[row].tolist(), strict=True)
            readings.append(
                Reading(
                    int(encoding.summaries["language"][row]),
                    [Fact(k, g, v, s, text[i:j]) for (v, g, k, s), (i, j) in stated if s],
                    [Mention(n, k, w, t, text[i:j]) for n, k, w, t, (i, j) in rows[first:last]],
                )
            )
    return readings


class Editor:
    """Replaces facts and names with others of their kind, from articles in the same language."""

    def __init__(self, readings: Iterable[Reading], rng: np.random.Generator) -> None:
        self._rng = rng
        facts_seen: defaultdict[tuple[int, ...], dict[str, Fact]] = defaultdict(dict)
        self._names: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        for reading in readings:
            for fact in reading.facts:
                facts_seen[reading.language, fact.kind, fact.group][fact.written] = fact
            for term in reading.of_kinds(TermKind.NAME, TermKind.PLACE):
                self._names[reading.language, term.kind].append(term.written)
        self._facts = {key: list(found.values()) for key, found in facts_seen.items()}

    def other_facts(self, chosen: Iterable[Fact], language: int) -> dict[str, str]:
        changes = {}
        for fact in chosen:
            pool = self._facts[language, fact.kind, fact.group]
            drawn = (pool[row] for row in self._rng.integers(len(pool), size=6))
            if other := next((found for found in drawn if found.value != fact.value), None):
                changes[fact.written] = other.written
        return changes

    def other_names(self, chosen: Iterable[Mention], language: int) -> dict[str, str]:
        pools = ((term.written, self._names[language, term.kind]) for term in chosen)
        return {written: pool[self._rng.integers(len(pool))] for written, pool in pools}


def _edited(
    article: Article, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]
) -> Article:
    title, description, text = (
        pattern.sub(new, part[:_CHARACTERS])
        for part in (article.title, article.description, article.text)
    )
    return replace(article, title=title, description=description, text=text)


def rewritten(article: Article, changes: dict[str, str]) -> Article:
    if not changes:
        return article
    olds = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    pattern = re.compile(f"(?<![0-9A-Za-z])(?:{olds})(?![0-9a-z])")
    return _edited(article, pattern, lambda match: changes[match[0]])


def renumbered(
    article: Article, rng: np.random.Generator, share: float, keep: Iterable[str] = ()
) -> Article:
    changed: dict[str, str] = {
        digits: digits for written in keep for digits in DIGITS.findall(written)
    }

    def other(match: re.Match[str]) -> str:
        digits = match[0]
        if digits not in changed:
            value = int(digits[:9])
            if value and not _YEAR.fullmatch(digits) and rng.random() < share:
                value = int(value * rng.uniform(0.5, 1.6)) + int(rng.integers(1, 4))
            changed[digits] = str(value).zfill(len(digits))
        return changed[digits]

    return _edited(article, DIGITS, other)
