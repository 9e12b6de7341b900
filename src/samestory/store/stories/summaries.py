"""Keeps up what is known of a story without reading its articles."""

from collections.abc import Collection
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.store.database.sql import IN_LIST, column, listed
from samestory.store.review import queue
from samestory.stories.extending import Groups
from samestory.stories.leads import best_of_each, originals

_MEMBER = np.dtype(
    [(name, np.int64) for name in ("story", "key", "part", "family", "copy_of", "dated", "slack")]
    + [(name, np.float64) for name in ("length", "time", "merit", "standing")]
)


def refresh(db: Connection, stories: Collection[int]) -> None:
    """Work out again the reprints, lead, times, size and review items of changed stories.

    All of it follows from their members alone, so what restores the members restores the rest.
    """
    query = f"SELECT {', '.join(_MEMBER.names or ())} FROM articles WHERE story {IN_LIST}"
    members = np.fromiter(db.execute(f"{query} ORDER BY story, key", (listed(stories),)), _MEMBER)
    _forget(db, stories, members["story"])
    if len(members):
        _mark_copies(db, members)
        _save(db, members, _leads(db, members))
    queue.settle(db, stories)


def _leads(db: Connection, members: NDArray[np.void]) -> Rows:
    """The best article of each story's leading part, or the one that it reprints."""
    query = f"SELECT yielding FROM joins WHERE yielding {IN_LIST}"
    yields = np.isin(members["part"], column(db, query, listed(np.unique(members["part"]))))
    best = best_of_each(members["story"], yields, -members["merit"] - members["standing"])
    leads = members[np.unique(best)]
    return np.where(leads["copy_of"], leads["copy_of"], leads["key"])


def _forget(db: Connection, stories: Collection[int], remaining: Rows) -> None:
    """Take the stories out of the totals, and drop those that have no article left."""
    db.execute(
        "UPDATE totals SET (articles, stories) = (SELECT articles + ? - total(size), "
        f"stories + ? - count(*) FROM stories WHERE id {IN_LIST})",
        (len(remaining), len(np.unique(remaining)), listed(stories)),
    )
    gone = listed(np.setdiff1d(list(stories), remaining))
    db.execute(f"DELETE FROM stories WHERE id {IN_LIST}", (gone,))


def _mark_copies(db: Connection, members: NDArray[np.void]) -> None:
    _, family = np.unique(members["story"] << 32 | members["family"], return_inverse=True)
    days = np.where(members["dated"], members["time"] / 86_400, np.nan)
    original = members["key"][originals(family, days, members["slack"] == 0, members["length"])]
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
        leads,
        np.minimum.reduceat(np.where(counted, times, np.inf), starts),
        np.maximum.reduceat(np.where(counted, times, -np.inf), starts),
    )
    rows = zip(*(cells.tolist() for cells in columns), strict=True)
    db.executemany("INSERT OR REPLACE INTO stories VALUES (?, ?, ?, ?, ?)", rows)
