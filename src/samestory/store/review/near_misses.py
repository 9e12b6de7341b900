"""Notes near misses as articles arrive, so that reading the review queue costs little."""

from collections.abc import Iterable, Iterator, Mapping
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from samestory.store.database.sql import IN_LIST, column, listed
from samestory.store.review import queue
from samestory.store.session import Session
from samestory.store.stories.membership import MERGED_BY_HAND
from samestory.store.stories.sampling import Sample, sample_of
from samestory.stories.grouping import NEARLY
from samestory.stories.near_misses import PARTNERS, member_links

_MARGIN = 0.1
_MISSING_LINK = 0.2
_NOTABLE_CHANGE = 0.1
_MEMBER = np.dtype(
    [(name, np.int64) for name in ("key", "story", "size", "lead", "copy_of")]
    + [("link", np.float64)]
)


class _Finding(NamedTuple):
    """What was measured of two stories or of one member. Without a `kind`, all is well."""

    story: int
    other: int | None
    kind: str | None
    a: int
    b: int | None
    link: float
    doubt: float


def record(
    session: Session,
    sample: Sample,
    story_links: Iterable[tuple[int, int, float]],
    causes: Mapping[int, int],
    updated: list[int],
) -> None:
    """Open and close review items, given the mean links between pairs of stories.

    `causes` has a version that arrived in each changed story. Its import takes the change back.
    """
    db = session.db
    findings = [*_between_stories(session, story_links), *_within(session, sample, causes)]
    if updated:
        stories = column(db, f"SELECT story FROM articles WHERE key {IN_LIST}", listed(updated))
        keys = np.union1d(sample_of(db, stories)[1], updated)
        findings += _within(session, Sample(session.decode(keys), keys), causes)
    rows = db.execute(
        "SELECT story, other, iif(other, NULL, a), id, kind, link FROM review_items "
        f"WHERE story {IN_LIST} AND closed_by IS NULL",
        (listed({finding.story for finding in findings}),),
    )
    live: dict[tuple[int | None, ...], list[tuple[int, str, float]]] = {}
    for row in rows:
        live.setdefault(row[:3], []).append(row[3:])
    opened, closed = [], []
    for subject, new in {(f.story, f.other, None if f.other else f.a): f for f in findings}.items():
        cause = causes.get(new.story) or causes.get(new.other or 0)
        old = live.get(subject, [])
        holds = any(k == new.kind and abs(link - new.link) < _NOTABLE_CHANGE for _, k, link in old)
        if cause and not holds:
            closed += [(cause, id_) for id_, _, _ in old]
            opened += [(*new, cause)] if new.kind else []
    db.executemany("UPDATE review_items SET closed_by = ? WHERE id = ?", closed)
    db.executemany(
        "INSERT INTO review_items (story, other, kind, a, b, link, doubt, opened_by) "
        "VALUES (?, ?, ?, ?, ?, round(?, 3), round(?, 3), ?)",
        opened,
    )
    queue.settle(db, {subject[0] or 0 for subject in live} | {row[0] for row in opened})


def _between_stories(
    session: Session, links: Iterable[tuple[int, int, float]]
) -> Iterator[_Finding]:
    links = list(links)
    parts = _leading_parts(session.db, {story for pair in links for story in pair[:2]})
    for story, other, link in links:
        kind = "merge" if link >= NEARLY * session.strictness else None
        yield _Finding(story, other, kind, parts[story], parts[other], link, link)


def _leading_parts(db: Connection, stories: set[float]) -> dict[int, int]:
    query = f"SELECT s.id, part FROM stories s JOIN articles ON key = lead WHERE s.id {IN_LIST}"
    return dict(db.execute(query, (listed(stories),)))


def _within(session: Session, sample: Sample, changed: Iterable[int]) -> Iterator[_Finding]:
    """Measure how members are linked to their stories: once, and again while a link is weak or
    its story small. No reranker is asked, since these links change no story."""
    db = session.db
    rows = db.execute(
        "SELECT key, story, size, lead, copy_of, link FROM articles JOIN stories s ON s.id = story "
        f"WHERE key {IN_LIST} AND size > 1 AND +story NOT IN ({MERGED_BY_HAND}) ORDER BY key",
        (listed(sample.keys),),
    )
    members = np.fromiter(rows, _MEMBER)
    members = members[np.isin(members["story"], list(changed))]
    _, own, sizes = np.unique(members["story"], return_inverse=True, return_counts=True)
    places = np.argsort(sample.keys)
    places = places[np.searchsorted(sample.keys, members["key"], sorter=places)]
    story = np.full(len(sample.keys), -1)
    story[places] = members["story"]
    sound = session.strictness + _MARGIN * (1 - session.strictness)
    due = (sizes[own] > 1) & ~((members["link"] >= sound) & (members["size"] > PARTNERS))
    links, members = member_links(sample.encoded.fast, story, places[due]), members[due]
    keys, partners = members["key"], sample.keys[links.partner]
    measured = zip(links.mean.round(3).tolist(), keys.tolist(), strict=True)
    db.executemany("UPDATE articles SET link = ? WHERE key = ?", measured)

    is_asked = (members["copy_of"] == 0) & (keys != members["lead"])
    weak = is_asked & (links.mean < sound)
    unlinked = is_asked & ~weak & (links.weakest < _MISSING_LINK * session.strictness)
    unlinked &= ~np.isin(partners, keys[weak])
    firsts = np.unique(members["story"][unlinked], return_index=True)[1]
    unlinked &= np.isin(keys, keys[unlinked][firsts])
    for at in np.flatnonzero(weak | unlinked | ~np.isnan(members["link"])).tolist():
        id_, key, mean = int(members["story"][at]), int(keys[at]), float(links.mean[at])
        if unlinked[at]:
            # Each of the two may fit the story, so a missing link weighs half as much.
            link = float(links.weakest[at])
            yield _Finding(id_, None, "link", key, int(partners[at]), link, (1 - link) / 2)
        else:
            yield _Finding(id_, None, "member" if weak[at] else None, key, None, mean, 1 - mean)
