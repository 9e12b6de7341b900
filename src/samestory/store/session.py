"""A transaction together with the model that reads the store's encodings."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from sqlite3 import Connection

from samestory.models.protocol import Encoded, Model, Rows
from samestory.store.database.sql import listed


@dataclass(frozen=True)
class Session:
    db: Connection
    model: Model
    strictness: float
    guest: Model | None = None
    """A model that the caller named and that cannot read the encodings. It scores a search."""

    def decode(self, keys: Rows, first: list[bytes] | None = None) -> Encoded:
        """The records in `first`, then the stored articles with these keys, in that order."""
        return self.model.decode(chain(first or [], self._records(keys)))

    def _records(self, keys: Rows) -> Iterator[bytes]:
        query = "SELECT record FROM json_each(?) j CROSS JOIN encodings e ON e.key = j.value"
        return (record for (record,) in self.db.execute(query, (listed(keys),)))
