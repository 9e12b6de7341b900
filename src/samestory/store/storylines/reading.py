"""Lists storylines and shows one. Nothing here needs the model."""

from dataclasses import replace
from datetime import datetime
from math import nan
from sqlite3 import Connection
from typing import Any

import numpy as np

from samestory.errors import InputError
from samestory.store import records
from samestory.store.browse.catalog import catalog
from samestory.store.browse.filters import Filter
from samestory.store.browse.listing import window
from samestory.store.database.sql import IN_LIST, column, listed, to_time, value
from samestory.store.results import Page
from samestory.store.stories import membership as stories
from samestory.store.storylines.membership import resolve, storyline_of
from samestory.store.storylines.packing import unpack
from samestory.store.storylines.results import Context, Entry, Storyline, StorylineDetail, Volume
from samestory.stories.headlines import headline_of
from samestory.stories.storylines.timeline import fragments, turning_points

_DAY = 24 * 3600
_AROUND = 3
_ORDERS = {"size": "size DESC, last DESC", "recent": "last DESC, size DESC"}
_MEMBERS = "storyline_members m JOIN stories s ON s.id = m.story"
_MOVED = f"SELECT {stories.story_of('moves.story')} FROM moves"


def list_storylines(
    db: Connection,
    where: Filter,
    min_stories: int,
    order: str,
    limit: int,
    offset: int,
) -> Page[Storyline]:
    if order not in _ORDERS:
        raise InputError(f"The order must be size or recent, and is {order!r}.")
    (limit, offset), least = window(limit, offset), window(min_stories, 0)[0]
    if where != Filter():
        return _filtered(db, where, least, order, slice(offset, offset + limit))
    chosen = "FROM storylines WHERE stories >= ?"
    query = f"SELECT id {chosen} ORDER BY {_ORDERS[order]}, first DESC LIMIT ? OFFSET ?"
    ids = column(db, query, least, limit, offset)
    return Page(summaries(db, ids), value(db, f"SELECT count(*) {chosen}", least))


def _filtered(
    db: Connection, where: Filter, least: int, order: str, part: slice
) -> Page[Storyline]:
    """Those with a story that passes, counted and ranked by what lies in the period."""
    known = catalog(db)
    period = where.period(known)
    passes, _ = replace(where, min_size=1, max_size=None).choose(known)
    members = db.execute(
        "SELECT story, storyline FROM storyline_members JOIN storylines ON id = storyline "
        f"WHERE story {IN_LIST} AND +stories >= ?",
        (listed(np.flatnonzero(period.size)), least),
    )
    story, storyline = np.fromiter(members, np.dtype((np.int64, 2))).T
    ids, line = np.unique(storyline, return_inverse=True)
    size, last = np.bincount(line, period.size[story]), np.full(len(ids), -np.inf)
    np.maximum.at(last, line, period.last[story])
    fits = (size >= where.min_size) & (size <= (where.max_size or np.inf))
    ranking = np.lexsort((-last, -size) if order == "size" else (-size, -last))
    ranking = ranking[(fits & (np.bincount(line, passes[story]) > 0))[ranking]]
    shown = summaries(db, ids[ranking[part]].tolist())
    for at, row in enumerate(() if period.is_whole else ranking[part]):
        own = story[line == row]
        times = known.time[period.holds & np.isin(known.story, own)]
        [largest] = _entries(db, "s.id = ?", int(own[period.size[own].argmax()]))
        span = to_time(times.min()), to_time(times.max())
        shown[at] = Storyline(
            shown[at].id, shown[at].label, len(own), int(size[row]), *span, largest
        )
    return Page(shown, len(ranking))


def summaries(db: Connection, ids: list[int]) -> list[Storyline]:
    query = (
        f"SELECT id, label, stories, size, first, last, largest FROM storylines WHERE id {IN_LIST}"
    )
    rows = {row[0]: row for row in db.execute(query, (listed(ids),))}
    chosen = listed(row[-1] for row in rows.values())
    largest = {entry.story: entry for entry in _entries(db, f"s.id {IN_LIST}", chosen)}
    return [
        Storyline(
            id_,
            label or largest[story].headline,
            count,
            size,
            to_time(first),
            to_time(last),
            largest[story],
        )
        for id_, label, count, size, first, last, story in map(rows.__getitem__, ids)
    ]


def detail(db: Connection, id_: int) -> StorylineDetail:
    [summary] = summaries(db, [resolve(db, id_)])
    entries = _entries(db, "m.storyline = ?", summary.id)
    days = [entry.first.timestamp() / _DAY if entry.dated else nan for entry in entries]
    for at in turning_points(days, [e.size for e in entries], [e.headline for e in entries]):
        entries[at] = replace(entries[at], turning_point=True)

    ids, apart = [entry.story for entry in entries], stories.kept_apart(db)
    query = "SELECT profile FROM json_each(?) CROSS JOIN story_profiles ON story = value"
    pairs = [
        (ids[one], ids[other]) for one, other in fragments(unpack(column(db, query, listed(ids))))
    ]
    cells = db.execute(
        "SELECT date(time, 'unixepoch'), lang, count(*) FROM storyline_members "
        "CROSS JOIN articles USING (story) WHERE storyline = ? AND +dated GROUP BY 1, 2",
        (summary.id,),
    )
    return StorylineDetail(
        **vars(summary),
        stories=entries,
        volume=[Volume(datetime.fromisoformat(day).date(), *rest) for day, *rest in cells],
        fragments=[pair for pair in pairs if (min(pair), max(pair)) not in apart],
    )


def context(db: Connection, story: int) -> Context:
    story = stories.resolve(db, story)
    [storyline] = summaries(db, [value(db, f"SELECT {storyline_of('?')}", story)])
    query = f"SELECT s.id FROM {_MEMBERS} WHERE m.storyline = ? ORDER BY s.first, s.id"
    ids = column(db, query, storyline.id)
    at = ids.index(story)
    near = _entries(db, f"s.id {IN_LIST}", listed(ids[max(at - _AROUND, 0) : at + 1 + _AROUND]))
    at = min(at, _AROUND)
    return Context(storyline, near[:at], near[at + 1 :], near[at].by_hand)


def _entries(db: Connection, condition: str, parameter: Any) -> list[Entry]:
    rows = db.execute(
        "SELECT s.id, s.lead, s.size, s.first, "
        "EXISTS (SELECT 1 FROM articles a WHERE a.story = s.id AND +a.dated) "
        f"FROM {_MEMBERS} WHERE {condition} ORDER BY s.first, s.id",
        (parameter,),
    ).fetchall()
    leads, moved = records.headlines(db, [row[1] for row in rows]), set(column(db, _MOVED))
    return [
        Entry(
            story,
            headline_of(leads[lead]),
            leads[lead].lang,
            size,
            to_time(first),
            bool(dated),
            by_hand=story in moved,
        )
        for story, lead, size, first, dated in rows
    ]
