"""Finds the stories that match some words, an article or another story."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Literal

import numpy as np

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.cleaning.characters import repair_line
from samestory.cleaning.cues import size
from samestory.errors import InputError
from samestory.models.protocol import Encoded, Rows
from samestory.models.vectors import unit
from samestory.store import records
from samestory.store.browse import listing
from samestory.store.browse.listing import Filter
from samestory.store.database.sql import IN_LIST, listed
from samestory.store.results import Hit, StoryDetail
from samestory.store.search import vectors, words
from samestory.store.session import Session

_MOST_WORDS = 8
_LONGEST_WORDS = 80
_FEWEST_WORDS_OF_A_HEADLINE = 4
_CANDIDATES = 200
_CANDIDATES_READ = 40
_LEAST_COSINE_OF_WORDS = 0.15
_LATEST_WITH_THE_WORDS = 500
_SPELLINGS = 24
_SAME_WORD = 0.56
# "Hong" is only half of 香港, but it stands for it in many articles.
_PART_OF_A_NAME = 0.42
_OFTEN = 3
_LEAST_COSINE_OF_AN_ARTICLE = 0.2
_RELATED_BELOW = 2.75
_RELATED_SHOWN = 6
_JUDGED = 8


@dataclass(frozen=True)
class _Match:
    key: int
    kind: Literal["same", "related", "words"]
    relevance: float


def search(session: Session, query: Article, where: Filter, limit: int) -> list[Hit]:
    text = repair_line(" ".join(filter(None, (query.title, query.description, query.text))))
    distinct = dict.fromkeys(text.split())
    text = " ".join(distinct)
    if query.problem or len(distinct) > _MOST_WORDS or size(text) > _LONGEST_WORDS:
        if (query := clean(query)).problem:
            raise InputError(f"There is nothing to search for: {query.problem}.")
        return _hits(session, _like(session, query, session.model.encode([query])), where, limit)
    if not any(map(str.isalnum, text)):
        return []
    query = Article(title=text, published=query.published)
    encoded = session.model.encode([query])
    matches = list(_with_words(session, query, encoded, where))
    # A word or two say too little to be the same story as anything.
    if len(_terms(session, query)) >= _FEWEST_WORDS_OF_A_HEADLINE:
        matches += _like(session, query, encoded)
    return _hits(session, matches, where, limit)


def story_with_related(session: Session, id_: int) -> StoryDetail:
    db = session.db
    story = listing.story_detail(db, id_)
    lead = session.decode(np.array([story.lead.key]))
    keys = _candidates(session, lead, np.array([m.article.key for m in story.members]))
    encoded = session.decode(keys, first=lead.records()).fast
    hits = _hits(session, _scored(session, keys, encoded), Filter(), _RELATED_SHOWN)
    return replace(story, related=[replace(hit, match="related") for hit in hits])


def _like(session: Session, query: Article, encoded: Encoded) -> Iterator[_Match]:
    keys = _candidates(session, encoded)
    if session.guest is None:
        return _scored(session, keys, session.decode(keys, first=encoded.records()))
    articles = records.articles(session.db, keys, whole=True)
    return _scored(session, keys, session.guest.encode([query, *map(articles.__getitem__, keys)]))


def _candidates(session: Session, query: Encoded, apart_from: Rows | tuple[()] = ()) -> Rows:
    count = _CANDIDATES + len(apart_from)
    _, keys = vectors.nearest(session.db, query.vectors, count, _LEAST_COSINE_OF_AN_ARTICLE)
    return keys[~np.isin(keys, apart_from)][:_CANDIDATES]


def _scored(session: Session, keys: Rows, encoded: Encoded) -> Iterator[_Match]:
    """`encoded` has the query, then the keys. A slow judge is asked only about the best links."""
    left, right, fast = np.zeros(len(keys), np.int64), np.arange(1, len(keys) + 1), encoded.fast
    overall, links = fast.score(left, right).overall, fast.link(left, right)
    if fast is not encoded:
        best = np.argsort(-links, kind="stable")[:_JUDGED]
        links[best] = encoded.link(left[best], right[best])
    for key, score, link in zip(keys.tolist(), overall.tolist(), links.tolist(), strict=True):
        if link >= session.strictness:
            yield _Match(key, "same", (4 - score) / 3)
        elif score < _RELATED_BELOW:
            yield _Match(key, "related", (4 - score) / 3)


def _with_words(
    session: Session, query: Article, encoded: Encoded, where: Filter
) -> Iterator[_Match]:
    """The articles that hold all the query's words, as they are spelt or in another language."""
    as_spelt = words.all_of([word] for word in query.title.split() if any(map(str.isalnum, word)))
    spellings, near = _spellings(session, query, encoded)
    wanted = f"({as_spelt}) OR ({words.all_of(spellings)})" if spellings else as_spelt
    in_title = _holding(session, f"title: ({wanted})", where)
    sure = near | in_title | _holding(session, as_spelt, where)
    keys = np.array(sorted(sure | _holding(session, wanted, where)), np.int64)
    rows = unit(session.decode(keys, first=encoded.records()).vectors)
    for key, cosine in zip(keys.tolist(), (rows[1:] @ rows[0]).clip(0, 1).tolist(), strict=True):
        # A translation may be a different word in a third language.
        if key in sure or cosine >= _LEAST_COSINE_OF_WORDS:
            yield _Match(key, "words", 0.7 * cosine + 0.3 * (key in in_title))


