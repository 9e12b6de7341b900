"""Which articles match a query, and by which of their words. Searches and alerts both ask here."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from samestory.errors import InputError
from samestory.models.protocol import Rows
from samestory.store import records
from samestory.store.browse.catalog import Mask, catalog
from samestory.store.browse.filters import articles_of, names_meant
from samestory.store.search import words
from samestory.store.search.query import AllOf, AnyOf, Field, Phrase, Query, Words, parts_of
from samestory.store.search.terms import Sense, Term, read_terms
from samestory.store.session import Session

# A word belongs to each language that uses it at least this often, next to the one that most does.
_OWN_SHARE = 0.25
# Or in this share of its articles, however often another does.
_SURELY_OWN = 0.05
_NAME_SHARE = 0.03
_TOO_COMMON_ZIPF = 6
_ARTICLES_SAMPLED = 100
_SPELLINGS_SHOWN = 3
_TEXTS_KEPT = 2000
_NOUNS_HAVE_CAPITALS = ("de", "lb")


class Mark(NamedTuple):
    """A matching word's place in `indexed_text`, with its two parts joined by a line break."""

    start: int
    end: int
    text: str


class _Text(NamedTuple):
    given: str
    plain: str
    words: list[list[int]]
    """Each one's start, end, id, stem and country."""


@dataclass
class Found:
    matches: Mask
    """For each of the matcher's articles."""
    keys: Rows
    terms: dict[Term, Mask] = field(default_factory=dict)
    """The terms that the query asks for, each with the articles that have it."""


