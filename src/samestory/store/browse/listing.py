"""Lists and counts stories. Nothing here needs the model."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.store import records
from samestory.store.browse.catalog import Catalog, catalog
from samestory.store.browse.filters import Filter, Period, ranked
from samestory.store.database.sql import IN_LIST, LARGEST_ID, listed, to_time, value
from samestory.store.results import Order, Page, StoryDetail, StorySummary, Tally, Totals
from samestory.store.stories.membership import resolve
from samestory.store.storylines.membership import storyline_of

Item = TypeVar("Item")

COUNTED_AHEAD = 1000
_TIMELINE_STEPS = 24
_DAY = 24 * 3600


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
    known, (limit, offset) = catalog(db), window(limit, offset)
    period, (passes, _) = where.period(known), where.choose(known)
    stories = ranked(passes, period.ranking(order), offset + limit)[offset:]
    return Page(summaries(db, stories.tolist(), period), int(passes.sum()))


def members(db: Connection, stories: Sequence[int], period: Period) -> list[Rows]:
    """Each story's rows in the catalog within the period. The one that stands for it is first."""
    known = period.catalog
    query = (
        "SELECT id, lead, (SELECT group_concat(key) FROM articles WHERE story = s.id) "
        f"FROM stories s WHERE id {IN_LIST}"
    )
    found = {}
    for story, lead, keys in db.execute(query, (listed(stories),)):
        rows = known.rows_of(np.fromstring(keys, np.int64, sep=","))
        rows = rows[period.holds[rows]]
        fitness = -known.merit[rows], known.is_copy[rows], known.keys[rows] != lead
        found[story] = rows[np.lexsort(fitness)]
    return [found[story] for story in stories]


def summaries(
    db: Connection,
    stories: Sequence[int],
    period: Period | None = None,
    preference: NDArray[np.float32] | None = None,
) -> list[StorySummary]:
    """A `preference` by row orders the articles that stand for a story. Below 0, one does not."""
    period = period or Filter().period(catalog(db))
    known, rows = period.catalog, members(db, stories, period)
    standing = [own if preference is None else _preferred(own, preference) for own in rows]
    leads = records.articles(db, [int(known.keys[own[0]]) for own in standing])

    query = f"SELECT value, {storyline_of('value')} FROM json_each(?)"
    storylines = dict(db.execute(query, (listed(stories),)))

    def summary(story: int, own: Rows, keys: list[int]) -> StorySummary:
        times = known.time[own[known.timed[own]]]
        first, last = times.min(), times.max()
        steps = (times - first) * _TIMELINE_STEPS / (last - first + 1)
        return StorySummary(
            story,
            len(own),
            _independent_reports(known, own),
            leads[keys[0]],
            to_time(first),
            to_time(last),
            known.counts("lang", own),
            known.counts("source", own),
            int((times > period.newest - _DAY).sum()),
            np.bincount(steps.astype(np.int64), minlength=_TIMELINE_STEPS).tolist(),
            bool(known.dated[own].any()),
            storyline=storylines[story] or story,
            keys=keys,
        )

    keys = [known.keys[own].tolist() for own in standing]
    return list(map(summary, stories, rows, keys))


def _preferred(rows: Rows, preference: NDArray[np.float32]) -> Rows:
    chosen: Rows = rows[preference[rows] >= 0]
    return chosen[np.argsort(-preference[chosen], kind="stable")] if len(chosen) else rows


def _independent_reports(known: Catalog, rows: Rows) -> int:
    """As `Story.independent_reports` counts them."""
    outlets = known.labels("source").by_origin[known.origin[rows[~known.is_copy[rows]]]].tolist()
    return len(set(outlets) - {0}) + int(outlets.count(0))


def story_detail(db: Connection, id_: int) -> StoryDetail:
    """Without the related stories, which only the model can find."""
    [summary] = summaries(db, [resolve(db, id_)])
    found = records.members(db, "a.story = ?", summary.id)
    return StoryDetail(**vars(summary), members=found, related=[])


def totals(db: Connection) -> Totals:
    known = catalog(db)
    stories = int(np.count_nonzero(Filter().period(known).size))
    problems = value(db, "SELECT count(*) FROM articles WHERE story IS NULL")
    languages, sources = (len(known.labels(by).names) - 1 for by in ("lang", "source"))
    dated = bool(known.dated.any())
    times = known.time[known.dated] if dated else known.time
    first, last = (to_time(end(times)) if stories else None for end in (np.min, np.max))
    return Totals(len(known), problems, stories, languages, sources, first, last, dated)


def tallies(db: Connection, by: str, limit: int, where: Filter) -> list[Tally]:
    known = catalog(db)
    period, (passes, _) = where.period(known), where.choose(known)
    names, by_origin = known.labels(by)
    story, label = period.pairs(by)
    stories = np.bincount(label[passes[story]], minlength=len(names))
    origins = known.origin[period.holds & passes[known.story]]
    articles = np.bincount(by_origin[origins], minlength=len(names))
    largest = np.argsort(-stories, kind="stable")[: _bounded(limit)].tolist()
    return [Tally(names[n], int(articles[n]), int(stories[n])) for n in largest if stories[n]]
