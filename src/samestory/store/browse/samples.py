"""A few articles of each story: to show beside its lead, and to give it a reader's headline."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import TypeVar

import numpy as np

from samestory.article import Article
from samestory.models.protocol import Model, Rows
from samestory.store import records
from samestory.store.browse.catalog import Catalog, catalog
from samestory.store.browse.filters import Filter, articles_of
from samestory.store.results import StorySummary
from samestory.stories.headlines import headlines_for

Summary = TypeVar("Summary", bound=StorySummary)

_SPREAD = 6
_CONSIDERED = 24


def samples(
    db: Connection, stories: Sequence[StorySummary], where: Filter
) -> list[tuple[list[Article], list[Article]]]:
    """For each story, the best article of each name in the filter, and a spread of others."""
    known = catalog(db)
    named = [mask for masks in where.named(known).values() for mask in masks]
    keys = [
        (
            [k for mask in named for k in known.keys[rows[mask[rows]][:1]].tolist()],
            _spread(known, rows),
        )
        for rows in (known.rows_of(story.keys) for story in stories)
    ]
    found = records.headlines(db, [key for pair in keys for own in pair for key in own])
    return [([found[k] for k in wanted], [found[k] for k in others]) for wanted, others in keys]


def with_headlines(
    db: Connection, stories: Sequence[Summary], model: Model, reader: str
) -> list[Summary]:
    known = catalog(db)
    is_readable = articles_of(known, "lang", reader)
    foreign = {}
    for story in stories:
        if story.lead.lang != reader:
            rows = known.rows_of(story.keys)
            readable = known.keys[rows[is_readable[rows]][:_SPREAD]].tolist()
            foreign[story.id] = story.lead, {*_spread(known, rows), *readable} - {story.lead.key}
    found = records.articles(db, [key for _, keys in foreign.values() for key in keys])
    members = [[lead, *map(found.__getitem__, keys)] for lead, keys in foreign.values()]
    shown = dict(zip(foreign, headlines_for(members, model, reader), strict=True))
    return [replace(story, shown=shown.get(story.id)) for story in stories]


def _spread(known: Catalog, rows: Rows) -> list[int]:
    """Reports before reprints, and the best of each outlet and language before any second."""
    rows = rows[:_CONSIDERED]
    turns = []
    for by in ("lang", "source"):
        seen: Counter[int] = Counter()
        turns.append([0] * len(rows))
        for place, label in enumerate(known.labels(by).by_origin[known.origin[rows]].tolist()):
            seen[label] += 1
            turns[-1][place] = seen[label]
    chosen = rows[np.lexsort(np.vstack([turns, known.is_copy[rows]]))[:_SPREAD]]
    return list(map(int, known.keys[chosen]))
