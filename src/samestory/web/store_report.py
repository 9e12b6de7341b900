"""The report of `cluster`, for a store."""

from pathlib import Path
from typing import Any

from samestory.store.browse import rows
from samestory.store.browse.filters import Filter
from samestory.store.database.sql import LARGEST_ID
from samestory.store.store import Store
from samestory.stories.results import Stories
from samestory.web.report import write_report


def write_store_report(
    store: Store, path: Path, reader: str | None = None, query: str = "", **filters: Any
) -> None:
    """Filters are those of `Store.stories`."""
    asked: dict[str, Any] = {"order": "size", "limit": LARGEST_ID, **filters}
    if query.strip():
        ids = [hit.story.id for hit in store.search(query, loose=False, **asked)]
    else:
        ids = [story.id for story in store.stories(**asked)]
    placements = []
    with store.database.reading() as db:
        # A report numbers its stories by rank.
        for rank, story in enumerate(rows.stories(db, ids, Filter(**filters), {}, False), 1):
            for placement in story.placements:
                placement.story = rank
            placements += story.placements
    write_report(Stories(placements, model=store.model), path, reader)
