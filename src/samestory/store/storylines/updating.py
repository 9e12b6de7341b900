"""Brings the storylines up to date with the stories that a write has changed."""

from collections import defaultdict
from collections.abc import Collection
from sqlite3 import Connection

import numpy as np

from samestory.models.protocol import Rows
from samestory.store import records
from samestory.store.database.sql import IN_LIST, column, listed, value
from samestory.store.results import Event, EventKind
from samestory.store.session import Session
from samestory.store.storylines import index, membership, wording
from samestory.stories.headlines import headline_of
from samestory.stories.storylines.linking import Linker
from samestory.stories.storylines.profiles import Profiles

_STORIES_AT_ONCE = 50_000
_LABELS_AT_ONCE = 500


def update(session: Session, linking: bool = False) -> list[Event]:
    """Without `linking`, as after a decision or a removal, only new stories are linked."""
    db = session.db
    changed = column(db, "SELECT story FROM changed_stories")
    if not changed:
        return []
    db.execute("DELETE FROM changed_stories")
    touched, new = membership.follow_stories(db, changed)
    for at in range(0, len(changed), _STORIES_AT_ONCE):
        index.profile_again(session, changed[at : at + _STORIES_AT_ONCE])

    history = _History(db, touched)
    index.remove(db, touched)
    in_order = sorted(touched)
    for at in range(0, len(in_order), _STORIES_AT_ONCE):
        part = in_order[at : at + _STORIES_AT_ONCE]
        _link(db, part, part if linking else new, history)
    _label(session, history.saved)
    return history.events(new)


def save_again(session: Session, storylines: Collection[int]) -> None:
    """For storylines between which a story was moved."""
    db = session.db
    index.remove(db, storylines)
    index.add(db, *index.from_members(db, storylines), _collection(db))
    _label(session, storylines)


class _History:
    """What the storylines were before a write, and what became of them."""

    def __init__(self, db: Connection, touched: Collection[int]) -> None:
        self.db = db
        self.saved: set[int] = set()
        self.sizes: dict[int, int] = {}
        """How many stories each had, for those that existed."""
        self.note(touched)

    def note(self, storylines: Collection[int]) -> None:
        query = f"SELECT id, stories FROM storylines WHERE id {IN_LIST}"
        self.sizes |= self.db.execute(query, (listed(set(storylines) - self.saved),))

    def rank(self, id_: int) -> tuple[bool, int]:
        """In a merge the oldest id survives, of those that were announced if any was."""
        return self.sizes.get(id_, 0) < 2, id_

    def events(self, new: set[int]) -> list[Event]:
        absorbed: defaultdict[int, list[int]] = defaultdict(list)
        query = f"SELECT id, storyline FROM merged_storylines WHERE id {IN_LIST} ORDER BY id"
        for id_, storyline in self.db.execute(query, (listed(self.sizes),)):
            absorbed[storyline].append(id_)
        gained: defaultdict[int, list[int]] = defaultdict(list)
        query = f"SELECT story, storyline FROM storyline_members WHERE story {IN_LIST} ORDER BY 1"
        for story, storyline in self.db.execute(query, (listed(new),)):
            gained[storyline].append(story)
        rows = self.db.execute(
            "SELECT l.id, l.label, l.stories, s.id, s.size, s.lead, max(s.first) "
            "FROM storylines l JOIN storyline_members m ON m.storyline = l.id "
            f"JOIN stories s ON s.id = m.story WHERE l.id {IN_LIST} AND l.stories > 1 GROUP BY 1",
            (listed({*absorbed, *gained}),),
        ).fetchall()
        leads, events = records.headlines(self.db, [row[5] for row in rows]), []
        for id_, label, stories, story, size, lead, _ in rows:
            announced = sum(self.sizes.get(one, 0) > 1 for one in (id_, *absorbed[id_]))
            event = Event(_KINDS[min(announced, 2)], story, size, headline_of(leads[lead]), [])
            event.storyline, event.label, event.story_count = id_, label, stories
            event.new_stories, event.merged_storylines = gained[id_], absorbed[id_]
            events.append(event)
        return events


_KINDS: tuple[EventKind, ...] = ("new_storyline", "storyline_grew", "storylines_merged")


def _link(db: Connection, storylines: list[int], free: Collection[int], history: _History) -> None:
    """Save storylines that are not in the index, merging the `free` ones with what they fit."""
    collection = _collection(db)
    ids, profiles = index.from_members(db, storylines)
    fresh, count = np.flatnonzero(np.isin(ids, list(free))), len(ids)
    if len(fresh):
        others, theirs = index.neighbours(db, profiles[fresh], collection)
        ids, profiles = np.concatenate([ids, others]), np.concatenate([profiles, theirs])
        holder = _holders(db, ids, profiles, fresh, collection)
    else:
        holder = np.arange(count)
    involved = (np.arange(len(ids)) < count) | (np.bincount(holder, minlength=len(ids))[holder] > 1)
    stored = ids[count:][involved[count:]].tolist()
    history.note(stored)
    index.remove(db, stored)

    groups: defaultdict[int, list[int]] = defaultdict(list)
    for row, id_ in zip(holder[involved].tolist(), ids[involved].tolist(), strict=True):
        groups[row].append(id_)
    names = {row: min(own, key=history.rank) for row, own in groups.items()}
    targets = {id_: names[row] for row, own in groups.items() for id_ in own if id_ != names[row]}
    membership.remember(db, targets.keys() & history.sizes.keys())
    membership.merge(db, targets)
    index.add(db, np.fromiter(names.values(), np.int64), profiles[list(names)], collection)
    history.saved.update(names.values())


def _holders(db: Connection, ids: Rows, profiles: Profiles, fresh: Rows, collection: int) -> Rows:
    pairs = np.array(membership.kept_apart(db), np.int64).reshape(-1, 2)
    order = np.argsort(ids)
    left, right = order[np.searchsorted(ids, pairs[np.isin(pairs, ids).all(1)], sorter=order)].T
    return Linker(profiles, collection).run(fresh, (left, right))


def _collection(db: Connection) -> int:
    return int(value(db, "SELECT stories FROM totals"))


def _label(session: Session, storylines: Collection[int]) -> None:
    db, several = session.db, f"SELECT id FROM storylines WHERE id {IN_LIST} AND +stories > 1"
    ids = column(db, several, listed(storylines))
    for at in range(0, len(ids), _LABELS_AT_ONCE):
        labels = wording.labels(db, ids[at : at + _LABELS_AT_ONCE], session.model)
        db.executemany("UPDATE storylines SET label = ?2 WHERE id = ?1", labels.items())
