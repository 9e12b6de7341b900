"""Takes joins back, and sorts the articles that arrived while they were in force."""

from typing import Any

import numpy as np

from samestory.store.database.sql import IN_LIST, column, listed
from samestory.store.session import Session
from samestory.store.stories.membership import follow, regroup, story_of
from samestory.store.stories.sampling import sample_of

_BEST_LINKS = 3
# An article that a split has moved is sorted too, for the day that the split is undone.
_LATER = f"""
    SELECT key, story FROM articles a WHERE story IN (?1, ?2) AND +key > ?3
        AND part IN (SELECT part FROM articles WHERE story IN (?1, ?2) AND +key <= ?3)
        AND NOT EXISTS (SELECT 1 FROM placements p WHERE p.key = a.key AND former)
    UNION ALL
    SELECT key, {story_of("former")} FROM placements
    WHERE key > ?3 AND {story_of("former")} IN (?1, ?2)
"""


def drop_joins(session: Session, condition: str, *parameters: Any) -> set[int]:
    """Returns the stories that changed."""
    db = session.db
    query = f"DELETE FROM joins WHERE {condition} RETURNING one, other, last_key"
    dropped = db.execute(query, parameters).fetchall()
    ends = {part for join in dropped for part in join[:2]}
    changed = {follow(db, part) for part in ends}
    regroup(db, ends)
    for one, other, last_key in dropped:
        _sort_later_arrivals(session, follow(db, one), follow(db, other), last_key)
    return changed | {follow(db, part) for part in ends}


def _sort_later_arrivals(session: Session, one: int, other: int, last_key: int) -> None:
    """Each goes to the side whose earlier articles it has the best links with."""
    db = session.db
    later = dict(db.execute(_LATER, (one, other, last_key)))
    sides, earlier = sample_of(db, (one, other), last_key)
    if not later or len(set(sides.tolist())) < 2:
        return
    keys = np.array(list(later))
    encoded = session.decode(np.concatenate([earlier, keys])).fast
    rows, columns = np.indices((len(keys), len(earlier))).reshape(2, -1)
    links = encoded.link(len(earlier) + rows, columns).reshape(len(keys), -1)
    fits = [np.sort(links[:, sides == side])[:, -_BEST_LINKS:].mean(1) for side in (one, other)]
    chosen = np.where(fits[0] >= fits[1], one, other)
    for side, former_side in ((one, other), (other, one)):
        moving = listed(key for key in keys[chosen == side].tolist() if later[key] != side)
        first = int(earlier[sides == side][0])
        [part] = column(db, "SELECT part FROM articles WHERE key = ?", first)
        for table, name in (("articles", "part"), ("placements", "former")):
            db.execute(
                f"UPDATE {table} SET {name} = ? WHERE key {IN_LIST} AND {story_of(name)} = ?",
                (part, moving, former_side),
            )
    regroup(db, (one, other))
