"""Decides which story each new article is in, and merges the stories that they bring together."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.store.database.sql import IN_LIST, listed, take_numbers
from samestory.store.ingest.entries import Place
from samestory.store.ingest.neighbourhood import Neighbourhood
from samestory.store.session import Session
from samestory.store.stories.membership import Join, kept_apart
from samestory.store.stories.sampling import Sample, sample_of
from samestory.stories.clustering import number_by_size
from samestory.stories.extending import extend
from samestory.stories.grouping import NEARLY, SURE_LINK, Grouping, places_among_equals
from samestory.stories.leads import best_of_each, centrality
from samestory.stories.near_misses import near_stories
from samestory.stories.reprints import are_copies

_PAIRS_OF_A_PART = 8
_NO_STORY = np.iinfo(np.int64).max
# A story's headline changes only for one that is clearly better.
_HEAD_START = 0.02


@dataclass(frozen=True)
class Plan:
    places: dict[int, Place] = field(default_factory=dict)
    merges: dict[int, int] = field(default_factory=dict)
    """The story that each of these ids now resolves to."""
    joins: list[tuple[int, Join]] = field(default_factory=list)
    """Each after the story that it makes."""
    near_misses: list[tuple[int, int, float]] = field(default_factory=list)
    sample: Sample | None = None


class _Lead(NamedTuple):
    """That of a stored story."""

    size: int
    key: int
    part: int
    standing: float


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
    around: Neighbourhood,
    formers: Mapping[int, Place],
) -> Plan:
    """Place the new `keys`, given their own grouping and the stored keys `found` near them.

    `formers` has the place that an updated article had, where it may well belong still.
    """
    db, strictness, count = session.db, session.strictness, len(keys)
    near = _neighbours(session, around, keys, grouping.story, *found)
    stories = (formers[key].story if key in formers else _NO_STORY for key in keys.tolist())
    former = np.fromiter(stories, np.int64)
    known, known_keys = sample_of(db, np.union1d(near.story, former))
    loaded_keys = np.concatenate([keys, known_keys])
    encoded = session.decode(loaded_keys)
    linker = around.weighing(encoded, loaded_keys)

    def row_of(stories: Rows) -> Rows:
        return count + np.searchsorted(known, stories)

    parts = np.concatenate([_parts(grouping, near, row_of(near.story)), row_of(known)])
    linked = near.link >= strictness
    returning = np.flatnonzero(np.isin(former, known))
    loaded = set(known.tolist())
    apart = [pair for pair in kept_apart(db) if loaded.issuperset(pair)]
    labels = extend(
        linker,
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
        linker,
        story,
        np.concatenate([grouping.near[0], near.row]),
        np.concatenate([grouping.near[1], row_of(near.story)]),
        strictness,
    )
    copies = near.is_copy & (story[near.row] == story[row_of(near.story)])
    family = _families(keys, grouping.reprints, near.row[copies], near.family[copies])
    sample = Sample(encoded, loaded_keys)
    leads, joins = _leads_and_joins(db, story, merges)
    standing = _standings(sample, story, leads)
    places = {}
    for key, *facts in zip(*(a.tolist() for a in (keys, standing, story, family)), strict=False):
        own_standing, own_story, own_family = facts
        old = formers.get(key)
        if old and merges.get(old.story or 0, old.story) == own_story:
            places[key] = old._replace(story=own_story)
        else:
            part = leads[own_story].part if own_story in leads else own_story
            places[key] = Place(own_standing, part, own_story, own_family)
    pairs = list(zip(*(side.tolist() for side in misses), strict=True))
    return Plan(places, merges, joins, pairs, sample)


def _leads_and_joins(
    db: Connection, stories: Rows, merges: Mapping[int, int]
) -> tuple[dict[int, _Lead], list[tuple[int, Join]]]:
    """Where stories merge, the largest keeps its headline."""
    rows = db.execute(
        "SELECT s.id, s.size, a.key, a.part, a.standing FROM stories s "
        f"JOIN articles a ON a.key = s.lead WHERE s.id {IN_LIST} ORDER BY s.size DESC, s.id",
        (listed(np.union1d(stories, np.fromiter(merges, np.int64))),),
    )
    found: defaultdict[int, list[_Lead]] = defaultdict(list)
    for story, *lead in rows:
        found[merges.get(story, story)].append(_Lead(*lead))
    joins = [
        (id_, Join(own[0].part, n.part, n.part)) for id_, own in found.items() for n in own[1:]
    ]
    return {story: own[0] for story, own in found.items()}, joins


def _standings(sample: Sample, story: Rows, leads: Mapping[int, _Lead]) -> NDArray[np.float64]:
    """How central each row is, on the scale of its story's present lead.

    It is never measured again, so that taking articles away brings the former lead back.
    """
    central = centrality(sample.encoded.vectors, np.arange(len(story)), story)
    row_of = dict(zip(sample.keys.tolist(), range(len(story)), strict=True))
    shifts = {
        id_: lead.standing - central[row_of[lead.key]] - _HEAD_START
        for id_, lead in leads.items()
        if lead.key in row_of
    }
    return np.asarray(central + np.array([shifts.get(id_, 0.0) for id_ in story.tolist()]))


def _neighbours(
    session: Session, around: Neighbourhood, new: Rows, parts: Rows, row: Rows, found: Rows
) -> _Neighbours:
    keys, place = np.unique(found, return_inverse=True)
    query = f"SELECT story, family FROM articles WHERE key {IN_LIST} AND +story ORDER BY key"
    table = np.fromiter(session.db.execute(query, (listed(keys),)), np.dtype((np.int64, 2)))
    story, family = table[place].T
    # The nearest two of a story tell whether it is worth a closer look.
    few = places_among_equals(row << 32 | story) < 2
    row, story, family = row[few], story[few], family[few]
    context, own, other = around.context, around.rows_of(new[row]), around.rows_of(found[few])
    is_copy = are_copies(context, context.details, own, other)
    # A large part joins a story as a whole, so a few of its pairs tell as much as all of them.
    few = is_copy | (places_among_equals(parts[row] << 32 | story) < _PAIRS_OF_A_PART)
    row, story, family, is_copy = row[few], story[few], family[few], is_copy[few]
    links = context.link(own[few], other[few])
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

    A group takes the oldest id of its stories, and of those that its updated articles left empty;
    failing that a new one.
    """
    number, sizes = number_by_size(labels)
    ids = np.full(len(sizes), _NO_STORY)
    np.minimum.at(ids, number[len(vacated) :], known)
    old, first = np.unique(np.concatenate([vacated, known]), return_index=True)
    heirs = dict(zip(old.tolist(), number[first].tolist(), strict=True))
    heirs.pop(_NO_STORY, None)
    for story, heir in heirs.items():
        ids[heir] = min(ids[heir], story)
    unnamed = ids == _NO_STORY
    ids[unnamed] = take_numbers(db, "last_story", int(unnamed.sum()))
    return ids[number], {old: int(ids[heir]) for old, heir in heirs.items() if ids[heir] != old}


def _families(keys: Rows, reprints: Rows, rows: Rows, stored: Rows) -> Rows:
    """The family of each new row: that of its reprints, or the oldest that one of them joins."""
    family = keys.copy()
    family[reprints[rows]] = _NO_STORY
    np.minimum.at(family, reprints[rows], stored)
    return family[reprints]
