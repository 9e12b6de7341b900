"""Notes near misses as articles arrive, so that reading the review queue costs little."""

from collections.abc import Iterable
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.store.database import IN_LIST, column, listed
from samestory.store.membership import kept_apart
from samestory.store.reviewing import DOUBT_COLUMNS
from samestory.store.session import Session
from samestory.stories.grouping import NEARLY
from samestory.stories.near_misses import MemberLinks

_NOTE = (
    f"INSERT INTO doubts ({DOUBT_COLUMNS}) VALUES (?, ?, ?, ?, round(?, 3), round(?, 3)) "
    "ON CONFLICT DO UPDATE "
    "SET (partner, link, doubt) = (excluded.partner, excluded.link, excluded.doubt)"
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
