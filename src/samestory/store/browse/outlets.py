"""The outlets behind a store's sources, and the user's table of them."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from threading import Lock

from cachetools import LRUCache, cached

from samestory.errors import InputError
from samestory.sources.outlets import Outlet, Outlets

Seen = Mapping[tuple[str, str | None], int]


class Directory:
    def __init__(self, seen: Seen, table: list[Outlet]) -> None:
        outlets = Outlets(seen, table)
        self.table = table
        self.columns = list(dict.fromkeys(name for outlet in table for name in outlet.groups))
        self.by_source = {source: outlets[source] for source, _ in seen}
        self._find = lru_cache(4096)(outlets.find)

    def label(self, source: str | None, by: str) -> str | None:
        """The name of a source's outlet, or its group in one column of the table."""
        if not (outlet := self.by_source.get(source or "")):
            return None
        return outlet.name if by == "source" else outlet.groups.get(by)

    def find(self, typed: str) -> list[str]:
        """The names of the outlets that a user may mean."""
        known = self.by_source.get(typed)
        return [known.name] if known else [outlet.name for outlet in self._find(typed)]

    def group(self, typed: str) -> tuple[str, str]:
        """The column and the group of `country=UK`, or of `UK` alone."""
        column, is_named, name = map(str.strip, typed.rpartition("="))
        groups = [pair for outlet in self.table for pair in outlet.groups.items()]
        for own, group in groups:
            if group.lower() == name.lower() and (not is_named or own.lower() == column.lower()):
                return own, group
        advice = f"It has {'='.join(groups[0])}" if groups else "`samestory outlets` loads one"
        raise InputError(f"The store's table of outlets has no group {typed!r}. {advice}.")


# Working it out takes a third of a second for 7,500 sources, so more articles alone do not.
@cached(LRUCache(2), key=lambda seen, table: (frozenset(seen), table), lock=Lock())
def directory(seen: Seen, table: str | None) -> Directory:
    """`table` is what `pack` made."""
    rows = json.loads(table or "[]")
    return Directory(seen, [Outlet(name, (*also,), groups, True) for name, also, groups in rows])


def pack(table: Iterable[Outlet]) -> str:
    return json.dumps([[outlet.name, outlet.aliases, dict(outlet.groups)] for outlet in table])
