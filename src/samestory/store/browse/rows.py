"""A store's stories as tables, and the rows of an import with their stories beside them."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np

from samestory.article import Article
from samestory.sources.tables.records import to_record, with_extra
from samestory.store import records
from samestory.store.browse import listing
from samestory.store.browse.catalog import catalog
from samestory.store.browse.filters import Filter, Period
from samestory.store.database.sql import IN_LIST, column, listed, setting
from samestory.store.ingest.versions import unpack
from samestory.store.storylines.membership import storyline_of
from samestory.stories.headlines import Headline
from samestory.stories.members import COLUMNS, Placement, Story

_ROWS_AT_ONCE = 2000


def article_rows(db: Connection, problems_only: bool = False) -> Iterator[dict[str, Any]]:
    """In the order of adding."""
    condition = "story IS NULL" if problems_only else "1"
    found = db.execute(f"SELECT key FROM articles WHERE {condition} ORDER BY key")
    while keys := [key for (key,) in found.fetchmany(_ROWS_AT_ONCE)]:
        yield from map(_rows_of(db, keys).__getitem__, keys)


def settings(db: Connection, query: str | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """A model's folder goes by its own name, without the user's path."""
    made = {
        "model": Path(setting(db, "model") or "loaded").name,
        "model_fingerprint": setting(db, "fingerprint"),
        "strictness": setting(db, "strictness"),
    }
    asked = {name: given for name, given in {"query": query, **options}.items() if given}
    return made | {n: v.isoformat() if isinstance(v, datetime) else v for n, v in asked.items()}


def stories(
    db: Connection, ids: list[int], where: Filter, leads: Mapping[int, int], by_storyline: bool
) -> Iterator[Story]:
    """The stories with their articles in the period. `leads` may name another key for a lead."""
    period = where.period(catalog(db))
    # A story may have gone since a search found it.
    ids = [id_ for id_ in ids if id_ < len(period.size) and period.size[id_]]
    if by_storyline:
        query = f"SELECT {storyline_of('value')} FROM json_each(?) ORDER BY key"
        _, first, own = np.unique(
            column(db, query, listed(ids)), return_index=True, return_inverse=True
        )
        ids = [ids[place] for place in np.argsort(first[own], kind="stable")]
    batches = np.cumsum(period.size[ids]) // _ROWS_AT_ONCE
    for batch in np.split(np.array(ids), np.flatnonzero(np.diff(batches)) + 1):
        yield from _stories(db, batch.tolist(), period, leads)


def _stories(
    db: Connection, ids: list[int], period: Period, leads: Mapping[int, int]
) -> Iterator[Story]:
    keys = [period.catalog.keys[rows].tolist() for rows in listing.members(db, ids, period)]
    placed = _placements(db, [key for own in keys for key in own])
    for id_, own in zip(ids, keys, strict=True):
        for key in own:
            member = placed[key][0]
            member.story_size, member.lead = len(own), key == leads.get(id_, own[0])
        yield Story(id_, [placed[key][0] for key in sorted(own)])


def import_rows(db: Connection, id_: int) -> Iterator[dict[str, Any]]:
    """Each row with its own columns and cells, and then the story columns."""
    found = db.execute(
        "SELECT key, status, data FROM import_rows r JOIN versions v ON v.id = r.version "
        "WHERE import = ? ORDER BY number",
        (id_,),
    )
    while part := found.fetchmany(_ROWS_AT_ONCE):
        results = _rows_of(db, [key for key, _, _ in part])
        for key, status, data in part:
            given, result = unpack(data), results[key]
            if status == "problem" and not result["problem"]:
                problem = "holds no article; the store keeps another version"
                result = Placement(Article(result["id"], problem=problem)).to_dict()
            yield _beside(to_record(given) if given.row is None else given.row, result, given)


def _beside(cells: dict[str, Any], result: dict[str, Any], given: Article) -> dict[str, Any]:
    """The user's own `id` and `lang` columns stand for ours. Any other of our names that they
    use gets `original_` before it, as in all outputs."""
    ours = {name: result[name] for name in COLUMNS}
    if str(result.get("ref")).startswith(f"{result['id']}@"):
        ours["ref"] = result["ref"]
    if "id" in cells and (given.row is None or cells["id"] in (None, "")):
        cells = cells | {"id": ours["id"]}
    if str(cells.get("id")).strip().removesuffix(".0") == str(ours["id"]):
        del ours["id"]
    if given.row is None:
        cells = {name: cell for name, cell in cells.items() if name not in ("lang", "problem")}
    elif "lang" in cells:
        del ours["lang"]
    named = with_extra(dict(ours), cells)
    return {name: cell for name, cell in named.items() if name not in ours} | ours


def _rows_of(db: Connection, keys: list[int]) -> dict[int, dict[str, Any]]:
    placed = _placements(db, keys)
    leads = records.headlines(db, {lead for _, lead in placed.values() if lead})
    return {
        key: member.to_dict(Headline.of(leads[lead]) if lead else None)
        for key, (member, lead) in placed.items()
    }


def _placements(db: Connection, keys: list[int]) -> dict[int, tuple[Placement, int | None]]:
    """Each article's place, and the key of its story's lead."""
    found = db.execute(
        f"SELECT a.key, s.id, s.size, s.lead, {storyline_of('s.id')}, o.id, o.id_is_number "
        "FROM articles a LEFT JOIN stories s ON s.id = a.story "
        f"LEFT JOIN articles o ON o.key = a.copy_of WHERE a.key {IN_LIST}",
        (listed(keys),),
    ).fetchall()
    articles, outlets = records.articles(db, keys), catalog(db).outlets.by_source
    placed = {}
    for key, story, size, lead, storyline, *original in found:
        article = articles[key]
        if article.shares_id:
            article.extra = with_extra({"ref": article.ref}, article.extra)
        member = Placement(article, story, size, lead == key, records.as_id(*original))
        member.storyline, member.outlet = storyline, outlets.get(article.source or "")
        placed[key] = member, lead
    return placed
