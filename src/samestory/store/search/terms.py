"""What each word of a query stands for, as the model reads it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from samestory.models.protocol import Model, TermKind
from samestory.store.search.words import UNSPACED, meanings

# The 's of "Apple's" and the l' of "l'eau" are no part of what is asked for.
_LONGEST_CLITIC = 2
# "in", "for" and "from" are above it, and "new" and "other" just below.
_FUNCTION_WORD_ZIPF = 6.3


@dataclass(frozen=True)
class Sense:
    text: str
    id: int
    """As in `Meanings`, and so are the next two. With -1 it is found only as spelt."""
    stem: int = 0
    country: int = -1
    """Only where it names the country itself."""
    equivalents: tuple[int, ...] = ()
    zipf: float = 0
    """0 for a name."""
    is_name: bool = False
    """The lexicon knows it as one, and it was not typed in small letters."""
    may_be_name: bool = False
    """A common word with a capital, unless it leads a name as in "President Trump"."""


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
    # "Turkish" is a name in English only.
    is_name = (words.kinds == TermKind.NAME) & (words.countries == 0)
    rows = list(
        zip(*(c.tolist() for c in (words.spans, ids, stems, countries, is_name)), strict=True)
    )
    equivalents, read = cache(model.equivalents), []
    for text, (first, last) in zip(texts, pairwise(words.starts), strict=True):
        senses = []
        for (start, end), id_, stem, country, named in rows[first:last]:
            typed, (near, zipf) = text[start:end], equivalents(id_)
            named = named and not zipf and typed[0].isupper()
            in_doubt = bool(zipf) and typed[0].isupper() and not text[end : end + 2].isupper()
            senses.append(
                (start, end, Sense(typed, id_, stem, country, near, zipf, named, in_doubt))
            )
        terms = list(_terms(text, senses))
        is_all_minor = all(term.is_minor for term in terms)
        read.append([Term(term.spellings) for term in terms] if is_all_minor else terms)
    return read


def _terms(text: str, senses: list[tuple[int, int, Sense]]) -> Iterator[Term]:
    """A term for each word between spaces, but one for a known name such as New York."""
    joined = list(text)
    for start, end, sense in senses:
        if sense.id >= 0:
            joined[start:end] = "x" * (end - start)
    for match in re.finditer(r"\S+", "".join(joined)):
        first, last = match.span()
        typed = text[first:last]
        own = [(a - first, b - first, sense) for a, b, sense in senses if first <= a < last]
        spellings = tuple(word for word in typed.split() if any(map(str.isalnum, word)))
        if any(map(str.isdigit, typed)) or not own:
            yield Term(spellings)
        elif len(own) == 1 and own[0][2].zipf >= _FUNCTION_WORD_ZIPF and typed.isalpha():
            # With a capital it may be a name that is a function word in some other language.
            is_minor = not typed[0].isupper() or (typed.istitle() and len(typed) <= len("The"))
            yield Term(spellings, is_minor=is_minor)
        else:
            yield Term(spellings, _pieces(typed, own))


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
    return (*(sense for _, _, sense in senses), *(Sense(text, -1) for text in left if is_unspaced))
