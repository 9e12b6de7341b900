"""A story's languages, outlets and times. A large story's are kept, so it lists as fast as any."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np
from msgspec import json
from numpy.typing import NDArray

from samestory.store.database import IN_LIST, column, listed

KEPT_FROM_SIZE = 16
_TIME = np.dtype("<f8")


@dataclass(frozen=True)
class Outline:
    languages: dict[str, int]
    """Articles by language, the most first."""
    sources: dict[str, int]
    times: NDArray[np.float64]
    """Those of the dated articles, or without any, the times of adding."""


def read(db: Connection, stories: Collection[int]) -> dict[int, Outline]:
    rows = db.execute(f"SELECT * FROM outlines WHERE story {IN_LIST}", (listed(stories),))
    kept = {
        story: Outline(json.decode(languages), json.decode(sources), np.frombuffer(times, _TIME))
        for story, languages, sources, times in rows
    }
    return {story: kept.get(story) or _work_out(db, story) for story in stories}


def save(db: Connection, stories: Iterable[int]) -> None:
    """Call it once the stories and their facets are saved, which drops their old outlines."""
    large = f"SELECT id FROM stories WHERE id {IN_LIST} AND +size >= ?"
    for story in column(db, large, listed(stories), KEPT_FROM_SIZE):
        outline = _work_out(db, story)
        names = (json.encode(counts).decode() for counts in (outline.languages, outline.sources))
        times = outline.times.astype(_TIME).tobytes()
        db.execute("INSERT INTO outlines VALUES (?, ?, ?, ?)", (story, *names, times))


def _work_out(db: Connection, story: int) -> Outline:
    counted = "SELECT name, articles FROM facets WHERE story = ? AND kind = ? ORDER BY 2 DESC, 1"
    own = "SELECT time FROM articles WHERE story = ?"
    return Outline(
        dict(db.execute(counted, (story, "lang"))),
        dict(db.execute(counted, (story, "source"))),
        np.array(column(db, f"{own} AND +dated", story) or column(db, own, story)),
    )
