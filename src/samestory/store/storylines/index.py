"""The stored profiles, and the search for those that a changed storyline may belong with."""

from collections.abc import Collection
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.store.database.sql import IN_LIST, column, listed
from samestory.store.session import Session
from samestory.store.stories.sampling import sample_of
from samestory.store.storylines.packing import pack, unpack
from samestory.stories.storylines.features import rarities
from samestory.stories.storylines.linking import LARGEST, NEAREST, keys_of, shortlist
from samestory.stories.storylines.profiles import (
    Profiles,
    filled,
    merge_profiles,
    places_in_runs,
    profile_stories,
)

_DAY = 24 * 3600
_UNDATED = 10**7
_STORIES_AT_ONCE = 4096
_NEIGHBOURS = f"""
    WITH wanted AS MATERIALIZED (
        SELECT key AS number, value >> 24 AS term, (value & 0xFFFFFF) - {2**20} AS day
        FROM json_each(?)
    )
    SELECT number,
        (SELECT group_concat(storyline) FROM (SELECT storyline FROM storyline_keys
            WHERE term = w.term AND day <= w.day
            ORDER BY day DESC, storyline DESC LIMIT {NEAREST})),
        (SELECT group_concat(storyline) FROM (SELECT storyline FROM storyline_keys
            WHERE term = w.term AND day > w.day ORDER BY day, storyline LIMIT {NEAREST})),
        (SELECT group_concat(storyline) FROM (SELECT storyline FROM storyline_keys
            WHERE term = w.term AND size > 2 ORDER BY size DESC LIMIT {LARGEST}))
    FROM wanted w
"""


def profile_again(session: Session, stories: list[int]) -> None:
    """Save the profiles of the stories that exist, and keep the frequencies in step."""
    db, chosen = session.db, listed(stories)
    old = column(db, f"DELETE FROM story_profiles WHERE story {IN_LIST} RETURNING profile", chosen)
    lost, gained = _terms(unpack(old)), []
    query = f"SELECT id, size, first, last FROM stories WHERE id {IN_LIST} ORDER BY id"
    present = db.execute(query, (chosen,)).fetchall()
    for at in range(0, len(present), _STORIES_AT_ONCE):
        ids, sizes, firsts, lasts = map(
            np.array, zip(*present[at : at + _STORIES_AT_ONCE], strict=True)
        )
        story, keys = sample_of(db, ids)
        profiles = profile_stories(
            session.decode(keys), np.arange(len(keys)), np.searchsorted(ids, story), sizes
        )
        for name, seconds in (("first", firsts), ("last", lasts)):
            profiles[name] = np.where(np.isnan(profiles[name]), np.nan, seconds / _DAY)
        rows = zip(ids.tolist(), pack(profiles), strict=True)
        db.executemany("INSERT INTO story_profiles VALUES (?, ?)", rows)
        gained.append(_terms(profiles))

    terms, term = np.unique(np.concatenate([lost, *gained]), return_inverse=True)
    change = np.bincount(term, np.where(np.arange(len(term)) < len(lost), -1, 1)).astype(np.int64)
    db.executemany(
        "INSERT INTO term_frequencies VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET stories = stories + excluded.stories",
        zip(terms[change != 0].tolist(), change[change != 0].tolist(), strict=True),
    )
    unused = f"DELETE FROM term_frequencies WHERE term {IN_LIST} AND stories = 0"
    db.execute(unused, (listed(terms[change < 0]),))


def from_members(db: Connection, storylines: Collection[int]) -> tuple[Rows, Profiles]:
    """Those of the storylines that have stories, and their profiles as those now are."""
    rows = db.execute(
        "SELECT storyline, profile FROM storyline_members JOIN story_profiles USING (story) "
        f"WHERE storyline {IN_LIST} ORDER BY storyline, story",
        (listed(storylines),),
    ).fetchall()
    ids, firsts, group, sizes = np.unique(
        np.array([row[0] for row in rows], np.int64), True, True, True
    )
    members = unpack([row[1] for row in rows])
    profiles, several = members[firsts], sizes[group] > 1
    if several.any():
        groups = np.unique(group[several], return_inverse=True)[1]
        profiles[sizes > 1] = merge_profiles(members[several], groups)
    _fill_frequencies(db, profiles)
    return ids, profiles


