"""A story's headline and keywords, in its reader's language as far as that can be done."""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from samestory.article import Article
from samestory.errors import InputError
from samestory.models.evidence import Evidence
from samestory.models.protocol import Model
from samestory.models.translation.installed import translate_if_installed
from samestory.sources.identity import language_code
from samestory.sources.tables.cells import cell_label
from samestory.sources.tables.columns import find_cell
from samestory.stories.keywords import (
    CHARACTERS_READ,
    Read,
    gloss_of,
    gloss_of_phrase,
    keywords_of,
    profile_of,
    title_fit,
    with_names_spelt_out,
)

MEMBERS_READ = 8
_TERMS_READ = 16
_UNTITLED_LENGTH = 120


@dataclass(slots=True)
class Headline:
    article: Article = field(repr=False)
    """The member that it comes from."""
    text: str
    lang: str | None
    keywords: list[str] = field(default_factory=list)
    gloss: str | None = None
    """Its key names and words in English, if it is in neither the reader's language nor that."""
    translation: str | None = None
    """In the same case, its English by a translator that is installed."""

    @classmethod
    def of(cls, article: Article) -> "Headline":
        return cls(article, headline_of(article), article.lang)

    @property
    def note(self) -> str | None:
        """The line to show under it, which says what it is."""
        if self.translation:
            return f"Machine translation: {self.translation}"
        return self.gloss and f"Gloss: {self.gloss}"


def headline_of(article: Article) -> str:
    start = (article.description or article.text).partition("\n")[0]
    return article.title or start[:_UNTITLED_LENGTH]


def reader_language(name: str) -> str:
    """`de` for `de`, `de-AT` or `German`."""
    from babel import Locale

    code = language_code(name.strip())
    if code not in Locale("en").languages:
        raise InputError(f"{name!r} is not a language. Give a code such as en, de or zh.")
    return code


def headlines_for(
    stories: Sequence[Sequence[Article]],
    model: Model,
    reader: str | None = None,
    translate: bool = True,
) -> list[Headline]:
    """A headline for each story, given as its members with the lead first.

    Each member's `lang` is the detected one. Only a few are read, so part of a large story will
    do, if it has some in the reader's language. Without a `reader` the headline is the lead's.
    """
    reader = reader_language(reader) if reader else None
    samples = [_sample(members, reader) for members in stories]
    read = model.key_terms([_start_of(article) for sample in samples for article in sample])
    terms = ([t for n, t in enumerate(own) if t.in_title or n < _TERMS_READ] for own in read)
    headlines = [
        _headline([Read(*pair) for pair in zip(s, islice(terms, len(s)), strict=True)], reader)
        for s in samples
    ]
    foreign = defaultdict(list)
    for headline in headlines:
        if translate and reader and headline.lang and headline.lang not in (reader, "en"):
            foreign[headline.lang].append(headline)
    for lang, own in foreign.items():
        english = translate_if_installed([headline.text for headline in own], lang)
        for headline, translation in zip(own, english, strict=False):
            headline.translation = translation
    return headlines


def evidence_glosses(
    evidence: Evidence, pair: Sequence[Article], model: Model, reader: str
) -> dict[str, str]:
    """The English of a pair's findings, by their spelling, where the reader cannot read them."""
    foreign = [article.lang not in (reader, "en") for article in pair]
    if not any(foreign):
        return {}
    clashes = evidence.clashes.values()
    phrases = [[p for c in clashes for p in c.a], [p for c in clashes for p in c.b]]
    if all(foreign):
        for match in (match for own in evidence.shared.values() for match in own):
            phrases[0].append(match.a)
            phrases[1].append(match.b)
    read = with_names_spelt_out(list(map(Read, pair, model.key_terms(pair))))
    return {
        phrase: gloss
        for is_foreign, own, (_, terms) in zip(foreign, phrases, read, strict=True)
        for phrase in own
        if is_foreign and (gloss := gloss_of_phrase(phrase, terms))
    }


def _headline(members: list[Read], reader: str | None) -> Headline:
    members = with_names_spelt_out(members)
    profile, lead = profile_of(members), members[0]
    headline = Headline.of(lead.article)
    if reader and lead.article.lang != reader:
        offers = [(m, text) for m in members if (text := _title_in(m.article, reader))]
        if offers:
            # The lead stands for the story, so a title that the user gave it wins.
            best, text = max(offers, key=lambda o: (o[0] is lead, title_fit(o[0], profile)))
            headline = Headline(best.article, text, reader)
        elif lead.article.lang != "en":
            headline.gloss = gloss_of(lead, members, profile)
    headline.keywords = keywords_of(members, profile, reader or lead.article.lang)
    return headline


def _title_in(article: Article, lang: str) -> str | None:
    if article.lang == lang:
        return article.title or None
    return cell_label(find_cell(article.extra, f"title_{lang}")) if article.extra else None


def _sample(members: Sequence[Article], reader: str | None) -> list[Article]:
    lead, *others = members
    drawn = _draw(others)
    if reader and lead.lang != reader:
        drawn += _draw(article for article in others if _title_in(article, reader))
    return list({id(article): article for article in (lead, *drawn)}.values())


def _draw(articles: Iterable[Article]) -> list[Article]:
    """By the CRC32 of the headline, so that the sample ignores row order."""

    def key(article: Article) -> tuple[int, str]:
        return zlib.crc32(headline_of(article).encode(errors="replace")), str(article.id)

    return heapq.nsmallest(MEMBERS_READ, articles, key)


def _start_of(article: Article) -> Article:
    text = (article.text or article.description)[:CHARACTERS_READ]
    return Article(title=article.title, text=text, lang=article.lang)
