"""The names and words that say what some articles are about, as written or in English."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, permutations
from typing import NamedTuple

from samestory.article import Article
from samestory.models.protocol import KeyTerm, TermKind

KEYWORDS = 6
_GLOSS_TERMS = 12
_ADDED_TO_A_GLOSS = 3
_TITLE_BOOST = 2.0
_NAMES = (TermKind.NAME, TermKind.PLACE)


class Read(NamedTuple):
    """An article with its key terms."""

    article: Article
    terms: list[KeyTerm]


class _Run(NamedTuple):
    written: str
    spelt: str
    is_part: bool


Profile = dict[int | str, float]
"""How much each term matters to a story, the weightiest first."""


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
    words = [
        (term, spelt)
        for term, spelt in map(spellings.__getitem__, islice(profile, 3 * KEYWORDS))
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


def _distinct(terms: Iterable[KeyTerm]) -> dict[int | str, KeyTerm]:
    found: dict[int | str, KeyTerm] = {}
    for term in terms:
        found.setdefault(term.english.casefold() if term.english else term.id, term)
    return found


def _english(term: KeyTerm) -> str | None:
    """A number, or a name in Latin letters, reads the same in English."""
    is_latin = max(term.text, default="") < "\u0250"
    return term.english or (term.text if is_latin and term.kind != TermKind.WORD else None)


def _phrases(terms: Iterable[tuple[KeyTerm, str]], text: str) -> list[str]:
    """The spellings in order, with the parts of a name joined where the text has them together."""
    runs = [_Run(term.text, spelt, _is_part(term)) for term, spelt in terms]
    for _ in range(len(runs)):
        pairs = permutations((place for place, run in enumerate(runs) if run.is_part), 2)
        found = ((a, b, whole) for a, b in pairs if (whole := _joined(runs[a], runs[b], text)))
        if not (join := next(found, None)):
            break
        runs[min(join[:2])] = join[2]
        del runs[max(join[:2])]
    phrases = (run.spelt for run in runs if len(run.spelt.encode()) > 1 or run.spelt.isdigit())
    return list({phrase.casefold(): phrase for phrase in phrases}.values())


def _is_part(term: KeyTerm) -> bool:
    """A Chinese name that the lexicon lacks falls into single characters."""
    return term.kind in _NAMES or (len(term.text) == 1 and _is_unspaced(term.text))


def _is_unspaced(word: str) -> bool:
    return "\u2e80" <= word < "\ua000"  # Chinese and Japanese


def _joined(one: _Run, other: _Run, text: str) -> _Run | None:
    for gap in ("", "・", "·") if _is_unspaced(other.written) else (" ", "-"):
        if (written := one.written + gap + other.written) in text:
            as_written = (one.spelt, other.spelt) == (one.written, other.written)
            return _Run(written, written if as_written else f"{one.spelt} {other.spelt}", True)
    return None