def neighbours(db: Connection, profiles: Profiles, collection: int) -> tuple[Rows, Profiles]:
    """The indexed storylines that these may belong with."""
    rarity = rarities(profiles, collection)
    row, terms = keys_of(profiles, rarity)
    days = _days(profiles)[row] + 2**20
    wanted, asked = np.unique(terms.astype(np.int64) << 24 | days, return_inverse=True)
    is_empty = not column(db, "SELECT 1 FROM storyline_keys LIMIT 1")
    answers = [] if is_empty else db.execute(_NEIGHBOURS, (listed(wanted),)).fetchall()
    lists = [",".join(filter(None, answer[1:])) for answer in answers]
    if not any(lists):
        return np.empty(0, np.int64), profiles[:0]
    counts = np.array([text.count(",") + bool(text) for text in lists])
    found = np.fromstring(",".join(filter(None, lists)), np.int64, sep=",")
    ids, found = np.unique(found, return_inverse=True)
    key = np.repeat(np.arange(len(row)), counts[asked])
    found = found[(np.cumsum(counts) - counts)[asked[key]] + places_in_runs(key)]
    query = (
        "SELECT coalesce(s.profile, p.profile) FROM storylines s "
        f"JOIN story_profiles p ON p.story = s.largest WHERE s.id {IN_LIST} ORDER BY s.id"
    )
    stored = unpack(column(db, query, listed(ids)))
    pairs = np.unique(row[key] << 32 | len(profiles) + found)
    both = np.concatenate([profiles, stored])
    kept = np.unique(shortlist(both, rarity, pairs >> 32, pairs & 0xFFFFFFFF)[1]) - len(profiles)
    stored = stored[kept]
    _fill_frequencies(db, stored)
    return ids[kept], stored


def remove(db: Connection, storylines: Collection[int]) -> None:
    query = f"DELETE FROM storylines WHERE id {IN_LIST} RETURNING id, keys, day"
    rows = db.execute(query, (listed(storylines),)).fetchall()
    db.executemany(
        "DELETE FROM storyline_keys WHERE term = ? AND day = ? AND storyline = ?",
        (
            (term, day, id_)
            for id_, keys, day in rows
            for term in np.frombuffer(keys, "<u4").tolist()
        ),
    )


def add(db: Connection, ids: Rows, profiles: Profiles, collection: int) -> None:
    """Save storylines whose members are saved, without their labels."""
    # A term that no other story has yet is how tomorrow's story will find this one.
    row, terms = keys_of(profiles, rarities(profiles, collection), shared_only=False)
    days, packed = _days(profiles), terms.astype("<u4").tobytes()
    ends = (4 * np.searchsorted(row, np.arange(len(ids) + 1))).tolist()
    several = profiles["stories"] > 1
    own = dict(zip(ids[several].tolist(), pack(profiles[several]), strict=True))
    members = "FROM storyline_members JOIN stories ON id = story WHERE storyline = ?1"
    db.executemany(
        "INSERT INTO storylines SELECT ?1, count(*), sum(size), min(first), max(last), "
        f"(SELECT id {members} ORDER BY size DESC, id LIMIT 1), ?2, ?3, NULL, ?4 {members}",
        (
            (id_, packed[ends[at] : ends[at + 1]], day, own.get(id_))
            for at, (id_, day) in enumerate(zip(ids.tolist(), days.tolist(), strict=True))
        ),
    )
    table = np.column_stack([terms, days[row], ids[row], profiles["articles"][row]])
    db.executemany(
        "INSERT INTO storyline_keys VALUES (?, ?, ?, ?)", table[np.argsort(terms)].tolist()
    )


def clear(db: Connection) -> None:
    """Another model has other terms. The storylines stay, and all profiles are made again."""
    for table in ("story_profiles", "term_frequencies", "storyline_keys"):
        db.execute(f"DELETE FROM {table}")
    db.execute("INSERT OR IGNORE INTO changed_stories SELECT id FROM stories")


def _days(profiles: Profiles) -> Rows:
    return np.array(np.nan_to_num(profiles["middle"], nan=_UNDATED), np.int64)


def _terms(profiles: Profiles) -> NDArray[np.uint32]:
    return profiles["ids"][filled(profiles)]


def _fill_frequencies(db: Connection, profiles: Profiles) -> None:
    terms, term = np.unique(_terms(profiles), return_inverse=True)
    query = (
        "SELECT coalesce(stories, 0) FROM json_each(?) LEFT JOIN term_frequencies ON term = value"
    )
    counts = np.array(column(db, query, listed(terms)), np.int32)
    profiles["frequencies"][filled(profiles)] = counts[term]
