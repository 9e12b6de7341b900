"""Which stories pass the filters, what they count within a period, and their order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from samestory.errors import InputError
from samestory.models.protocol import Rows
from samestory.outputs.cells import without_surrogates
from samestory.sources.identity import language_code
from samestory.store.browse.catalog import Catalog, Mask
from samestory.store.database.sql import to_seconds
from samestory.store.results import Order
from samestory.stories.precedence import REST_OF_THE_DAY

Names = str | Sequence[str] | None

# An article's part in how fast its story grows falls by a factor of e in this many seconds.
_COOLING = 12 * 3600
_ORDERS = {
    "size": ("size", "last"),
    "outlets": ("outlets", "size", "last"),
    "growth": ("heat", "last", "size"),
    "recent": ("last", "size"),
}


class Period:
    """The articles that lie between two times. Each array of figures goes by story id."""

    def __init__(self, catalog: Catalog, since: float | None, until: float | None) -> None:
        self.catalog = catalog
        self.is_whole = since is None and until is None
        self.holds: Mask = np.ones(len(catalog), np.bool_) if self.is_whole else catalog.timed
        if since is not None:
            self.holds = self.holds & (catalog.time + catalog.date_only * REST_OF_THE_DAY >= since)
        if until is not None:
            self.holds = self.holds & (catalog.time <= until)
        self._timed = np.flatnonzero(self.holds & catalog.timed)
        self._pairs: dict[str, tuple[Rows, Rows]] = {}

    @cached_property
    def size(self) -> Rows:
        return np.bincount(self.catalog.story[self.holds], minlength=self.catalog.story_limit)

    @cached_property
    def outlets(self) -> Rows:
        return np.bincount(self.pairs("source")[0], minlength=self.catalog.story_limit)

    @cached_property
    def last(self) -> NDArray[np.float64]:
        last = np.full(self.catalog.story_limit, -np.inf)
        np.maximum.at(last, self.catalog.story[self._timed], self.catalog.time[self._timed])
        return last

    @cached_property
    def newest(self) -> float:
        return min(self.catalog.newest, float(self.last.max()))

    @cached_property
    def heat(self) -> NDArray[np.float64]:
        story, time = self.catalog.story[self._timed], self.catalog.time[self._timed]
        weights = np.exp((time - self.last[story]) / _COOLING)
        total = np.bincount(story, weights, self.catalog.story_limit)
        heat: NDArray[np.float64] = self.last / _COOLING + np.log(total.clip(1))
        return heat

    def pairs(self, by: str) -> tuple[Rows, Rows]:
        """Each story with each of its languages, outlets or groups."""
        if by not in self._pairs:
            label = self.catalog.labels(by).by_origin[self.catalog.origin]
            both = np.sort((self.catalog.story << 32 | label)[self.holds & (label > 0)])
            both = both[np.diff(both, prepend=-1) > 0]
            self._pairs[by] = both >> 32, both & 0xFFFFFFFF
        return self._pairs[by]

    def ranking(self, order: str | None) -> list[NDArray[Any]]:
        """What an order sorts by."""
        if (order := order or "size") not in _ORDERS:
            raise InputError(f"The order is one of {', '.join(get_args(Order))}, not {order!r}.")
        return [getattr(self, figure) for figure in _ORDERS[order]]


_period = lru_cache(4)(Period)


@dataclass(frozen=True)
class Filter:
    since: datetime | None = None
    until: datetime | None = None
    lang: Names = None
    source: Names = None
    min_size: int = 1
    max_size: int | None = None
    group: Names = None
    """Of the table of outlets, as `country=UK`."""
    without: tuple[str, str] | None = None
    """A story must have no article with this language, source or group."""

    def period(self, catalog: Catalog) -> Period:
        since, until = (
            None if time is None else to_seconds(time) for time in (self.since, self.until)
        )
        if since is not None and until is not None and since > until:
            start, end = (f"{time:%Y-%m-%d %H:%M}" for time in (self.since, self.until))
            raise InputError(f"The period ends ({end}) before it begins ({start}).")
        return _period(catalog, since, until)

    def named(self, catalog: Catalog) -> dict[str, list[Mask]]:
        """For each kind of name, the articles of each name."""
        names = [("lang", name) for name in _each(self.lang)]
        names += [("source", name) for name in _each(self.source)]
        names += [catalog.outlets.group(name) for name in _each(self.group)]
        masks = defaultdict(list)
        for by, name in names:
            masks[by].append(articles_of(catalog, by, name))
        return masks

    def choose(self, catalog: Catalog, matching: Mask | None = None) -> tuple[Mask, Mask]:
        """The stories that pass, and the articles that meet the period and the names together.

        Each name needs such an article, and of those, one must be `matching`.
        """
        period, named = self.period(catalog), self.named(catalog)
        meets = period.holds
        for masks in named.values():
            meets = meets & np.any(masks, 0)
        passes = (period.size >= max(self.min_size, 1)) & (period.size <= (self.max_size or np.inf))
        for mask in (mask for masks in named.values() for mask in masks):
            passes &= catalog.stories_of(meets & mask)
        if matching is not None:
            meets = meets & matching
            passes &= catalog.stories_of(meets)
        if self.without:
            passes &= ~catalog.stories_of(period.holds & articles_of(catalog, *self.without))
        return passes, meets


def names_meant(catalog: Catalog, by: str, typed: str) -> list[str]:
    """The store's languages, outlets or groups that a typed name stands for."""
    typed, known = without_surrogates(typed.strip()), catalog.labels(by).names[1:]
    if by == "source":
        return [name for name in catalog.outlets.find(typed) if name in known]
    typed = language_code(typed) if by == "lang" else typed
    return [name for name in known if name.lower() == typed.lower()]


def articles_of(catalog: Catalog, by: str, typed: str, rows: Rows | slice = slice(None)) -> Mask:
    names, by_origin = catalog.labels(by)
    wanted = np.zeros(len(names), np.bool_)
    wanted[list(map(names.index, names_meant(catalog, by, typed)))] = True
    return wanted[by_origin][catalog.origin[rows]]


def ranked(stories: Mask, ranking: Sequence[NDArray[Any]], most: int | None = None) -> Rows:
    """The first stories, by each figure in turn from the highest, and then the newest id."""
    ids = np.flatnonzero(stories)
    if most is not None and 0 < most < len(ids):
        # Sorting them all would take longer than the rest of a page.
        undecided, above, room = ids, [], most
        for figure in ranking:
            own = figure[undecided]
            least = np.sort(own)[-room]
            above.append(undecided[own > least])
            undecided, room = undecided[own == least], room - len(above[-1])
        ids = np.concatenate([*above, undecided[-room:]])
    return ids[np.lexsort([ids, *(figure[ids] for figure in reversed(ranking))])[::-1]][:most]


def _each(names: Names) -> list[str]:
    return list(filter(None, [names] if isinstance(names, str) else names or ()))
