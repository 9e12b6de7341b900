"""A few articles that stand for a story, so that a large one costs no more than a small one."""

from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from samestory.models.protocol import Encoded, Rows
from samestory.store.database.sql import IN_LIST, LARGEST_ID, column, listed
from samestory.stories.grouping import places_among_equals

SAMPLED = 12


@dataclass(frozen=True)
class Sample:
    """Row for row, `keys` names the articles in `encoded`."""

    encoded: Encoded
    keys: Rows


def sample_of(
    db: Connection, stories: Iterable[int], last_key: int = LARGEST_ID
) -> tuple[Rows, Rows]:
    """The stories and keys of a few articles of each: its lead, then a scatter of its reports."""
    chosen = listed(stories)
    query = f"SELECT story, key, copy_of FROM articles WHERE story {IN_LIST} AND +key <= ?"
    story, key, copy_of = (
        np.array(db.execute(query, (chosen, last_key)).fetchall(), np.int64).reshape(-1, 3).T
    )
    is_lead = np.isin(key, column(db, f"SELECT lead FROM stories WHERE id {IN_LIST}", chosen))
    order = np.lexsort((key * 0x9E3779B1 % 2**32, copy_of > 0, ~is_lead, story))
    place = places_among_equals(story[order])
    kept = order[(place == 0) | ((place < SAMPLED) & (copy_of[order] == 0))]
    return story[kept], key[kept]
