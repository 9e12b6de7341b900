"""Which articles match a query, and by which of their words. Searches and alerts both ask here."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.errors import InputError
from samestory.models.protocol import Rows
from samestory.store import records
from samestory.store.browse.catalog import Mask, catalog, places_in
from samestory.store.browse.filters import articles_of
from samestory.store.search import words
from samestory.store.search.query import AllOf, AnyOf, Field, Phrase, Query, Words, parts_of
from samestory.store.search.terms import Sense, Term, read_terms
from samestory.store.search.words import Meanings
from samestory.store.session import Session

# A word belongs to each language that uses it at least this often, next to the one that most does.
_OWN_SHARE = 0.25
_NAME_SHARE = 0.2
_ARTICLES_SAMPLED = 20
_NOUNS_HAVE_CAPITALS = ("de", "lb")


class Mark(NamedTuple):
    """A matching word's place in `indexed_text`, with its two parts joined by a line break."""

    start: int
    end: int
    text: str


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
        self._rows = slice(None) if among is None else np.unique(self._catalog.rows_of(among))
        self._keys = self._catalog.keys[self._rows]
        self._first = int(self._keys[0]) if among is not None and len(self._keys) else 0
        self._languages = self._catalog.labels("lang")
        self._lang = self._languages.by_origin[self._catalog.origin[self._rows]]
        self._read: dict[str, list[Term]] = {}
        self.names: list[str] = []
        """The common words that were taken for names, and so were not translated."""
        # The alerts of one store ask for many of the same words.
        self._term, self._spelt_keys = cache(self._term), cache(self._spelt_keys)  # type: ignore[method-assign]
        self._usage, self._is_name = cache(self._usage), cache(self._is_name)  # type: ignore[method-assign]
        self._text = lru_cache(1024)(self._text)  # type: ignore[method-assign]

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

    def having(self, term: Term) -> Mask:
        return self._term(term, False)

    def title_share(self, found: Found) -> NDArray[np.float64]:
        """For each matching article, the share of its matching terms that its title has."""
        if not (found.terms and self._catalog.has_body[self._rows][found.matches].any()):
            return np.ones(len(found.keys))
        in_title = sum(self._term(term, True)[found.matches] * 1.0 for term in found.terms)
        anywhere = sum(mask[found.matches] * 1 for mask in found.terms.values())
        return np.asarray(in_title / np.maximum(anywhere, 1))

    def words(self, found: Found, key: int) -> list[str]:
        """The words by which an article matches, as it spells them."""
        return list({mark.text.lower(): mark.text for mark in self.marks(found, key)}.values())

    def marks(self, found: Found, key: int) -> list[Mark]:
        text, plain, (read, ids, stems, countries) = self._text(key)
        place, spans = np.searchsorted(self._keys, key), set()
        for term in (term for term, has in found.terms.items() if has[place]):
            spelt = [match.span() for s in term.spellings for match in _pattern(s).finditer(plain)]
            spans.update(spelt)
            for sense in term.senses:
                same = (ids == sense.id) & (sense.id >= 0)
                same |= (countries == sense.country) & (sense.country >= 0)
                same &= (stems == sense.stem) | (not spelt)
                spans.update(map(tuple, read.spans[same].tolist()))
                if not (spelt or same.any()):
                    spans.update(match.span() for match in _pattern(sense.text).finditer(plain))
        marks: list[Mark] = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if not marks or start >= marks[-1].end:
                marks.append(Mark(start, end, text[start:end]))
        return marks

    def text(self, key: int) -> str:
        return self._text(key)[0]

    def _text(self, key: int) -> tuple[str, str, Meanings]:
        text = "\n".join(words.indexed_text(records.articles(self._db, [key], whole=True)[key]))
        return text, _plain(text), words.meanings(self._session.model, [text])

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
        def having(id_: int, stem: int | None) -> Mask:
            return self._mask(words.with_meaning(self._db, id_, stem, in_title, self._first))

        spelt = self._mask(self._spelt_keys((sense.text,), in_title, self._first))
        if sense.country >= 0:
            return spelt | having(sense.country, 0)
        if sense.id < 0 or not (equivalent := having(sense.id, None) & ~spelt).any():
            return spelt
        inflected = having(sense.id, sense.stem)
        usage = self._usage(sense.text)
        at_home = self._lang == usage.argmax()
        if sense.may_be_name and (equivalent & ~at_home).any() and self._is_name(sense.text):
            return spelt | (inflected & at_home)
        abroad: Mask = ~self._own_languages(sense.text)[self._lang]
        return spelt | inflected | (equivalent & abroad)

    def _usage(self, word: str) -> NDArray[np.float64]:
        """By language, the share of the store's articles that have the word."""
        known, (names, by_origin) = self._catalog, self._languages
        rows = known.rows_of(self._spelt_keys((word,), False, 0))
        articles = np.bincount(by_origin, known.articles_by_origin, len(names))
        using = np.bincount(by_origin[known.origin[rows]], minlength=len(names))
        # A few headlines that were taken for another language say little about that language.
        return using / (articles + len(known) / len(names))

    def _own_languages(self, word: str) -> Mask:
        usage = self._usage(word)
        own: Mask = (usage > 0) & (usage >= _OWN_SHARE * usage.max())
        own[0] = usage.any()  # an article of no known language is not translated into
        return own

    def _is_name(self, word: str) -> bool:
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
        if uses["capital"] > _NAME_SHARE * (uses["capital"] + uses["small"]):
            self.names.append(word)
        return word in self.names

    def _spelt_keys(self, phrases: tuple[str, ...], in_title: bool, first: int) -> Rows:
        return words.with_phrases(self._db, phrases, in_title, first)

    def _mask(self, keys: Rows) -> Mask:
        mask = np.zeros(len(self._keys), np.bool_)
        mask[places_in(self._keys, keys)] = True
        return mask


def _texts(query: Query) -> Iterator[str]:
    if isinstance(query, Words):
        yield query.text
    for part in parts_of(query):
        yield from _texts(part)


def _cases(word: str, text: str) -> Iterator[str]:
    """A capital counts only after a word in small letters, so not in Title Case or a title."""
    for match in re.finditer(rf"\b{re.escape(word)}\b", text, re.IGNORECASE):
        before = text[max(match.start() - 30, 0) : match.start()]
        if match[0].islower():
            yield "small"
        elif (last := re.search(r"(\w+),? $", before)) and last[1].islower():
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
