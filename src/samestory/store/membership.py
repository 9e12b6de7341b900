"""Which articles a story has: reading them, sampling them, and moving them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.errors import NotFoundError
from samestory.models.protocol import Encoded, Rows
from samestory.store.database import IN_LIST, column, listed, value

SAMPLED = 12
LARGEST_ID = 2**63 - 1
MEMBER = np.dtype(
    [(name, np.int64) for name in ("story", "key", "family", "copy_of", "dated", "length")]
    + [(name, np.float64) for name in ("time", "merit", "link")]
)


@dataclass(frozen=True)
class Sample:
    """Articles that stand for their stories. Row for row, `keys` names those in `encoded`."""

    encoded: Encoded
    keys: Rows


def members_of(db: Connection, stories: Iterable[int]) -> NDArray[np.void]:
    """Sorted by story, then key. A link that is not known is NaN."""
    query = f"SELECT {', '.join(MEMBER.names or ())} FROM articles WHERE story {IN_LIST}"
    return np.fromiter(db.execute(f"{query} ORDER BY story, key", (listed(stories),)), MEMBER)


def sample_of(db: Connection, stories: Iterable[int]) -> tuple[Rows, Rows]:
    """The stories and keys of a few articles of each: its lead, then a scatter of its reports."""
    from samestory.stories.extending import Groups  # listing stories must not load Numba or FAISS

    chosen = listed(stories)
    query = f"SELECT story, key, copy_of FROM articles WHERE story {IN_LIST}"
    story, key, copy_of = (
        np.array(db.execute(query, (chosen,)).fetchall(), np.int64).reshape(-1, 3).T
    )
    is_lead = np.isin(key, column(db, f"SELECT lead FROM stories WHERE id {IN_LIST}", chosen))
    order = np.lexsort((key * 0x9E3779B1 % 2**32, copy_of > 0, ~is_lead, story))
    place = Groups.of(story[order]).places()
    kept = order[(place == 0) | ((place < SAMPLED) & (copy_of[order] == 0))]
    return story[kept], key[kept]


def resolve(db: Connection, story: int) -> int:
    """The id that a story has now."""
    found = follow(db, story) if 0 < story <= LARGEST_ID else 0
    if not value(db, "SELECT 1 FROM stories WHERE id = ?", found):
        raise NotFoundError(f"The store has no story {story}.")
    return found


def follow(db: Connection, story: int) -> int:
    while (into := value(db, "SELECT story FROM merged WHERE id = ?", story)) is not None:
        story = into
    return story


def kept_apart(db: Connection) -> set[tuple[int, int]]:
    """The pairs of stories, the older first, that a person has said are not one."""
    decided = db.execute("SELECT story, other FROM decisions WHERE kind != 'merge' AND other")
    pairs = ((follow(db, one), follow(db, other)) for one, other in decided.fetchall())
    return {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}


def absorb(db: Connection, merges: Mapping[int, int]) -> list[int]:
    """Move all articles of each story to the one that it maps to. Returns their keys."""
    moved = column(db, f"SELECT key FROM articles WHERE story {IN_LIST}", listed(merges))
    db.executemany("INSERT INTO merged VALUES (?, ?)", merges.items())
    moves = [(into, story) for story, into in merges.items()]
    db.executemany("UPDATE articles SET story = ? WHERE story = ?", moves)
    db.executemany("UPDATE doubts SET story = ? WHERE story = ? AND kind != 'merge'", moves)
    return moved
