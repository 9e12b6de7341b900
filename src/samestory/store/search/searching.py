"""Finds and ranks the stories that match a query, a headline, an article or another story."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import islice
from sqlite3 import Connection

import numpy as np

from samestory.article import Article
from samestory.models.protocol import Rows
from samestory.store import records
from samestory.store.browse import listing
from samestory.store.browse.catalog import catalog
from samestory.store.browse.filters import Filter, ranked
from samestory.store.database.sql import IN_LIST, column, listed
from samestory.store.results import Hit, Hits, SearchOrder, StoredArticle, StoryDetail, StorySummary
from samestory.store.search import similar
from samestory.store.search.interpreting import as_headline, interpret
from samestory.store.search.matching import Found, Matcher, distinct_words
from samestory.store.search.query import (
    AllOf,
    Without,
    Words,
    parts_of,
)
from samestory.store.search.similar import Similar
from samestory.store.session import Session

_FEWEST_TERMS_OF_A_HEADLINE = 4
_LOOSER_SHOWN = 6
_LEAST_COSINE_OF_WORDS, _LEAST_COSINE_OF_A_WORD = 0.08, 0.3
_EXCERPT_REACH = 90
_DAY = 24 * 3600


class Search:
    """The stories that match one query within some filters."""

    def __init__(self, session: Session, wanted: str | Article, where: Filter) -> None:
        self._session, self._where = session, where
        self._catalog = known = catalog(session.db)
        self._period = where.period(known)
        self._matcher = Matcher(session)
        self._query, article = interpret(session.db, wanted)
        exclusions = AllOf(tuple(p for p in parts_of(self._query) if isinstance(p, Without)))
        self._found, allowed = self._matcher.find([self._query, exclusions])
        self._terms = self._matcher.terms(q.text) if isinstance(q := self._query, Words) else []
        if article is None and len(self._terms) >= _FEWEST_TERMS_OF_A_HEADLINE:
            article = as_headline(wanted, is_found=bool(len(self._found.keys)))
        self._similar = list(similar.like_article(session, article)) if article else None

        self.stories, meets = where.choose(known, self._found.matches)
        matching = np.flatnonzero(self._found.matches)
        is_kept = meets[matching] & self.stories[known.story[matching]]
        self._rows = matching[is_kept]
        self._in_title = self._matcher.title_share(self._found)[is_kept]
        same = [s for s in self._similar or () if s.kind == "same"]
        if isinstance(wanted, StoredArticle) and _is_stored(session.db, wanted):
            same = [Similar(wanted.key, "same", 1)]
        # An article would join one story. Any other that it could is only related.
        best = self._best(s for s in same if allowed.matches[known.rows_of([s.key])].any())
        self._same = dict(islice(best.items(), 1))
        self.stories[list(self._same)] = True

    def ranked(self, order: SearchOrder, most: int | None = None) -> Rows:
        if order != "relevance":
            return ranked(self.stories, self._period.ranking(order), most)
        first = self._relevance.copy()
        first[list(self._same)] = 2
        return ranked(self.stories, [first, *self._period.ranking("size")], most)

    def page(self, order: SearchOrder, limit: int, offset: int, loose: bool) -> Hits:
        limit, offset = listing.window(limit, offset)
        total = int(self.stories.sum())
        hits = Hits(self._hits(self.ranked(order, offset + limit)[offset:].tolist()))
        if loose and offset + limit > total:
            looser = list(self._looser().items())[max(offset - total, 0) : offset + limit - total]
            hits += _similar_hits(self._session.db, dict(looser), self._where)
        hits.total, hits.names, hits.unknown = total, self._matcher.names, self._matcher.unknown
        return hits

    def summaries(self, stories: list[int]) -> list[StorySummary]:
        """Each has its best matching article for a lead."""
        preference = np.full(len(self._catalog), -1, np.float32)
        preference[self._rows] = self._in_title
        return listing.summaries(self._session.db, stories, self._period, preference)

    def leads(self) -> dict[int, int]:
        """The key of each story's best matching article, which on a tie is its own lead."""
        known, rows = self._catalog, self._rows
        best = np.lexsort([known.merit[rows], ~known.is_copy[rows], self._in_title])
        leads = dict(
            zip(known.story[rows[best]].tolist(), known.keys[rows[best]].tolist(), strict=True)
        )
        own = column(
            self._session.db,
            f"SELECT lead FROM stories WHERE id {IN_LIST} ORDER BY id",
            listed(leads),
        )
        in_title = dict(zip(known.keys[rows].tolist(), self._in_title.tolist(), strict=True))
        for story, lead in zip(sorted(leads), own, strict=True):
            if in_title.get(lead) == in_title[leads[story]]:
                leads[story] = lead
        return leads

    def mentions(self) -> dict[date, int]:
        """The matching articles on each day that has any, in UTC."""
        rows = self._rows[self._catalog.timed[self._rows]]
        days = (self._catalog.time[rows] // _DAY).astype(np.int64)
        counts = np.bincount(days - (first := days.min() if len(days) else 0))
        used = np.flatnonzero(counts)
        dates = (used + first).astype("datetime64[D]")
        return dict(zip(dates.tolist(), counts[used].tolist(), strict=True))

    @cached_property
    def _matching(self) -> Rows:
        return np.bincount(self._catalog.story[self._rows], minlength=len(self.stories))

    @cached_property
    def _relevance(self) -> np.ndarray:
        """Half is for the words that the best title has, and half for how much was written."""
        story, best = self._catalog.story[self._rows], np.zeros(len(self.stories))
        np.maximum.at(best, story, self._in_title)
        weight = np.bincount(story, 0.25 + 0.75 * self._in_title, len(best))
        return (best + weight / (weight + 4)) / 2

    def _hits(self, stories: list[int]) -> list[Hit]:
        same = records.articles(self._session.db, [s.key for s in self._same.values()])
        summaries, hits = self.summaries(stories), []
        self._matcher.load(story.lead.key for story in summaries if self._matching[story.id])
        for story in summaries:
            count = int(self._matching[story.id])
            if best := self._same.get(story.id):
                hit = Hit(story, same[best.key], "same", round(best.relevance, 3), count)
            else:
                hit = Hit(story, story.lead, "words", round(self._relevance[story.id], 3), count)
            hits.append(_with_words(hit, self._matcher, self._found))
        return hits

    def _looser(self) -> dict[int, Similar]:
        """Stories related to an article, or near in meaning to some words."""
        if self._similar is not None:
            found = self._similar
        elif isinstance(self._query, Words) and self._terms:
            # Only in another language may an article have a word that the lexicon missed.
            least = _LEAST_COSINE_OF_WORDS if self._terms[1:] else _LEAST_COSINE_OF_A_WORD
            least_cosine = np.where(self._matcher.is_foreign(self._terms), least, np.inf)
            evidence = self._matcher.evidence(self._terms) * ~self.stories[self._catalog.story]
            found = list(
                similar.near_words(self._session, self._query.text, evidence, least_cosine)
            )
        else:
            return {}
        best = [pair for pair in self._best(found).items() if not self.stories[pair[0]]]
        return dict(best[:_LOOSER_SHOWN])

    def _best(self, found: Iterable[Similar]) -> dict[int, Similar]:
        return _best_of_stories(self._session.db, found, self._where)


def story_with_related(session: Session, id_: int) -> StoryDetail:
    story = listing.story_detail(session.db, id_)
    found = similar.like_story(session, story.lead.key, np.array(story.keys))
    best = list(_best_of_stories(session.db, found, Filter()).items())[:_LOOSER_SHOWN]
    return replace(story, related=_similar_hits(session.db, dict(best), Filter()))


def _is_stored(db: Connection, article: StoredArticle) -> bool:
    """It may be another store's."""
    return records.articles(db, [article.key], whole=True).get(article.key) == article


def _best_of_stories(db: Connection, found: Iterable[Similar], where: Filter) -> dict[int, Similar]:
    """Each passing story's most similar article in the period. The best story comes first."""
    if not (by_key := {each.key: each for each in found}):
        return {}
    known = catalog(db)
    rows = known.rows_of(sorted(by_key, key=lambda key: -by_key[key].relevance))
    rows = rows[where.period(known).holds[rows] & where.choose(known)[0][known.story[rows]]]
    stories, best = known.story[rows].tolist(), dict[int, Similar]()
    for story, key in zip(stories, known.keys[rows].tolist(), strict=True):
        best.setdefault(story, by_key[key])
    # Of stories that match about as well, people look for the one that was much reported.
    order = sorted(best, key=lambda s: -best[s].relevance - 0.02 * np.log(stories.count(s)))
    return {story: best[story] for story in order}


def _similar_hits(db: Connection, best: dict[int, Similar], where: Filter) -> list[Hit]:
    articles = records.articles(db, [found.key for found in best.values()])
    stories = listing.summaries(db, list(best), where.period(catalog(db)))
    return [
        Hit(story, articles[found.key], "related", round(found.relevance, 3))
        for story, found in zip(stories, best.values(), strict=True)
    ]


def _with_words(hit: Hit, matcher: Matcher, found: Found) -> Hit:
    """With the words that matched, and the passage of the first that the title lacks."""
    key = hit.article.key
    if not (hit.matching and (marks := matcher.marks(found, key))):
        return hit
    title = hit.article.title
    passage = None
    if unseen := [mark for mark in marks if mark.text.lower() not in title.lower()]:
        text, (start, end, _) = matcher.text(key), unseen[0]
        before = text[max(start - _EXCERPT_REACH, 0) : start].rpartition("\n")[2]
        after = text[end : end + _EXCERPT_REACH].partition("\n")[0]
        if len(before) == _EXCERPT_REACH:
            before = f"…{before.split(' ', 1)[-1]}"
        if len(after) == _EXCERPT_REACH:
            after = f"{after.rsplit(' ', 1)[0]}…"
        passage = before + text[start:end] + after
    return replace(hit, words=distinct_words(marks), passage=passage)
