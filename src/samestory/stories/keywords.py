"""The names and words that say what some articles are about, as written or in English."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, permutations
from typing import NamedTuple

from anyascii import anyascii

from samestory.article import Article
from samestory.models.protocol import KeyTerm, TermKind

KEYWORDS = 6
CHARACTERS_READ = 200
_GLOSS_TERMS = 12
_ADDED_TO_A_GLOSS = 4
_TITLE_BOOST = 2.0
_NAMES = (TermKind.NAME, TermKind.PLACE)
_NAME_STEM = 6
_NOUNS_HAVE_CAPITALS = ("de", "lb")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )\w+")


class Read(NamedTuple):
    """An article with its key terms."""

    article: Article
    terms: list[KeyTerm]


class _Run(NamedTuple):
    written: str
    spelt: str
    joins: TermKind | None
    """The kind of name that it may be a part of."""


Profile = dict[int | str, float]
"""How much each term matters to a story, the weightiest first."""


def with_names_spelt_out(members: Sequence[Read]) -> list[Read]:
    """A name that the lexicon lacks, or takes for a word, is put in Latin letters instead.

    The capital tells them apart: inside a sentence, Зеленский is Zelenskiy and not "green".
    """
    inner = {word for member in members for word in _inner_words(member.article)}
    spelt: dict[str, str] = {}

    def mended(term: KeyTerm) -> KeyTerm:
        is_named = term.text in inner or not term.english
        if not (term.text[:1].isupper() and is_named) or term.text.lower() in inner:
            return term
        if term.kind > TermKind.PLACE or (term.english and not term.english.islower()):
            return term
        latin = term.text if _is_latin(term.text) else anyascii(term.text).replace("'", "")
        stem = latin[: max(4, len(latin) - 1)]  # Yalta, Yalte and Yalty are spelt once
        return term._replace(english=spelt.setdefault(stem, latin), kind=TermKind.NAME)

    return [
        Read(article, terms if article.lang in _NOUNS_HAVE_CAPITALS else list(map(mended, terms)))
        for article, terms in members
    ]


def _inner_words(article: Article) -> Iterable[str]:
    """The words that open no sentence. A Title Like This One shows no names, and is left out."""
    for part in (article.title, (article.text or article.description)[:CHARACTERS_READ]):
        words = _INSIDE_A_SENTENCE.findall(part)
        if 2 * sum(word[0].isupper() for word in words) <= len(words):
            yield from words


def profile_of(members: Iterable[Read]) -> Profile:
    totals: defaultdict[int | str, float] = defaultdict(float)
    for member in members:
        for key, term in _distinct(member.terms).items():
            totals[key] += term.weight * (_TITLE_BOOST if term.in_title else 1)
    return dict(sorted(totals.items(), key=lambda entry: -entry[1]))


def title_fit(member: Read, profile: Profile) -> float:
    """How well a title states its story: up to a constant, its cosine with the profile."""
    keys = _distinct(term for term in member.terms if term.in_title)
    return float(sum(profile.get(key, 0) for key in keys) / max(1, len(keys)) ** 0.5)


def keywords_of(members: Sequence[Read], profile: Profile, lang: str | None) -> list[str]:
    """As the members in `lang` write them, or else in English."""
    spellings: dict[int | str, tuple[KeyTerm, str | None]] = {}
    for article, terms in sorted(members, key=lambda member: member.article.lang != lang):
        for key, term in _distinct(terms).items():
            spellings.setdefault(key, (term, term.text if article.lang == lang else _english(term)))
    # What a member wrote in the language is surer than what the lexicon makes of the others.
    own = _distinct(term for article, terms in members if article.lang == lang for term in terms)
    chief = sorted(islice(profile, 3 * KEYWORDS), key=lambda key: key not in own)
    words = [
        (term, spelt)
        for term, spelt in map(spellings.__getitem__, chief)
        if term.kind not in (TermKind.NUMBER, TermKind.DATE)
    ]
    readable = [(term, spelt) for term, spelt in words if spelt]
    if len(readable) < min(KEYWORDS, len(words)):
        readable = [(term, spelt or term.text) for term, spelt in words]
    texts = "\n".join(f"{m.article.title}\n{m.article.text}" for m in members)
    found = _phrases(readable[: 2 * KEYWORDS], texts)
    # The second half of a compound is a term too, and adds nothing beside the whole.
    return [k for k in found if not any(o.endswith(k) and o != k for o in found)][:KEYWORDS]


def gloss_of(shown: Read, members: Sequence[Read], profile: Profile) -> str | None:
    """A headline's terms in English and in its order, then the story's chief other ones."""
    title = shown.article.title
    own = [term for term in shown.terms if term.in_title and _english(term)][:_GLOSS_TERMS]
    said = _distinct(sorted(own, key=lambda term: title.find(term.text)))
    others = _distinct(term for member in members for term in member.terms if term.english)
    added = [
        others[key]
        for key in profile
        if key in others and key not in said and others[key].kind != TermKind.DATE
    ]
    room = max(_ADDED_TO_A_GLOSS, KEYWORDS - len(said))
    parts = (
        _phrases([(term, _english(term) or "") for term in terms], title)
        for terms in (said.values(), added[:room])
    )
    gloss = "; ".join(", ".join(part) for part in parts if part)
    return gloss if any(map(str.isalpha, gloss)) else None


def gloss_of_phrase(phrase: str, terms: Iterable[KeyTerm]) -> str | None:
    """Some of an article's words in English, unless they read the same there."""
    edge = "" if _is_unspaced(phrase) else r"\b"
    found = {
        match.start(): english
        for term in sorted(terms, key=lambda term: len(term.text))
        if term.text in phrase
        and (english := _english(term))
        and (match := re.search(f"{edge}{re.escape(term.text)}", phrase))
    }
    gloss = " ".join(dict.fromkeys(found[start] for start in sorted(found)))
    return gloss if gloss.casefold() not in phrase.casefold() else None


