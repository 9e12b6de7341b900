"""Lists storylines and shows one. Nothing here needs the model."""

from dataclasses import replace
from datetime import datetime
from math import inf, nan
from sqlite3 import Connection
from typing import Any

from samestory.errors import InputError
from samestory.store import records
from samestory.store.browse.catalog import catalog
from samestory.store.browse.filters import Filter
from samestory.store.browse.listing import page, window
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
_WITH_STORIES = f"id IN (SELECT storyline FROM storyline_members WHERE story {IN_LIST})"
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
    known = catalog(db)
    period = where.period(known)
    needed = [period.holds & mask for masks in where.named(known).values() for mask in masks]
    needed = needed or ([] if period.is_whole else [period.holds])
    condition = " AND ".join(["size BETWEEN ? AND ?", *[_WITH_STORIES] * len(needed)])
    chosen = f"FROM storylines WHERE stories >= ? AND {condition}"
    parameters: list[Any] = [
        *window(min_stories, where.min_size),
        min(where.max_size or inf, 2**62),
    ]
    parameters += [listed(known.stories_of(mask).nonzero()[0]) for mask in needed]
    query = f"SELECT id {chosen} ORDER BY {_ORDERS[order]}, first DESC LIMIT ? OFFSET ?"
    ids = column(db, query, *parameters, *window(limit, offset))
    return page(db, summaries(db, ids), chosen, parameters, offset)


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
