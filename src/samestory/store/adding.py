"""Adds one batch of articles, in one transaction."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.models.protocol import Encoded, Rows
from samestory.outputs.writing import without_surrogates
from samestory.progress import track
from samestory.store import (
    doubts,
    events,
    intake,
    languages,
    placing,
    records,
    summaries,
    vectors,
    words,
)
from samestory.store.database import IN_LIST, listed
from samestory.store.membership import absorb
from samestory.store.records import Entry
from samestory.store.removing import unindex
from samestory.store.results import Added, Event
from samestory.store.session import Session
from samestory.stories.candidates import NEIGHBOURS
from samestory.stories.clustering import content_order, presentability
from samestory.stories.grouping import Grouping, group
from samestory.stories.reprints import with_cut_copies
from samestory.stories.results import Placement

# A batch is grouped as a whole, which is quickest, and is held in memory.
ARTICLES_IN_A_BATCH = 100_000
_CHARACTERS_IN_A_BATCH = 50_000_000


def cleaned_batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    batch: list[Article] = []
    held = 0
    for article in map(clean, track(articles, "Reading")):
        # SQLite takes only valid Unicode, and cleaning has seen to the texts.
        for name in ("url", "source", "lang", "problem"):
            if (field := getattr(article, name)) and not field.isascii():
                setattr(article, name, without_surrogates(field))
        batch.append(article)
        held += len(article.text) + len(article.description)
        if len(batch) >= ARTICLES_IN_A_BATCH or held >= _CHARACTERS_IN_A_BATCH:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def add_batch(session: Session, batch: list[Article]) -> Added:
    db = session.db
    outcomes, entries = intake.take_in(db, batch)
    happened = []
    if entries:
        restripped = intake.strip_boilerplate(db, entries)
        _set_languages([entry for entry in entries if not entry.article.problem])
        happened = _save(session, entries + restripped)
    names = [records.name_of(outcome.id) for outcome in outcomes]
    stories = dict(
        db.execute(f"SELECT id, story FROM articles WHERE id {IN_LIST}", [listed(names)])
    )
    for outcome, name in zip(outcomes, names, strict=True):
        outcome.story = None if outcome.problem else stories[name]
    return Added(outcomes, happened)


def _set_languages(entries: list[Entry]) -> None:
    found = languages.detect(entry.article for entry in entries)
    for entry, lang in zip(entries, found, strict=True):
        entry.article = replace(entry.article, lang=lang)


def _save(session: Session, entries: list[Entry]) -> list[Event]:
    db = session.db
    articles = {entry.key: entry.article for entry in entries if not entry.article.problem}
    placed = [Placement(entry.article) for entry in entries]
    merits = presentability(placed, np.array([len(p.article.text) for p in placed])).tolist()
    if not articles:
        records.save_texts(db, entries)
        records.save(db, entries, merits, {})
        return []
    keys = np.array(list(articles))
    encoded = session.model.encode(articles.values())
    encodings = dict(zip(articles, encoded.records(), strict=True))

    staying = _staying(db, encodings)
    formers = unindex(db, articles)
    leaving = {key: story for key, story in formers.items() if key not in staying}
    db.execute(f"UPDATE articles SET story = NULL WHERE key {IN_LIST}", (listed(leaving),))
    published = np.array([a.published.timestamp() if a.published else 0 for a in articles.values()])
    order = content_order(encoded.vectors, published, [str(a.id) for a in articles.values()])
    order = order[~np.isin(keys[order], list(staying))]
    found = vectors.nearest(db, encoded.vectors[order], NEIGHBOURS)

    def save_and_index(lead_vectors: NDArray[np.int8]) -> None:
        records.save_texts(db, entries)
        records.save_encodings(db, encodings, encodings.values())
        vectors.add(db, keys, lead_vectors)
        words.add(db, articles)

    # SQLite works on one core, so it has that while the others group. Grouping needs no database.
    with ThreadPoolExecutor(1) as beside:
        saved = beside.submit(save_and_index, encoded.vectors)
        grouping = _group(encoded, order, list(articles.values()), session.strictness)
        saved.result()
    # The plan reads them again together with stored ones, and that is the peak of memory.
    del encoded
    encodings.clear()
    plan = placing.plan(session, keys[order], grouping, found, leaving)

    changed = {story for story, _ in plan.places.values()} | {*plan.merges.values()}
    before = events.snapshot(db, changed)
    records.save(db, entries, merits, staying | plan.places)
    moved = absorb(db, plan.merges)
    db.executemany("UPDATE articles SET family = ? WHERE story = ? AND family = ?", plan.families)

    shrunk = {*plan.merges, *formers.values()}
    summaries.count_facets(db, [*articles, *moved], shrunk)
    doubts.record_stories(session, plan.near_misses)
    summaries.refresh(session, changed - shrunk, plan.sample)
    summaries.refresh(session, shrunk)
    arrivals = [key for key, (story, _) in plan.places.items() if formers.get(key) != story]
    return events.since(db, before, arrivals, plan.merges)


def _group(encoded: Encoded, order: Rows, articles: list[Article], strictness: float) -> Grouping:
    found = group(encoded, order, strictness)
    texts = [articles[row].text for row in order.tolist()]
    lengths = np.array([len(text) for text in texts], np.int64)
    reprints = with_cut_copies(found.reprints, found.story, texts, lengths, encoded.sketches, order)
    return replace(found, reprints=reprints)


def _staying(db: Connection, encodings: dict[int, bytes]) -> dict[int, tuple[int, int]]:
    """The story and family of updated articles that read as before, or that a person placed."""
    rows = db.execute(
        "SELECT key, story, family, record, EXISTS (SELECT 1 FROM pins WHERE pins.key = a.key) "
        f"FROM articles a JOIN encodings USING (key) WHERE key {IN_LIST}",
        (listed(encodings),),
    )
    return {
        key: (story, family)
        for key, story, family, record, pinned in rows
        if pinned or record == encodings[key]
    }
