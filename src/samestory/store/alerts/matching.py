"""The alerts' queries, put to some articles."""

from collections.abc import Collection, Iterable
from functools import lru_cache

from samestory.store.database.sql import IN_LIST, listed
from samestory.store.search.matching import Matcher
from samestory.store.search.query import parse
from samestory.store.session import Session

# A running `watch` asks the same queries at every poll.
_parsed = lru_cache(10_000)(parse)


class AlertMatches:
    """Of these alerts or all, among the articles with these keys or all."""

    def __init__(
        self, session: Session, keys: Collection[int] | None, alerts: Iterable[int] | None = None
    ) -> None:
        chosen = f"daily IS NULL AND query != '' AND (? OR id {IN_LIST})"
        given = (alerts is None, listed(alerts or ()))
        queries = dict(session.db.execute(f"SELECT id, query FROM alerts WHERE {chosen}", given))
        self._matcher = Matcher(session, keys)
        found = self._matcher.find([_parsed(query) for query in queries.values()])
        self._found = dict(zip(queries, found, strict=True))

    def pairs(self) -> list[tuple[int, int]]:
        """Each alert with the key of each article that matches it."""
        return [(alert, key) for alert, own in self._found.items() for key in own.keys.tolist()]

    def words(self, alert: int, key: int) -> list[str]:
        return self._matcher.words(self._found[alert], key) if alert in self._found else []
