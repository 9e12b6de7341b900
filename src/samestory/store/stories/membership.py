"""Which parts make which story. database/schema/2_stories.sql has the idea."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import NamedTuple

from samestory.errors import NotFoundError
from samestory.store.database.sql import (
    IN_LIST,
    column,
    listed,
    next_revision,
    storable,
    value,
)


class Join(NamedTuple):
    one: int
    other: int
    yielding: int | None
    decision: int | None = None
    version: int | None = None


def story_of(part: str) -> str:
    """SQL for the story of a part."""
    return f"coalesce((SELECT m.story FROM merged m WHERE m.id = {part}), {part})"


MERGED_BY_HAND = f"SELECT {story_of('one')} FROM joins WHERE decision NOT NULL"


def follow(db: Connection, part: int) -> int:
    return int(value(db, f"SELECT {story_of('?1')}", storable(part)))


def resolve(db: Connection, story: int) -> int:
    """The id that a story has now."""
    found = follow(db, story)
    if not value(db, "SELECT 1 FROM stories WHERE id = ?", found):
        raise NotFoundError(f"The store has no story {story}.")
    return found


KEPT_APART = f"""
    SELECT min(x, y), max(x, y) FROM (
        SELECT {story_of("one")} x, {story_of("other")} y FROM (
            SELECT DISTINCT coalesce(p.former, d.story) one, d.other FROM decisions d
            LEFT JOIN placements p ON p.decision = d.id
            WHERE d.kind != 'merge' AND d.other AND d.undone IS NULL
        )
    ) WHERE x != y
"""


def kept_apart(db: Connection) -> set[tuple[int, int]]:
    """The pairs of stories, the older first, that a person has said are not one."""
    return set(db.execute(KEPT_APART))


def add_joins(db: Connection, joins: Iterable[Join], last_key: int) -> None:
    """`regroup` must follow."""
    revision = next_revision(db)
    db.executemany(
        "INSERT INTO joins VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((*join[:3], last_key, revision, *join[3:]) for join in joins),
    )


def regroup(db: Connection, parts: Collection[int]) -> dict[int, int]:
    """Make the stories of these parts follow from the joins again.

    Returns the key and the new story of each article whose story changed.
    """
    query = f"SELECT {story_of('j.value')} FROM json_each(?) j"
    stories = set(column(db, query, listed(parts)))
    absorbed = column(db, f"DELETE FROM merged WHERE story {IN_LIST} RETURNING id", listed(stories))
    everyone = stories.union(absorbed)
    edges = db.execute(f"SELECT one, other FROM joins WHERE one {IN_LIST}", (listed(everyone),))
    for connected in _components(everyone, edges):
        story = min(connected & stories or connected)
        db.executemany(
            "INSERT INTO merged VALUES (?, ?)", ((part, story) for part in connected - {story})
        )
    moved = db.execute(
        f"UPDATE articles SET story = {story_of('part')} "
        f"WHERE story {IN_LIST} AND story != {story_of('part')} RETURNING key, story",
        (listed(stories),),
    )
    return dict(moved.fetchall())


def _components(parts: set[int], edges: Iterable[tuple[int, int]]) -> Iterable[set[int]]:
    neighbours: defaultdict[int, set[int]] = defaultdict(set)
    for one, other in edges:
        neighbours[one].add(other)
        neighbours[other].add(one)
    left = set(parts)
    while left:
        connected = reached = {left.pop()}
        while reached := set().union(*(neighbours[part] for part in reached)) - connected:
            connected = connected | reached
        left -= connected
        yield connected
