"""What each word of a query stands for, as the model reads it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from samestory.article import Article
from samestory.models.protocol import Model, TermKind
from samestory.store.search.words import UNSPACED, meanings

# The 's of "Apple's" and the l' of "l'eau" are no part of what is asked for.
_LONGEST_CLITIC = 2


@dataclass(frozen=True)
class Sense:
    text: str
    id: int = -1
    """As in `Meanings`, and so are the next two. With -1 it is found only as spelt."""
    stem: int = 0
    country: int = -1
    """Only where it names the country itself."""
    may_be_name: bool = False
    """A common word that was typed with a capital, as `Apple` is."""


@dataclass(frozen=True)
class Term:
    """An article matches if it has all the spellings, or else all the senses."""

    spellings: tuple[str, ...]
    senses: tuple[Sense, ...] = ()
    """Several for a compound, or for writing without spaces."""
    is_minor: bool = False
    """A word such as "in" beside weightier ones. Other languages need not have it."""


def read_terms(model: Model, texts: Sequence[str]) -> list[list[Term]]:
    if not texts:
        return []
    words, ids, stems, countries = meanings(model, texts)
    countries[~words.is_country] = -1
    columns = words.spans, words.ids, ids, stems, countries, words.kinds == TermKind.WORD
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    key_terms = model.key_terms([Article(title=text) for text in texts])
    read = []
    for text, (first, last), own in zip(texts, pairwise(words.starts), key_terms, strict=True):
        weighty = {term.id for term in own}
        senses = [
            (a, b, raw in weighty, Sense(text[a:b], id_, stem, land, common and text[a].isupper()))
            for (a, b), raw, id_, stem, land, common in rows[first:last]
        ]
        terms = list(_terms(text, senses))
        if all(term.is_minor for term in terms):
            terms = [replace(term, is_minor=False) for term in terms]
        read.append(terms)
    return read


def _terms(text: str, senses: list[tuple[int, int, bool, Sense]]) -> Iterator[Term]:
    """A term for each word between spaces, but one for a known name such as New York."""
    joined = list(text)
    for start, end, _, sense in senses:
        if sense.id >= 0:
            joined[start:end] = "x" * (end - start)
    for match in re.finditer(r"\S+", "".join(joined)):
        first, last = match.span()
        typed, own = text[first:last], [s for s in senses if first <= s[0] < last]
        spellings = tuple(word for word in typed.split() if any(map(str.isalnum, word)))
        if any(map(str.isdigit, typed)) or not own:
            yield Term(spellings)
        elif len(own) == 1 and not own[0][2] and not UNSPACED.search(typed):
            # Only a word with a capital is worth looking up: it may be a country, such as the US.
            is_named = own[0][3].country >= 0 or typed[1:].isupper()
            yield Term(spellings, (own[0][3],) * is_named, is_minor=not is_named)
        else:
            yield Term(spellings, _pieces(typed, [(a - first, b - first, s) for a, b, _, s in own]))


def _pieces(typed: str, senses: list[tuple[int, int, Sense]]) -> tuple[Sense, ...]:
    """The words within a term. There are none where they do not add up to it, as in AT&T."""
    is_unspaced = bool(UNSPACED.search(typed))
    if len(senses) > 1 and not is_unspaced:
        senses = [(a, b, sense) for a, b, sense in senses if b - a > _LONGEST_CLITIC]
    rest = list(typed)
    for start, end, _ in senses:
        rest[start:end] = " " * (end - start)
    left = re.findall(r"\w+", "".join(rest))
    if not senses or (left and not is_unspaced and not re.search("['’]", typed)):
        return ()
    return (*(sense for _, _, sense in senses), *(Sense(text) for text in left if is_unspaced))
