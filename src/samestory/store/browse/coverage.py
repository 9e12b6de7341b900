"""Compares what the outlets, languages or groups of a store cover."""

from collections.abc import Iterator, Sequence
from sqlite3 import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samestory.errors import InputError, NotFoundError
from samestory.sources.tables.records import with_extra
from samestory.store.browse import listing
from samestory.store.browse.catalog import Catalog, catalog
from samestory.store.browse.filters import Filter, names_meant, ranked
from samestory.stories.coverage import Coverage, measure_coverage
from samestory.stories.precedence import REST_OF_THE_DAY

STORY_COLUMNS = ("story", "headline", "articles")
_MOST_COMPARED = 500
_CHOICES_NAMED = 6
_STORIES_AT_ONCE = 500


def coverage(db: Connection, by: str, names: Sequence[str], top: int, where: Filter) -> Coverage:
    known, names = catalog(db), _compared(db, by, names, top, where)
    labels, (passes, _) = known.labels(by), where.choose(known)
    rows = np.flatnonzero(where.period(known).holds & passes[known.story])
    label = labels.by_origin[known.origin[rows]]

    def first_reports(name: str) -> NDArray[np.float64]:
        own = rows[label == labels.names.index(name)]
        stories, place = np.unique(known.story[own], return_inverse=True)
        start = np.where(known.dated[own], known.time[own], np.nan)
        ends = np.full((2, len(stories)), np.nan)
        np.fmin.at(ends[0], place, start)
        np.fmin.at(ends[1], place, start + known.date_only[own] * REST_OF_THE_DAY)
        return np.column_stack([stories, *ends])

    return measure_coverage(names, map(first_reports, names))


def story_rows(
    db: Connection, by: str, names: Sequence[str], top: int, where: Filter
) -> Iterator[dict[str, Any]]:
    """A row for each story that any of the names covers, with each one's articles on it."""
    known, names = catalog(db), _compared(db, by, names, top, where)
    period, (passes, _), labels = where.period(known), where.choose(known), known.labels(by)
    is_compared = np.isin(labels.by_origin, list(map(labels.names.index, names)))[known.origin]
    passes &= known.stories_of(period.holds & is_compared)
    stories = ranked(passes, period.ranking("size")).tolist()
    for start in range(0, len(stories), _STORIES_AT_ONCE):
        for story in listing.summaries(db, stories[start : start + _STORIES_AT_ONCE], period):
            counts = known.counts(by, known.rows_of(story.keys))
            row = dict(zip(STORY_COLUMNS, (story.id, story.headline, story.size), strict=True))
            yield with_extra(row, {name: counts.get(name, 0) for name in names})


def _compared(db: Connection, by: str, names: Sequence[str], top: int, where: Filter) -> list[str]:
    if (len(names) or top) > _MOST_COMPARED:
        raise InputError(f"At most {_MOST_COMPARED} outlets or languages are compared at once.")
    if not names:
        return [tally.name for tally in listing.tallies(db, by, top, where)]
    return list(dict.fromkeys(known_name(catalog(db), by, name) for name in names))


def known_name(known: Catalog, by: str, typed: str) -> str:
    """The one language, outlet or group that a name stands for."""
    name, *others = names_meant(known, by, typed) or [""]
    if not name:
        raise NotFoundError(f"The store has no article whose {by} is {typed!r}.")
    if others:
        choices = ", ".join([name, *others][:_CHOICES_NAMED])
        raise InputError(f"{typed!r} fits {len(others) + 1} outlets. Name one, such as {choices}.")
    return name


def having(by: str, *names: str) -> dict[str, Any]:
    """The filter for the stories that all of the names cover."""
    return {by: names} if by in ("source", "lang") else {"group": [f"{by}={n}" for n in names]}
