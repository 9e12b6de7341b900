"""Decides which story each new article is in, and merges the stories that they bring together."""

from collections.abc import Mapping
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.store import vectors
from samestory.store.database import IN_LIST, listed, take_numbers
from samestory.store.membership import Sample, kept_apart, sample_of
from samestory.store.session import Session
from samestory.stories.clustering import best_of_each, number_by_size
from samestory.stories.extending import Groups, extend
from samestory.stories.grouping import NEARLY, SURE_LINK, Grouping
from samestory.stories.linkage import components
from samestory.stories.near_misses import near_stories
from samestory.stories.reprints import share_wording

_PAIRS_OF_A_PART = 8
_NO_STORY = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Plan:
    places: dict[int, tuple[int, int]]
    """The story and the family of each new key."""
    merges: dict[int, int]
    families: list[tuple[int, int, int]]
    """A new family, and the story and the old family of the stored articles that join it."""
    near_misses: list[tuple[int, int, float]]
    sample: Sample


@dataclass(frozen=True)
class _Neighbours:
    """Pairs of a new row and a stored article, whose link reaches the strictness or nearly."""

    row: Rows
    story: Rows
    family: Rows
    link: NDArray[np.float32]
    is_copy: NDArray[np.bool_]


def plan(
    session: Session,
    keys: Rows,
    grouping: Grouping,
    found: tuple[Rows, Rows],
    formers: Mapping[int, int],
) -> Plan:
    """Place the new `keys`, given their own grouping and the stored keys `found` near them.

    `formers` has the story that an updated article was in, which it may well belong in still.
    """
    db, strictness, count = session.db, session.strictness, len(keys)
    near = _neighbours(session, keys, grouping.story, *found)
    former = np.array([formers.get(key, _NO_STORY) for key in keys.tolist()], np.int64)
    known, known_keys = sample_of(db, np.union1d(near.story, former))
    loaded_keys = np.concatenate([keys, known_keys])
    encoded = session.decode(loaded_keys)

    def row_of(stories: Rows) -> Rows:
        return count + np.searchsorted(known, stories)

    parts = np.concatenate([_parts(grouping, near, row_of(near.story)), row_of(known)])
    linked = near.link >= strictness
    returning = np.flatnonzero(np.isin(former, known))
    loaded = set(known.tolist())
    apart = [pair for pair in kept_apart(db) if loaded.issuperset(pair)]
    labels = extend(
        encoded,
        parts,
        np.arange(len(parts)) >= count,
        np.concatenate([near.row[linked], returning]),
        row_of(np.concatenate([near.story[linked], former[returning]])),
        grouping.near,
        [(a, b) for a, b in row_of(np.array(apart, np.int64).reshape(-1, 2)).tolist()],
        strictness,
    )
    former[returning] = _NO_STORY
    story, merges = _name(db, labels, known, former)

    misses = near_stories(
        encoded,
        story,
        np.concatenate([grouping.near[0], near.row]),
        np.concatenate([grouping.near[1], row_of(near.story)]),
        strictness,
    )
    copies = near.is_copy & (story[near.row] == story[row_of(near.story)])
    family, joined = _families(keys, grouping.reprints, near.row[copies], near.family[copies])
    changes = np.column_stack([joined, story[near.row[copies]], near.family[copies]])
    return Plan(
        dict(zip(keys.tolist(), zip(story.tolist(), family.tolist(), strict=False), strict=True)),
        merges,
        sorted({(new, story, old) for new, story, old in changes.tolist() if new != old}),
        list(zip(*(part.tolist() for part in misses), strict=True)),
        Sample(encoded, loaded_keys),
    )


def _neighbours(session: Session, new: Rows, parts: Rows, row: Rows, found: Rows) -> _Neighbours:
    keys, place = np.unique(found, return_inverse=True)
    query = f"SELECT story, family FROM articles WHERE key {IN_LIST} AND +story ORDER BY key"
    table = np.fromiter(session.db.execute(query, (listed(keys),)), np.dtype((np.int64, 2)))
    if len(table) != len(keys):
        raise vectors.DamagedIndexError
    story, family = table[place].T
    # The nearest two of a story tell whether it is worth a closer look.
    few = Groups.of(row << 32 | story).places() < 2
    row, story, family = row[few], story[few], family[few]
    keys, place = np.unique(found[few], return_inverse=True)
    encoded = session.decode(np.concatenate([new, keys]))
    is_copy = share_wording(encoded.sketches, row, len(new) + place)
    # A large part joins a story as a whole, so a few of its pairs tell as much as all of them.
    few = is_copy | (Groups.of(parts[row] << 32 | story).places() < _PAIRS_OF_A_PART)
    row, story, family, place, is_copy = row[few], story[few], family[few], place[few], is_copy[few]
    links = encoded.link(row, len(new) + place)
    is_copy &= links >= session.strictness
    near = links >= NEARLY * session.strictness
    return _Neighbours(row[near], story[near], family[near], links[near], is_copy[near])


def _parts(grouping: Grouping, near: _Neighbours, stored: Rows) -> Rows:
    """The part of each new row. A sure copy starts in its original's story, with its own copies."""
    sure = np.flatnonzero(near.is_copy & (near.link >= SURE_LINK))
    family = grouping.reprints[near.row[sure]]
    homes = np.full(len(grouping.story), -1)
    homes[family] = stored[sure[best_of_each(family, -near.link[sure])]]
    homes = homes[grouping.reprints]
    own = best_of_each(np.where(homes < 0, grouping.story, -1), np.arange(len(homes)))
    return np.where(homes < 0, own, homes)


def _name(db: Connection, labels: Rows, known: Rows, vacated: Rows) -> tuple[Rows, dict[int, int]]:
    """Each row's story id, and the ids that give way to another.

    A group takes the oldest id of its stories; failing that, the id of a story that its updated
    articles left empty; failing that a new one.
    """
    number, sizes = number_by_size(labels)
    ids = np.full(len(sizes), _NO_STORY)
    np.minimum.at(ids, number[len(vacated) :], known)
    old, first = np.unique(np.concatenate([vacated, known]), return_index=True)
    heirs = dict(zip(old.tolist(), number[first].tolist(), strict=True))
    heirs.pop(_NO_STORY, None)
    for story, heir in heirs.items():
        if ids[heir] == _NO_STORY:
            ids[heir] = story
    unnamed = ids == _NO_STORY
    ids[unnamed] = take_numbers(db, "last_story", int(unnamed.sum()))
    return ids[number], {old: int(ids[heir]) for old, heir in heirs.items() if ids[heir] != old}


def _families(keys: Rows, reprints: Rows, rows: Rows, stored: Rows) -> tuple[Rows, Rows]:
    """The family of each new row and of each stored family, once `rows` have joined `stored`."""
    names, node = np.unique(np.concatenate([keys[reprints], stored]), return_inverse=True)
    joined = names[components(len(names), node[rows], node[len(keys) :])][node]
    return joined[: len(keys)], joined[len(keys) :]
