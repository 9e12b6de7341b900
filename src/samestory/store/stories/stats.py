"""A story's languages, outlets and times. A large story's are kept, so it lists as fast as any."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np
from msgspec import json
from numpy.typing import NDArray

from samestory.store.database.sql import IN_LIST, column, listed

KEPT_FROM_SIZE = 16
_TIME = np.dtype("<f8")


@dataclass(frozen=True)
class Stats:
    languages: dict[str, int]
    """Articles by language, the most first."""
    sources: dict[str, int]
    times: NDArray[np.float64]
    """Those of the dated articles, or without any, the times of adding."""


def read(db: Connection, stories: Collection[int]) -> dict[int, Stats]:
    rows = db.execute(f"SELECT * FROM story_stats WHERE story {IN_LIST}", (listed(stories),))
    kept = {
        story: Stats(json.decode(languages), json.decode(sources), np.frombuffer(times, _TIME))
        for story, languages, sources, times in rows
    }
    return {story: kept.get(story) or _work_out(db, story) for story in stories}


def save(db: Connection, stories: Iterable[int]) -> None:
    """Call it once the stories and their facets are saved, which drops their old stats."""
    large = f"SELECT id FROM stories WHERE id {IN_LIST} AND +size >= ?"
    for story in column(db, large, listed(stories), KEPT_FROM_SIZE):
        found = _work_out(db, story)
        names = (json.encode(counts).decode() for counts in (found.languages, found.sources))
        times = found.times.astype(_TIME).tobytes()
        db.execute("INSERT INTO story_stats VALUES (?, ?, ?, ?)", (story, *names, times))


def _work_out(db: Connection, story: int) -> Stats:
    counted = "SELECT name, articles FROM facets WHERE story = ? AND kind = ? ORDER BY 2 DESC, 1"
    own = "SELECT time FROM articles WHERE story = ?"
    return Stats(
        dict(db.execute(counted, (story, "lang"))),
        dict(db.execute(counted, (story, "source"))),
        np.array(column(db, f"{own} AND +dated", story) or column(db, own, story)),
    )
