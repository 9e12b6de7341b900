"""The review queue. Near misses are noted as articles arrive, so reading it costs little."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from samestory.errors import InputError
from samestory.models.protocol import Rows
from samestory.store import browsing, records
from samestory.store.database import IN_LIST, column, listed
from samestory.store.membership import kept_apart
from samestory.store.results import Doubt, DoubtKind, Page
from samestory.store.session import Session
from samestory.stories.grouping import NEARLY
from samestory.stories.near_misses import MemberLinks

COLUMNS = "story, kind, subject, partner, link, doubt"
_NOTE = (
    f"INSERT INTO doubts ({COLUMNS}) VALUES (?, ?, ?, ?, round(?, 3), round(?, 3)) ON CONFLICT "
    "DO UPDATE SET (partner, link, doubt) = (excluded.partner, excluded.link, excluded.doubt)"
)
_MARGIN = 0.1
_MISSING_LINK = 0.2


def sound_link(session: Session) -> float:
    """A member whose mean link to its story is below this is doubtful."""
    return session.strictness + _MARGIN * (1 - session.strictness)


def record_stories(session: Session, links: Iterable[tuple[int, int, float]]) -> None:
    """Take note of the mean links between pairs of stories, the older first."""
    db, apart = session.db, kept_apart(session.db)
    near, far = [], []
    for story, other, link in links:
        if link >= NEARLY * session.strictness and (story, other) not in apart:
            near.append((story, "merge", other, None, link, link))
        else:
            far.append((other, story))
    db.executemany("DELETE FROM doubts WHERE kind = 'merge' AND subject = ? AND story = ?", far)
    db.executemany(_NOTE, near)


def record_members(
    session: Session, members: NDArray[np.void], leads: Rows, links: MemberLinks, partners: Rows
) -> None:
    """Take note of how members are linked to their stories, and clear what no longer holds."""
    db, keys = session.db, members["key"]
    pinned = np.isin(keys, column(db, f"SELECT key FROM pins WHERE key {IN_LIST}", listed(keys)))
    is_open = ~pinned & (members["copy_of"] == 0) & (keys != leads)
    weak = is_open & (links.mean < sound_link(session))
    # Each of the two may fit the story, so a missing link weighs half as much.
    unlinked = is_open & ~weak & (links.weakest < _MISSING_LINK * session.strictness)
    unlinked &= ~np.isin(partners, keys[weak])
    unlinked &= np.isin(keys, keys[unlinked][np.unique(leads[unlinked], return_index=True)[1]])
    for kind, chosen, others, link, weight in (
        ("member", weak, None, links.mean, 1.0),
        ("link", unlinked, partners, links.weakest, 0.5),
    ):
        cleared = listed(keys[~chosen & ~np.isnan(members["link"])])
        db.execute(f"DELETE FROM doubts WHERE kind = ? AND subject {IN_LIST}", (kind, cleared))
        db.executemany(
            _NOTE,
            (
                (
                    int(members["story"][at]),
                    kind,
                    int(keys[at]),
                    None if others is None else int(others[at]),
                    link[at],
                    weight * (1 - link[at]),
                )
                for at in np.flatnonzero(chosen)
            ),
        )


def drop_for_stories(db: Connection, stories: str) -> None:
    db.execute(f"DELETE FROM doubts WHERE story {IN_LIST}", (stories,))
    db.execute(f"DELETE FROM doubts WHERE kind = 'merge' AND subject {IN_LIST}", (stories,))


def drop_for_articles(db: Connection, keys: Iterable[int]) -> None:
    """Call it while the articles are still in their stories."""
    db.execute(
        f"DELETE FROM doubts WHERE story IN (SELECT story FROM articles WHERE key {IN_LIST}) "
        f"AND +kind != 'merge' AND (+subject {IN_LIST} OR partner {IN_LIST})",
        [listed(keys)] * 3,
    )


def pair_of(db: Connection, story: int, kind: str, subject: int, partner: int | None) -> list[int]:
    """The keys of the two articles that a person compares to answer an item."""
    lead = "SELECT lead FROM stories WHERE id = ?"
    if kind == "merge":
        return column(db, lead, story) + column(db, lead, subject)
    others = "SELECT key FROM articles WHERE story = ? AND key != ? LIMIT 1"
    choices = [partner, *column(db, lead, story), *column(db, others, story, subject)]
    return [subject, next(key for key in choices if key not in (None, subject))]


def queue(db: Connection, kind: DoubtKind | None, limit: int, offset: int) -> Page[Doubt]:
    if kind not in (None, *get_args(DoubtKind)):
        raise InputError(f"The kind must be merge, member or link, and is {kind!r}.")
    chosen = f"FROM doubts WHERE kind = '{kind}'" if kind else "FROM doubts"
    rows = db.execute(
        f"SELECT id, {COLUMNS} {chosen} ORDER BY doubt DESC, id DESC LIMIT ? OFFSET ?",
        browsing.window(limit, offset),
    )
    items = []
    for id_, story, its_kind, subject, partner, link, doubt in rows.fetchall():
        pair = pair_of(db, story, its_kind, subject, partner)
        a, b = map(records.articles(db, pair).__getitem__, pair)
        own, *other = browsing.summaries(db, [story, subject] if its_kind == "merge" else [story])
        items.append(Doubt(id_, its_kind, doubt, link, own, next(iter(other), None), a, b))
    return browsing.page(db, items, chosen, [], offset)