def _spellings(
    session: Session, query: Article, encoded: Encoded
) -> tuple[list[list[str]], set[int]]:
    """How the nearest articles spell each of the query's words, and those that have them all."""
    terms = sorted(_terms(session, query))
    _, near = vectors.nearest(session.db, encoded.vectors, _CANDIDATES, _LEAST_COSINE_OF_WORDS)
    read = _varied(session, near) if terms else []
    shared = {key: _shared(session, query, article).items() for key, article in read}
    uses = Counter(pair for pairs in shared.values() for pair in pairs)
    # Evidence also pairs names that only sound alike, which is too loose for a word alone.
    rows = unit(session.model.encode(Article(title=w) for pair in uses for w in pair).vectors)
    least = [_SAME_WORD if count < _OFTEN else _PART_OF_A_NAME for count in uses.values()]
    good = sorted(compress(uses, np.vecdot(rows[::2], rows[1::2]) >= least), key=lambda p: -uses[p])
    spellings = [[term, *[b for a, b in good if a == term][:_SPELLINGS]] for term in terms]
    return spellings, {key for key, pairs in shared.items() if len(pairs & good) >= len(terms)}


def _terms(session: Session, query: Article) -> set[str]:
    """The query's words as the model sees them: without the commonest, and with names whole."""
    return set(_shared(session, query, query))


def _shared(session: Session, query: Article, article: Article) -> dict[str, str]:
    """How the article spells each of the query's words that it has."""
    spellings: dict[str, str] = {}
    for matches in session.model.explain(query, article).shared.values():
        for match in matches:
            ones, others = re.split("[ ·・-]", match.a), re.split("[ ·・-]", match.b)
            others = others if len(others) == len(ones) else [match.b] * len(ones)
            spellings.update(zip(ones, others, strict=True))
    return spellings


def _varied(session: Session, keys: Rows) -> list[tuple[int, Article]]:
    """The nearest few, taking from each language in turn."""
    query = f"SELECT key, lang FROM articles WHERE key {IN_LIST}"
    languages = dict(session.db.execute(query, (listed(keys),)))
    seen: Counter[str | None] = Counter()
    turn = {}
    for key in keys.tolist():
        turn[key] = seen[languages.get(key)]
        seen[languages.get(key)] += 1
    chosen = sorted(turn, key=turn.__getitem__)[:_CANDIDATES_READ]
    return list(records.articles(session.db, chosen, whole=True).items())


def _holding(session: Session, query: str, where: Filter) -> set[int]:
    condition, parameters = where.sql()
    rows = session.db.execute(
        "SELECT a.key FROM words CROSS JOIN articles a ON a.key = words.rowid "
        f"CROSS JOIN stories s ON s.id = a.story WHERE words MATCH ? AND {condition} "
        "ORDER BY words.rowid DESC LIMIT ?",
        [query, *parameters, _LATEST_WITH_THE_WORDS],
    )
    return {key for (key,) in rows}


def _hits(session: Session, matches: Iterable[_Match], where: Filter, limit: int) -> list[Hit]:
    """Each story once. The same story comes first, then those with the words, then the related."""
    db, matches = session.db, list(matches)
    condition, parameters = where.sql()
    rows = db.execute(
        "SELECT a.key, s.id FROM articles a CROSS JOIN stories s ON s.id = a.story "
        f"WHERE a.key {IN_LIST} AND {condition}",
        [listed(match.key for match in matches), *parameters],
    )
    story_of = dict(rows)
    matches = [match for match in matches if match.key in story_of]
    support = Counter(story_of[match.key] for match in matches)

    def rank(match: _Match) -> tuple[int, float]:
        # Of stories that match about as well, people look for the one that was much reported.
        bonus = (0.1 if match.kind == "words" else 0.02) * np.log(support[story_of[match.key]])
        return ("same", "words", "related").index(match.kind), -match.relevance - bonus

    best: dict[int, _Match] = {}
    for match in sorted(matches, key=rank):
        best.setdefault(story_of[match.key], match)
    best = dict(islice(best.items(), listing.window(limit, 0)[0]))
    articles = records.articles(db, [match.key for match in best.values()])
    return [
        Hit(story, articles[match.key], match.kind, round(match.relevance, 3))
        for story, match in zip(listing.summaries(db, list(best)), best.values(), strict=True)
    ]