class Matcher:
    """Matches queries against the articles with these keys, or against all."""

    def __init__(self, session: Session, among: Iterable[int] | None = None) -> None:
        self._session, self._db, self._catalog = session, session.db, catalog(session.db)
        self._rows: Rows | slice = (
            slice(None) if among is None else np.unique(self._catalog.rows_of(among))
        )
        self._keys = self._catalog.keys[self._rows]
        self._first = int(self._keys[0]) if among is not None and len(self._keys) else 0
        self._first_row = int(np.searchsorted(self._catalog.keys, self._first))
        self._languages = self._catalog.labels("lang")
        self._lang = self._languages.by_origin[self._catalog.origin[self._rows]]
        self._read: dict[str, list[Term]] = {}
        self.names: list[str] = []
        """The common words that were taken for names, and so were not translated."""
        self.unknown: list[str] = []
        """The outlets and languages asked for that no article has."""
        # The alerts of one store ask for many of the same words.
        self._term, self._spelt_keys = cache(self._term), cache(self._spelt_keys)  # type: ignore[method-assign]
        self._usage, self._is_name = cache(self._usage), cache(self._is_name)  # type: ignore[method-assign]
        self._texts: LRUCache[int, _Text] = LRUCache(_TEXTS_KEPT)

    def find(self, queries: Sequence[Query]) -> list[Found]:
        texts = list({text: None for query in queries for text in _texts(query)})
        self._read.update(zip(texts, read_terms(self._session.model, texts), strict=True))
        found = []
        for query in queries:
            terms: dict[Term, Mask] = {}
            matches = self._match(query, False, terms)
            found.append(Found(matches, self._keys[matches], terms))
        return found

    def terms(self, text: str) -> list[Term]:
        """Those of a text that `find` has met, without the minor ones."""
        return [term for term in self._read[text] if not term.is_minor]

    def evidence(self, terms: Sequence[Term]) -> NDArray[np.float64]:
        """For each article, the rarity of the terms that it has. Half of it is for the title."""
        total, limit = np.zeros(len(self._keys)), len(self._keys) + 2
        for term in terms:
            has = self._term(term, False)
            rarity = np.log(limit / (has.sum() + 1)) / np.log(limit)
            total[has] += rarity / 2
            total[self._term(term, True)] += rarity / 2
        return total

    def is_foreign(self, terms: Sequence[Term]) -> Mask:
        """Which articles are in a language that uses none of the terms."""
        own = np.any([self._own_languages(" ".join(term.spellings)) for term in terms], 0)
        foreign: Mask = ~own[self._lang]
        return foreign

    def title_share(self, found: Found) -> NDArray[np.float64]:
        """For each matching article, the share of its matching terms that its title has."""
        if not (found.terms and self._catalog.has_body[self._rows][found.matches].any()):
            return np.ones(len(found.keys))
        in_title = sum(self._term(term, True)[found.matches] * 1.0 for term in found.terms)
        anywhere = sum(mask[found.matches] * 1 for mask in found.terms.values())
        return np.asarray(in_title / np.maximum(anywhere, 1))

    def words(self, found: Found, key: int) -> list[str]:
        """The words by which an article matches, as it spells them."""
        return distinct_words(self.marks(found, key))

    def marks(self, found: Found, key: int) -> list[Mark]:
        self.load([key])
        text, place, spans = self._texts[key], np.searchsorted(self._keys, key), set()
        for term in (term for term, has in found.terms.items() if has[place]):
            spelt = [m.span() for s in term.spellings for m in _pattern(s).finditer(text.plain)]
            spans.update(spelt)
            for sense in term.senses:
                ids = {sense.id, sense.country, *sense.equivalents} - {-1}
                same = [
                    (start, end)
                    for start, end, id_, stem, country in text.words
                    if country in ids or (id_ in ids and (stem == sense.stem or not spelt))
                ]
                if not (spelt or same):
                    same = [match.span() for match in _pattern(sense.text).finditer(text.plain)]
                shown = [*dict.fromkeys(text.plain[a:b] for a, b in same)][:_SPELLINGS_SHOWN]
                spans.update((a, b) for a, b in same if text.plain[a:b] in shown)
        marks: list[Mark] = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if not marks or start >= marks[-1].end:
                marks.append(Mark(start, end, text.given[start:end]))
        return marks

    def text(self, key: int) -> str:
        """What `marks` points into."""
        self.load([key])
        return self._texts[key].given

    def load(self, keys: Iterable[int]) -> None:
        """Read articles for `words` and `marks`, which is quicker for many at once."""
        if not (keys := [key for key in keys if key not in self._texts][:_TEXTS_KEPT]):
            return
        articles = records.articles(self._db, keys, whole=True)
        texts = ["\n".join(words.indexed_text(article)) for article in articles.values()]
        read, ids, stems, countries = words.meanings(self._session.model, texts)
        rows = np.column_stack([read.spans, ids, stems, countries]).tolist()
        for key, text, (first, last) in zip(articles, texts, pairwise(read.starts), strict=True):
            self._texts[key] = _Text(text, _plain(text), rows[first:last])

    def _match(self, query: Query, in_title: bool, asked: dict[Term, Mask]) -> Mask:
        if isinstance(query, Words | Phrase):
            terms = self._read[query.text] if isinstance(query, Words) else [Term((query.text,))]
            terms = sorted(terms, key=lambda term: term.is_minor)
            return self._all(self._asked(term, in_title, asked) for term in terms)
        if isinstance(query, AllOf):
            return self._all(self._match(part, in_title, asked) for part in query.parts)
        if isinstance(query, AnyOf):
            return ~self._all(
                ~mask for mask in [self._match(p, in_title, asked) for p in query.parts]
            )
        if not isinstance(query, Field):
            return ~self._match(query.part, in_title, {})
        if query.name == "title":
            return self._match(query.part, True, asked)
        return self._labelled(query.name, query.part)

    def _labelled(self, by: str, query: Query) -> Mask:
        if isinstance(query, Words | Phrase):
            if not names_meant(self._catalog, by, query.text):
                self.unknown.append(f"{by}:{query.text}")
            return articles_of(self._catalog, by, query.text, self._rows)
        if isinstance(query, AnyOf):
            return ~self._all(~self._labelled(by, part) for part in query.parts)
        raise InputError(f"After {by}: comes one name, or several as in {by}:(a OR b).")

    def _all(self, masks: Iterable[Mask]) -> Mask:
        matches = np.ones(len(self._keys), np.bool_)
        for mask in masks:
            matches &= mask
            if not matches.any():
                break
        return matches

    def _asked(self, term: Term, in_title: bool, asked: dict[Term, Mask]) -> Mask:
        has = self._term(term, in_title)
        if not term.is_minor:
            asked[term] = has
        return has

    def _term(self, term: Term, in_title: bool) -> Mask:
        spelt = self._mask(self._spelt_keys(term.spellings, in_title, self._first))
        if term.is_minor:
            return spelt | ~self._own_languages(term.spellings[0])[self._lang]
        if not term.senses:
            return spelt
        return spelt | self._all(self._sense(sense, in_title) for sense in term.senses)

    def _sense(self, sense: Sense, in_title: bool) -> Mask:
        def having(*ids: int, **form: Any) -> Mask:
            return self._mask(words.with_meanings(self._db, ids, in_title, self._first, **form))

        spelt = self._mask(self._spelt_keys((sense.text,), in_title, self._first))
        if sense.country >= 0:
            return spelt | having(sense.country, sense.id)
        if sense.id < 0 or not (alike := having(sense.id, *sense.equivalents) & ~spelt).any():
            return spelt
        # With so common a meaning, it may be another language's word: "dole" is no form of "down".
        inflected = having(sense.id, stem=sense.stem) if sense.zipf < _TOO_COMMON_ZIPF else spelt
        translated: Mask = alike & ~self._own_languages(sense.text)[self._lang]
        if sense.is_name:
            return spelt | inflected | (translated & having(sense.id, as_name=True))
        at_home: Mask = self._lang == self._usage(sense.text).argmax()
        is_in_doubt = sense.may_be_name and (alike & ~at_home).any()
        if is_in_doubt and self._is_name(sense.text, sense.zipf):
            return spelt | (inflected & at_home)
        return spelt | inflected | translated

    def _usage(self, word: str) -> NDArray[np.float64]:
        """By language, the share of the store's articles that have the word."""
        known, (names, by_origin) = self._catalog, self._languages
        rows = known.rows_of(self._spelt_keys((word,), False, 0))
        articles = np.bincount(by_origin, known.articles_by_origin, len(names))
        using = np.bincount(by_origin[known.origin[rows]], minlength=len(names))
        # A few headlines that were taken for another language say little about that language.
        return using / (articles + 1 + len(known) / len(names))

    def _own_languages(self, word: str) -> Mask:
        usage = self._usage(word)
        own: Mask = (usage > 0) & (usage >= min(_OWN_SHARE * usage.max(), _SURELY_OWN))
        own[0] = usage.any()  # an article of no known language is not translated into
        return own

    def _is_name(self, word: str, zipf: float) -> bool:
        """Whether the store's articles give the word a capital where a common word has none."""
        known, (names, by_origin) = self._catalog, self._languages
        home = int(self._usage(word).argmax())
        if names[home] in _NOUNS_HAVE_CAPITALS:
            return False
        rows = known.rows_of(self._spelt_keys((word,), False, 0))
        keys = known.keys[rows[by_origin[known.origin[rows]] == home]]
        sample = keys[:: len(keys) // _ARTICLES_SAMPLED + 1]
        uses: Counter[str] = Counter()
        for article in records.articles(self._db, sample, whole=True).values():
            uses.update(set(_cases(word, "\n".join(words.indexed_text(article)))))
        # Citi is Latvian for "other". What is that common would be in small letters somewhere.
        if uses["capital"] > _NAME_SHARE * uses.total() or (zipf >= _TOO_COMMON_ZIPF and not uses):
            self.names.append(word)
        return word in self.names

    def _spelt_keys(self, phrases: tuple[str, ...], in_title: bool, first: int) -> Rows:
        return words.with_phrases(self._db, phrases, in_title, first)

    def _mask(self, keys: Rows) -> Mask:
        mask = np.zeros(len(self._catalog) - self._first_row, np.bool_)
        mask[self._catalog.rows_of(keys) - self._first_row] = True
        return mask if isinstance(self._rows, slice) else mask[self._rows - self._first_row]


def distinct_words(marks: list[Mark]) -> list[str]:
    return list({mark.text.lower(): mark.text for mark in marks}.values())


def _texts(query: Query) -> Iterator[str]:
    if isinstance(query, Words):
        yield query.text
    for part in parts_of(query):
        yield from _texts(part)


def _cases(word: str, text: str) -> Iterator[str]:
    """A capital counts only between words in small letters: not in Title Case or "King Felipe"."""
    for match in re.finditer(rf"(?:{re.escape(word)}|{re.escape(word.lower())})\b", text):
        before = text[max(match.start() - 30, 0) : match.start()]
        if before[-1:].isalnum():
            continue
        after = text[match.end() : match.end() + 2]
        if match[0].islower():
            yield "small"
        elif (
            (last := re.search(r"(\w+),? $", before)) and last[1].islower() and not after.isupper()
        ):
            yield "capital"


def _plain(text: str) -> str:
    """Letter for letter, so that places stay the same."""
    if text.isascii():
        return text.lower()
    return text.translate({code: words.plain_letter(code) for code in map(ord, set(text))})


@lru_cache(4096)
def _pattern(phrase: str) -> re.Pattern[str]:
    parts = re.findall(r"[^\W_]+", _plain(phrase))
    pattern = r"[\W_]*".join(parts) or "(?!)"
    is_unspaced = words.UNSPACED.search(phrase)
    edge = rf"(?!{words.UNSPACED.pattern})[^\W_]"
    return re.compile(pattern if is_unspaced else rf"(?<!{edge}){pattern}(?!{edge})")