def _distinct(terms: Iterable[KeyTerm]) -> dict[int | str, KeyTerm]:
    found: dict[int | str, KeyTerm] = {}
    for term in terms:
        key = (term.english or "").casefold()
        if term.english and term.english[0].isupper() and " " not in key:
            key = key[:_NAME_STEM]  # so that Russia and Russian are one term
        found.setdefault(key or term.id, term)
    return found


def _english(term: KeyTerm) -> str | None:
    """A number, or a name in Latin letters, reads the same in English."""
    if term.text.isdecimal():
        return anyascii(term.text)
    is_same = _is_latin(term.text) and term.kind != TermKind.WORD
    return term.english or (term.text if is_same else None)


def _is_latin(word: str) -> bool:
    return all(letter < "\u0250" or "\u1e00" <= letter < "\u1f00" for letter in word)


def _phrases(terms: Iterable[tuple[KeyTerm, str]], text: str) -> list[str]:
    """The spellings in order, with the parts of a name joined where the text has them together."""
    runs = [_Run(term.text, spelt, _joins(term)) for term, spelt in terms]
    for _ in range(len(runs)):
        pairs = permutations((place for place, run in enumerate(runs) if run.joins), 2)
        found = ((a, b, whole) for a, b in pairs if (whole := _joined(runs[a], runs[b], text)))
        if not (join := next(found, None)):
            break
        runs[min(join[:2])] = join[2]
        del runs[max(join[:2])]
    phrases = (run.spelt for run in runs if len(run.spelt.encode()) > 1 or run.spelt.isdigit())
    return list({phrase.casefold(): phrase for phrase in phrases}.values())


def _joins(term: KeyTerm) -> TermKind | None:
    """A Chinese name that the lexicon lacks falls into single characters."""
    if len(term.text) == 1 and _is_unspaced(term.text):
        return TermKind.NAME
    return term.kind if term.kind in _NAMES else None


def _is_unspaced(word: str) -> bool:
    return "\u2e80" <= word < "\ua000"  # Chinese and Japanese


def _joined(one: _Run, other: _Run, text: str) -> _Run | None:
    # Many first names are towns too, but "the president of Russia Dmitry Medvedev" is two names.
    start = "\n" if (one.joins, other.joins) == (TermKind.PLACE, TermKind.NAME) else ""
    for gap in ("", "・", "·") if _is_unspaced(other.written) else (" ", "-"):
        if start + (written := one.written + gap + other.written) in f"\n{text}":
            as_written = (one.spelt, other.spelt) == (one.written, other.written)
            return _Run(
                written, written if as_written else f"{one.spelt} {other.spelt}", other.joins
            )
    return None
