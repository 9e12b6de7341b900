"""Lists and counts stories. Nothing here needs the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import Any, TypeVar, get_args

import numpy as np

from samestory.errors import InputError, NotFoundError
from samestory.outputs.writing import without_surrogates
from samestory.sources.identity import language_code
from samestory.store import records
from samestory.store.database.sql import (
    IN_LIST,
    LARGEST_ID,
    column,
    listed,
    to_seconds,
    to_time,
    value,
)
from samestory.store.results import Facet, Order, Page, StoryDetail, StorySummary, Tally, Totals
from samestory.store.stories import stats
from samestory.store.stories.membership import resolve
from samestory.stories.coverage import Coverage, measure_coverage

Item = TypeVar("Item")
Names = str | Sequence[str] | None

COUNTED_AHEAD = 1000
_TIMELINE_STEPS = 24
_DAY = 24 * 3600
_MOST_COMPARED = 500
_ANY = "1"
_ORDERS = {
    "size": "s.size DESC, s.last DESC, s.first DESC, s.id DESC",
    "growth": "s.heat DESC, s.size DESC, s.last DESC, s.first DESC, s.id DESC",
    "recent": "s.last DESC, s.size DESC, s.first DESC, s.id DESC",
}
# By name, the stories of one outlet lie together, so asking for many of them reads few pages.
_HAS_FACET = (
    "EXISTS (SELECT 1 FROM facets INDEXED BY facets_by_name "
    "WHERE kind = ? AND name = ? AND story = {})"
)
# The first test spares reading all the articles of a large story that has no date.
_IS_DATED = (
    "SELECT 1 WHERE EXISTS (SELECT 1 FROM articles WHERE dated = 1 AND time = ?) "
    "AND EXISTS (SELECT 1 FROM articles WHERE story = ? AND +dated)"
)


@dataclass(frozen=True)
class Filter:
    since: datetime | None = None
    until: datetime | None = None
    lang: Names = None
    source: Names = None
    min_size: int = 1
    max_size: int | None = None
    without: tuple[Facet, str] | None = None

    @property
    def facets(self) -> list[tuple[str, str]]:
        return [
            (kind, _spelt(kind, name))
            for kind, names in (("lang", self.lang), ("source", self.source))
            for name in ([names] if isinstance(names, str) else names or ())
            if name
        ]

    def sql(self, having: tuple[str, str] | None = None) -> tuple[str, list[Any]]:
        """A condition on `stories s`, and its parameters. `facets f` may supply one `having`."""
        has_facet = _HAS_FACET.format("f.story" if having else "s.id")
        bounds: dict[str, Any] = {
            "s.last >= ?": self.since and to_seconds(self.since),
            "s.first <= ?": self.until and to_seconds(self.until),
            "s.size >= ?": _bounded(self.min_size) if self.min_size > 1 else None,
            "s.size <= ?": self.max_size and _bounded(self.max_size),
        }
        terms = [(term, [bound]) for term, bound in bounds.items() if bound is not None]
        terms += [(has_facet, [*pair]) for pair in self.facets if pair != having]
        if self.without:
            terms.append((f"NOT {has_facet}", [self.without[0], _spelt(*self.without)]))
        return " AND ".join(t for t, _ in terms) or _ANY, [p for _, own in terms for p in own]


def facet(by: str) -> Any:
    if by not in get_args(Facet):
        raise InputError(f"Stories are compared by source or by lang, not by {by!r}.")
    return by


def _spelt(kind: str, name: str) -> str:
    name = without_surrogates(name.strip())
    return language_code(name) if kind == "lang" else name


def _bounded(number: int) -> int:
    return min(max(number, 0), LARGEST_ID // 2)


def window(limit: int, offset: int) -> tuple[int, int]:
    return _bounded(limit), _bounded(offset)


def page(
    db: Connection, items: list[Item], chosen: str, parameters: list[Any], offset: int
) -> Page[Item]:
    """Counts only some way past the page, so that it takes no longer in a larger store."""
    most = _bounded(offset) + max(COUNTED_AHEAD, len(items))
    total = value(db, f"SELECT count(*) FROM (SELECT 1 {chosen} LIMIT ?)", *parameters, most + 1)
    return Page(items, min(total, most), total <= most)


def list_stories(
    db: Connection, where: Filter, order: Order, limit: int, offset: int
) -> Page[StorySummary]:
    if order not in _ORDERS:
        raise InputError(f"The order must be size, growth or recent, and is {order!r}.")
    condition, parameters = where.sql()
    chosen, paging = f"FROM stories s WHERE {condition}", window(limit, offset)
    in_order, stories = f"ORDER BY {_ORDERS[order]}", None
    counts = {pair: _stories_with(db, *pair) for pair in where.facets}
    if rarest := min(counts, key=counts.__getitem__, default=None):
        # Often the first stories in the order fill the page. Trying costs no more than the rest.
        first = f"SELECT id, size, first, last FROM stories s {in_order} LIMIT ?"
        query = f"SELECT id FROM ({first}) s WHERE {condition} LIMIT ? OFFSET ?"
        stories = column(db, query, counts[rarest], *parameters, *paging)
        condition, parameters = where.sql(having=rarest)
        # SQLite leaves out a left join that nothing uses.
        tables = "facets f LEFT JOIN stories s ON s.id = f.story"
        chosen = f"FROM {tables} WHERE f.kind = ? AND f.name = ? AND {condition}"
        parameters = [*rarest, *parameters]
    if stories is None or len(stories) < limit:
        query = f"SELECT s.id {chosen} {in_order} LIMIT ? OFFSET ?"
        stories = column(db, query, *parameters, *paging)
    items = summaries(db, stories)
    if condition == _ANY:
        return Page(items, _stories_with(db, *rarest or ("all", "")))
    return page(db, items, chosen, parameters, offset)


def _stories_with(db: Connection, kind: str, name: str) -> int:
    return value(db, "SELECT stories FROM tallies WHERE kind = ? AND name = ?", kind, name) or 0


def summaries(db: Connection, stories: Sequence[int]) -> list[StorySummary]:
    query = f"SELECT id, size, reports, lead, first, last FROM stories WHERE id {IN_LIST}"
    found = {row[0]: row[1:] for row in db.execute(query, (listed(stories),))}
    leads = records.articles(db, [row[2] for row in found.values()])
    newest = _end(db, "DESC")
    kept = stats.read(db, stories)

    def summary(story: int) -> StorySummary:
        size, reports, lead, first, last = found[story]
        times = kept[story].times
        steps = (times - first) * _TIMELINE_STEPS / (last - first + 1)
        return StorySummary(
            story,
            size,
            reports,
            leads[lead],
            to_time(first),
            to_time(last),
            kept[story].languages,
            kept[story].sources,
            int((times > newest - _DAY).sum()),
            np.bincount(steps.astype(np.int64), minlength=_TIMELINE_STEPS).tolist(),
            bool(value(db, _IS_DATED, first, story)),
        )

    return [summary(story) for story in stories]


def story_detail(db: Connection, id_: int) -> StoryDetail:
    """Without the related stories, which only the model can find."""
    [summary] = summaries(db, [resolve(db, id_)])
    members = records.members(db, "a.story = ?", summary.id)
    return StoryDetail(**vars(summary), members=members, related=[])


def _end(db: Connection, order: str) -> Any:
    """The first (ASC) or last (DESC) date in any story, or without dates, time of adding."""
    query = f"SELECT time FROM articles WHERE dated = ? AND +story ORDER BY time {order} LIMIT 1"
    return date if (date := value(db, query, True)) is not None else value(db, query, False)


def totals(db: Connection) -> Totals:
    articles, stories = db.execute(
        "SELECT articles, stories FROM tallies WHERE kind = 'all'"
    ).fetchone()
    problems = value(db, "SELECT count(*) FROM articles WHERE story IS NULL")
    kinds = (
        value(db, "SELECT count(*) FROM tallies WHERE kind = ?", k) for k in ("lang", "source")
    )
    first, last = (to_time(_end(db, order)) if stories else None for order in ("ASC", "DESC"))
    dated = bool(value(db, "SELECT 1 FROM articles WHERE dated = 1 AND +story LIMIT 1"))
    return Totals(articles, problems, stories, next(kinds), next(kinds), first, last, dated)


def tallies(db: Connection, by: Facet, limit: int) -> list[Tally]:
    query = "SELECT name, articles, stories FROM tallies WHERE kind = ? ORDER BY 3 DESC, 1 LIMIT ?"
    return [Tally(*row) for row in db.execute(query, (facet(by), _bounded(limit)))]


def coverage(db: Connection, by: Facet, names: Sequence[str], top: int, where: Filter) -> Coverage:
    if (len(names) or top) > _MOST_COMPARED:
        raise InputError(f"At most {_MOST_COMPARED} outlets or languages are compared at once.")
    condition, parameters = where.sql()
    tables = "facets f" if where == Filter() else "facets f JOIN stories s ON s.id = f.story"
    chosen = f"FROM {tables} WHERE {condition} AND f.kind = ?"
    if names:
        names = list(dict.fromkeys(known_name(db, by, name) for name in names))
    elif where == Filter():
        names = [tally.name for tally in tallies(db, by, top)]
    else:
        largest = f"SELECT f.name {chosen} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
        names = column(db, largest, *parameters, facet(by), _bounded(top))
    query = f"SELECT f.story, f.earliest, f.latest {chosen} AND f.name = ?"
    return measure_coverage(
        names, (db.execute(query, [*parameters, by, n]).fetchall() for n in names)
    )


def known_name(db: Connection, by: Facet, name: str) -> str:
    query = "SELECT name FROM tallies WHERE kind = ? AND name = ?"
    if (found := value(db, query, facet(by), _spelt(by, name))) is None:
        raise NotFoundError(f"The store has no article whose {by} is {name!r}.")
    return str(found)
