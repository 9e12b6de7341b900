"""The review queue: which near misses are open, and reading them. Nothing here needs the model."""

from collections.abc import Collection
from sqlite3 import Connection
from typing import get_args

from samestory.errors import InputError
from samestory.store import records
from samestory.store.browse import listing
from samestory.store.database.sql import IN_LIST, column, listed, storable, value
from samestory.store.results import Page, ReviewItem, ReviewKind
from samestory.store.stories.membership import KEPT_APART, story_of

_OF_STORIES = f"(story {IN_LIST} OR other {IN_LIST})"
_LOCATE = f"""
    UPDATE review_items SET
        story = iif(
            kind = 'merge',
            min({story_of("a")}, {story_of("b")}),
            coalesce((SELECT story FROM articles WHERE key = a), 0)
        ),
        other = iif(kind = 'merge', max({story_of("a")}, {story_of("b")}), NULL)
    WHERE {_OF_STORIES} RETURNING id
"""
# Of several items about one thing, the latest counts.
_OPEN = f"""
    UPDATE review_items AS r SET is_open = closed_by IS NULL AND iif(
        kind = 'merge',
        story != other
            AND (SELECT count(*) FROM stories WHERE id IN (r.story, r.other)) = 2
            AND (story, other) NOT IN ({KEPT_APART})
            AND NOT EXISTS (
                SELECT 1 FROM review_items t WHERE t.story = r.story AND t.other = r.other
                AND t.id > r.id AND t.closed_by IS NULL
            ),
        EXISTS (
            SELECT 1 FROM articles x JOIN stories s ON s.id = x.story
            WHERE x.key = r.a AND x.copy_of = 0 AND s.lead != x.key
        )
            AND NOT EXISTS (SELECT 1 FROM placements WHERE key = r.a)
            AND (b IS NULL OR story IS (SELECT story FROM articles WHERE key = r.b))
            AND NOT EXISTS (
                SELECT 1 FROM review_items t WHERE t.story = r.story AND t.other IS NULL
                AND t.a = r.a AND t.id > r.id AND t.closed_by IS NULL
            )
    )
    WHERE id {IN_LIST}
"""


def settle(db: Connection, stories: Collection[int]) -> None:
    """Make the items of changed stories follow from their members and the decisions in force."""
    located = column(db, _LOCATE, *[listed(stories)] * 2)
    if located:
        db.execute(_OPEN, (listed(located),))
        db.execute("DELETE FROM review_items WHERE story = 0")


def take_back(db: Connection, versions: str) -> None:
    """Undo what the arrival of these versions did to the queue."""
    query = f"DELETE FROM review_items WHERE opened_by {IN_LIST} RETURNING story"
    stories = column(db, query, versions)
    query = f"UPDATE review_items SET closed_by = NULL WHERE closed_by {IN_LIST} RETURNING story"
    settle(db, {*stories, *column(db, query, versions)})


def forget(db: Connection, versions: str, stories: Collection[int]) -> None:
    """Drop the items that nothing can open again, now that articles are gone for good."""
    db.execute(f"DELETE FROM review_items WHERE closed_by {IN_LIST}", (versions,))
    left = column(db, f"SELECT id FROM stories WHERE id {IN_LIST}", listed(stories))
    gone = listed(set(stories).difference(left))
    db.execute(f"DELETE FROM review_items WHERE {_OF_STORIES}", (gone, gone))


def pair_of(db: Connection, kind: str, story: int, other: int, a: int, b: int | None) -> list[int]:
    """The keys of the two articles that a person compares to answer an item."""
    lead = "SELECT lead FROM stories WHERE id = ?"
    if kind == "merge":
        return column(db, lead, story) + column(db, lead, other)
    return [a, b] if b else [a, *column(db, lead, story)]


def place_of(db: Connection, item: int, kind: ReviewKind | None) -> int:
    ahead = "(doubt, id) > (SELECT doubt, id FROM review_items WHERE id = ?)"
    return int(value(db, f"SELECT count(*) {_open(kind)} AND {ahead}", storable(item)))


def _open(kind: ReviewKind | None) -> str:
    if kind not in (None, *get_args(ReviewKind)):
        raise InputError(f"The kind must be merge, member or link, and is {kind!r}.")
    return "FROM review_items WHERE is_open" + (f" AND kind = '{kind}'" if kind else "")


def items(db: Connection, kind: ReviewKind | None, limit: int, offset: int) -> Page[ReviewItem]:
    chosen = _open(kind)
    rows = db.execute(
        f"SELECT id, doubt, link, kind, story, other, a, b {chosen} "
        "ORDER BY doubt DESC, id DESC LIMIT ? OFFSET ?",
        listing.window(limit, offset),
    )
    found = []
    for id_, doubt, link, *subject in rows.fetchall():
        pair = pair_of(db, *subject)
        a, b = map(records.articles(db, pair).__getitem__, pair)
        own, *other = listing.summaries(db, list(filter(None, subject[1:3])))
        found.append(ReviewItem(id_, subject[0], doubt, link, own, next(iter(other), None), a, b))
    return listing.page(db, found, chosen, [], offset)
