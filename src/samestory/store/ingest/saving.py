"""Saves new and changed articles, and brings their stories and the indexes up to date."""

from concurrent.futures import ThreadPoolExecutor
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.protocol import Rows
from samestory.store import records
from samestory.store.database.sql import IN_LIST, listed, value
from samestory.store.ingest import entries as stored
from samestory.store.ingest import events, languages, placing
from samestory.store.ingest.boilerplate import strip_boilerplate
from samestory.store.ingest.entries import Entry, Place
from samestory.store.ingest.neighbourhood import Neighbourhood
from samestory.store.results import Event
from samestory.store.review import near_misses
from samestory.store.search import vectors, words
from samestory.store.session import Session
from samestory.store.stories import membership, summaries
from samestory.stories.candidates import NEIGHBOURS
from samestory.stories.clustering import content_order
from samestory.stories.grouping import Grouping, group
from samestory.stories.leads import presentability

_ARTICLES_AT_ONCE = 20_000
_PLACES = f"SELECT key, standing, part, story, family FROM articles WHERE key {IN_LIST} AND +story"
_DECIDED = (
    "EXISTS (SELECT 1 FROM placements p WHERE p.key = a.key) "
    f"OR a.story IN ({membership.MERGED_BY_HAND})"
)


def save(session: Session, entries: list[Entry], restoring: bool = False) -> list[Event]:
    """Articles that are `restoring` an earlier version keep their places and change no other."""
    db = session.db
    restripped = strip_boilerplate(db, entries)
    restripped = [] if restoring else restripped
    languages.set_languages(db, [entry for entry in entries if not entry.article.problem])
    entries = entries + restripped
    articles = {entry.key: entry.article for entry in entries if not entry.article.problem}
    keys = np.array(list(articles), np.int64)
    last_key = value(db, "SELECT coalesce(max(key), 0) FROM articles")

    formers = {key: Place(*place) for key, *place in db.execute(_PLACES, [_keys(entries)])}
    unindex(session, list(formers))
    free = set() if restoring else _free_to_move(db, formers, restripped)
    staying = {key: place for key, place in formers.items() if key in articles and key not in free}
    leaving = {key: place for key, place in formers.items() if key not in staying}
    db.execute(f"UPDATE articles SET story = NULL WHERE key {IN_LIST}", (listed(leaving),))
    db.execute(f"DELETE FROM encodings WHERE key {IN_LIST}", (listed(leaving),))
    if articles:
        order, grouping, found, around = _index_and_group(session, entries, articles, staying)
        plan = placing.plan(session, keys[order], grouping, found, around, leaving)
    else:
        stored.save_texts(db, entries)
        plan = placing.Plan()

    lengths = np.array([len(entry.article.text) for entry in entries])
    merits = presentability([entry.article.title for entry in entries], lengths).tolist()
    places = staying | plan.places
    changed = {place.story or 0 for place in places.values()} | {*plan.merges.values()}
    before = events.snapshot(db, changed)
    stored.save(db, entries, merits, places)
    causes = {places[e.key].story or 0: e.version for e in reversed(entries) if e.key in places}
    joins = [join._replace(version=causes.get(story)) for story, join in plan.joins]
    membership.add_joins(db, joins, last_key)
    membership.regroup(db, {part for join in joins for part in join[:2]})

    shrunk = {*plan.merges, *(place.story or 0 for place in formers.values())}
    languages.mend_strays(db, changed)
    summaries.refresh(db, changed | shrunk)
    if plan.sample and not restoring:
        near_misses.record(session, plan.sample, plan.near_misses, causes, list(staying))
    arrivals = [key for key in plan.places if key not in formers or _moved(plan, formers, key)]
    return events.since(db, before, arrivals, plan.merges)


def unindex(session: Session, keys: list[int]) -> None:
    """Take articles that are in stories out of the word index and the vector index."""
    db, keys = session.db, sorted(keys)
    for start in range(0, len(keys), _ARTICLES_AT_ONCE):
        words.remove(
            db,
            session.model,
            records.articles(db, keys[start : start + _ARTICLES_AT_ONCE], whole=True),
        )
    vectors.remove(db, np.array(keys, np.int64))


def _keys(entries: list[Entry]) -> str:
    return listed(entry.key for entry in entries)


def _moved(plan: placing.Plan, formers: dict[int, Place], key: int) -> bool:
    return plan.places[key].part != formers[key].part


def _free_to_move(db: Connection, formers: dict[int, Place], restripped: list[Entry]) -> set[int]:
    """A new version is the same report, so it stays in its story. But one that was alone may now
    find its story, and one that lost boilerplate may have been grouped by that."""
    query = (
        "SELECT key FROM articles a JOIN stories s ON s.id = a.story "
        f"WHERE key {IN_LIST} AND (s.size = 1 OR key {IN_LIST}) AND NOT ({_DECIDED})"
    )
    return {key for (key,) in db.execute(query, (listed(formers), _keys(restripped)))}


def _index_and_group(
    session: Session, entries: list[Entry], articles: dict[int, Article], staying: dict[int, Place]
) -> tuple[Rows, Grouping, tuple[Rows, Rows], Neighbourhood]:
    """The order of the articles to place, their own grouping, and the stored ones near them."""
    db, keys = session.db, np.array(list(articles))
    encoded = session.model.encode(articles.values())
    published = np.array([a.published.timestamp() if a.published else 0 for a in articles.values()])
    order = content_order(encoded.vectors, published, [str(a.id) for a in articles.values()])
    order = order[~np.isin(keys[order], list(staying))]
    found = vectors.nearest(db, encoded.vectors[order], NEIGHBOURS)
    encodings = encoded.records()
    around = Neighbourhood.of(session, articles, encodings, found[1])

    def save_and_index(lead_vectors: NDArray[np.int8]) -> None:
        stored.save_texts(db, entries)
        stored.save_encodings(db, articles, encodings)
        vectors.add(db, keys, lead_vectors)
        words.add(db, session.model, articles)

    # SQLite works on one core, so it has that while the others group. Grouping needs no database.
    with ThreadPoolExecutor(1) as beside:
        saved = beside.submit(save_and_index, encoded.vectors)
        linker = around.context if len(found[1]) else encoded
        grouping = group(linker, order, session.strictness, around.context.details)
        saved.result()
    return order, grouping, found, around
