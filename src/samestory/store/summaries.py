"""Keeps up what is known of a story without reading its articles."""

from collections.abc import Collection, Iterable
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.store import doubts, languages, outlines
from samestory.store.database import IN_LIST, listed
from samestory.store.membership import Sample, members_of, sample_of
from samestory.store.session import Session, quick
from samestory.stories.clustering import best_of_each, centrality, number_by_size
from samestory.stories.extending import Groups
from samestory.stories.near_misses import PARTNERS, member_links

# An article's part in how fast its story grows falls by a factor of e in this many seconds.
_COOLING = 12 * 3600


def count_facets(db: Connection, gained: Iterable[int], shrunk: Collection[int]) -> None:
    """Count the articles that stories gained, and count again the stories that lost any."""
    db.execute(f"DELETE FROM facets WHERE story {IN_LIST}", (listed(shrunk),))
    for condition, parameters in (
        (f"story {IN_LIST}", [listed(shrunk)]),
        (f"key {IN_LIST} AND +story NOT {IN_LIST}", [listed(gained), listed(shrunk)]),
    ):
        for kind in ("lang", "source"):
            db.execute(
                f"INSERT INTO facets SELECT story, '{kind}', {kind}, count(*), "
                "min(time) FILTER (WHERE dated) FROM articles "
                f"WHERE {condition} AND +story NOT NULL AND {kind} NOT NULL "
                f"GROUP BY +story, {kind} "
                "ON CONFLICT DO UPDATE SET articles = articles + excluded.articles, published = "
                "coalesce(min(published, excluded.published), published, excluded.published)",
                parameters,
            )


def refresh(session: Session, stories: Collection[int], sample: Sample | None = None) -> None:
    """Work out again the reprints, languages, links, lead, times and size of changed stories.

    `sample` saves reading the encodings, if it has some articles of each of the stories. No
    judge is asked: these links change no story, and other writers are waiting.
    """
    db = session.db
    members = members_of(db, stories)
    _forget(db, stories, members["story"])
    if not len(members):
        return
    _mark_copies(db, members)
    count_facets(db, [], languages.mend_strays(db, stories))
    if sample is None:
        keys = np.union1d(sample_of(db, stories)[1], members["key"][np.isnan(members["link"])])
        sample = Sample(session.decode(keys), keys)
    _, places, rows = np.intersect1d(members["key"], sample.keys, return_indices=True)
    sampled = members[places]
    number, sizes = number_by_size(sampled["story"])
    merit = centrality(sample.encoded.vectors, rows, number, sizes) + sampled["merit"]
    lead = sampled["key"][best_of_each(number, sampled["copy_of"] > 0, -merit)]
    _save(db, members, lead[np.unique(sampled["story"], return_index=True)[1]])
    outlines.save(db, stories)

    # A link is measured once, and again while it is weak or its story is small.
    is_sound = (sampled["link"] >= doubts.sound_link(session)) & (sizes[number] > PARTNERS)
    due = (sizes[number] > 1) & ~is_sound
    story = np.full(len(sample.keys), -1)
    story[rows] = sampled["story"]
    links = member_links(quick(sample.encoded), story, rows[due])
    measured = zip(links.mean.round(3).tolist(), sampled["key"][due].tolist(), strict=True)
    db.executemany("UPDATE articles SET link = ? WHERE key = ?", measured)
    doubts.record_members(session, sampled[due], lead[due], links, sample.keys[links.partner])


def _forget(db: Connection, stories: Collection[int], remaining: Rows) -> None:
    """Take the stories out of the totals, and drop those that have no article left."""
    db.execute(
        "UPDATE tallies SET (articles, stories) = (SELECT articles + ? - total(size), "
        f"stories + ? - count(*) FROM stories WHERE id {IN_LIST}) WHERE kind = 'all'",
        (len(remaining), len(np.unique(remaining)), listed(stories)),
    )
    gone = listed(np.setdiff1d(list(stories), remaining))
    db.execute(f"DELETE FROM stories WHERE id {IN_LIST}", (gone,))
    doubts.drop_for_stories(db, gone)


def _mark_copies(db: Connection, members: NDArray[np.void]) -> None:
    """The original of a family is its earliest article, and then its longest."""
    _, family = np.unique(members["story"] << 32 | members["family"], return_inverse=True)
    published = np.where(members["dated"], members["time"], np.inf)
    original = members["key"][best_of_each(family, published, -members["length"])]
    copy_of = np.where(original == members["key"], 0, original)
    changed = np.column_stack([copy_of, members["key"]])[copy_of != members["copy_of"]]
    db.executemany("UPDATE articles SET copy_of = ? WHERE key = ?", changed.tolist())
    members["copy_of"] = copy_of


def _save(db: Connection, members: NDArray[np.void], leads: Rows) -> None:
    groups = Groups.of(members["story"])
    times, starts = members["time"], groups.starts
    # The time of adding stands in for a date only in a story that has no date at all.
    any_dated = np.logical_or.reduceat(members["dated"], starts)
    counted = members["dated"] == np.repeat(any_dated, groups.sizes)
    columns = (
        groups.labels,
        groups.sizes,
        np.add.reduceat(members["copy_of"] == 0, starts, dtype=np.int64),
        leads,
        np.minimum.reduceat(np.where(counted, times, np.inf), starts),
        np.maximum.reduceat(np.where(counted, times, -np.inf), starts),
        # All articles cool alike, so the order of these sums holds as time passes.
        np.logaddexp.reduceat(np.where(counted, times / _COOLING, -np.inf), starts),
    )
    rows = zip(*(cells.tolist() for cells in columns), strict=True)
    db.executemany("INSERT OR REPLACE INTO stories VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    alone = listed(members["key"][starts[groups.sizes == 1]])
    db.execute(f"UPDATE articles SET link = NULL WHERE key {IN_LIST} AND link NOT NULL", (alone,))
    db.execute(f"DELETE FROM doubts WHERE kind = 'member' AND subject {IN_LIST}", (alone,))
