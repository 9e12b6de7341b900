"""The stored articles near a batch, which show what is common in the store."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from samestory.article import Article
from samestory.models.protocol import Encoded, Rows
from samestory.store.database.sql import IN_LIST, listed
from samestory.store.search.vectors import DamagedIndexError
from samestory.store.session import Session
from samestory.stories.context import InContext, in_context
from samestory.stories.details import Details
from samestory.stories.shards import Linker


@dataclass(frozen=True)
class Neighbourhood:
    context: InContext
    """Its rows are the batch, and then the stored articles."""
    keys: Rows

    @classmethod
    def of(
        cls, session: Session, batch: dict[int, Article], records: list[bytes], near: Rows
    ) -> Self:
        near = np.unique(near)
        rows = session.db.execute(
            "SELECT coalesce(t.new_title, t.title), a.source, a.length "
            f"FROM articles a JOIN texts t USING (key) WHERE key {IN_LIST} AND +story ORDER BY key",
            (listed(near),),
        ).fetchall()
        if len(rows) != len(near):
            raise DamagedIndexError
        stored = [Article(title=title or "", source=source) for title, source, _ in rows]
        details = Details.of(list(batch.values())), Details.of(stored, (row[2] for row in rows))
        encoded, new = session.decode(near, records), np.arange(len(batch))
        keys = np.concatenate([np.fromiter(batch, np.int64), near])
        return cls(in_context(encoded, Details.joined(details), new), keys)

    def rows_of(self, keys: Rows) -> Rows:
        """-1 for an article that is not here."""
        order = np.argsort(self.keys)
        rows = order.take(np.searchsorted(self.keys, keys, sorter=order), mode="clip")
        return np.where(self.keys[rows] == keys, rows, -1)

    def weighing(self, encoded: Encoded, keys: Rows) -> Linker:
        return self.context.carried_to(encoded, self.rows_of(keys))
