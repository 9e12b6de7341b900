"""Adds one batch of an import's rows, in one transaction."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from sqlite3 import Connection

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.progress import track
from samestory.store import records
from samestory.store.alerts import firing
from samestory.store.database.sql import IN_LIST, listed, take_numbers
from samestory.store.ingest import imports, saving
from samestory.store.ingest.entries import Entry, is_same
from samestory.store.ingest.imports import Source
from samestory.store.ingest.matching import Matcher, Target
from samestory.store.ingest.versions import Version, updated
from samestory.store.results import Added, Outcome, Status, ref_of
from samestory.store.session import Session
from samestory.store.storylines import updating as storylines

# A batch is grouped as a whole, which is quickest, and is held in memory.
ARTICLES_IN_A_BATCH = 100_000
_CHARACTERS_IN_A_BATCH = 50_000_000


def versions_of(articles: Iterable[Article]) -> Iterator[Version]:
    return (Version.of(article, clean(article)) for article in articles)


def in_batches(articles: Iterable[Article]) -> Iterator[list[Version]]:
    batch: list[Version] = []
    held = 0
    for row in versions_of(track(articles, "Reading")):
        batch.append(row)
        held += len(row.article.text) + len(row.article.description)
        if len(batch) >= ARTICLES_IN_A_BATCH or held >= _CHARACTERS_IN_A_BATCH:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch


def add_batch(
    session: Session, rows: list[Version], source: Source, beside: Sequence[Version] = ()
) -> Added:
    """`beside` has the items that a feed still lists. No row replaces their articles."""
    db = session.db
    targets = Matcher(db, [*rows, *beside]).targets(session.model)[: len(rows)]
    places: defaultdict[Target, list[int]] = defaultdict(list)
    for place, target in enumerate(targets):
        places[target].append(place)
    begun = [target for target in places if not target.key]
    known = _known_versions(db, [target.key for target in places if target.key])
    for target, key in zip(begun, take_numbers(db, "last_article", len(begun)), strict=True):
        target.key = key
    names = [(target.key, row.digest) for target, row in zip(targets, rows, strict=True)]
    unknown = {name: row for name, row in zip(names, rows, strict=True) if name not in known}
    known.update(zip(unknown, take_numbers(db, "last_version", len(unknown)), strict=True))
    versions = [known[name] for name in names]

    statuses: list[Status] = ["unchanged"] * len(rows)
    entries, now, is_new = [], time.time(), set(begun)
    for target, own in places.items():
        if target in is_new or any(rows[place].digest != target.digest for place in own):
            stored = None if target in is_new else target.load(db)
            if change := _change(stored, rows, own, statuses):
                last, result = change
                added = now if target.added is None else target.added
                article = result.article
                entries.append(
                    Entry(target.key, versions[last], result.id_is_given, added, article, article)
                )
    for place, row in enumerate(rows):
        statuses[place] = "problem" if row.article.problem else statuses[place]

    number = source.id
    if entries or source.kind != "poll":
        number = imports.record(db, source)
        imports.save_versions(db, ((known[name], name[0], row) for name, row in unknown.items()))
        imports.save_rows(db, number, versions, statuses)
    events = saving.save(session, entries) if entries else []
    events += storylines.update(session, linking=True)
    changed = [story for event in events for story in (event.story, *(event.new_stories or ()))]
    events += firing.fire(session, [entry.key for entry in entries], changed)
    return Added(_outcomes(db, rows, targets, statuses), events, number)


def _known_versions(db: Connection, keys: list[int]) -> dict[tuple[int, int], int]:
    rows = db.execute(f"SELECT key, digest, id FROM versions WHERE key {IN_LIST}", (listed(keys),))
    return {(key, digest): id_ for key, digest, id_ in rows}


def _change(
    stored: Version | None, rows: list[Version], places: list[int], statuses: list[Status]
) -> tuple[int, Version] | None:
    """The last row that counts and the article after all of them, unless it stays as it is.

    Sets the status of each row that is not `unchanged`.
    """
    if not stored and len(places) == 1:
        statuses[places[0]] = "added"
        return places[0], rows[places[0]]
    result = reduce(updated, filter(None, [stored, *(rows[place] for place in places)]))
    last = max(places, key=lambda place: (not rows[place].article.problem, place))
    for place in places:
        if not is_same(rows[place].article, rows[last].article):
            statuses[place] = "superseded"
    if stored and is_same(stored.article, result.article):
        return None
    statuses[last] = "updated" if stored and not stored.article.problem else "added"
    return last, result


def _outcomes(
    db: Connection, rows: list[Version], targets: list[Target], statuses: list[Status]
) -> list[Outcome]:
    query = (
        f"SELECT key, story, id, id_is_number, {records.SHARES_ID} "
        f"FROM articles a WHERE key {IN_LIST}"
    )
    found = {row[0]: row[1:] for row in db.execute(query, [listed(t.key for t in targets)])}
    outcomes = []
    for row, target, status in zip(rows, targets, statuses, strict=True):
        story, name, is_number, shares_id = found[target.key]
        article = row.article
        id_ = article.id if row.id_is_given else records.as_id(name, is_number)
        ref = ref_of(id_, target.key, shares_id)
        story = None if article.problem else story
        outcomes.append(Outcome(id_, status, story, article.problem, article.origin, ref))
    return outcomes
