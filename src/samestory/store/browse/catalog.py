"""The catalog: each article's story, time, language and outlet, as arrays.

A count within a period, or over all that a common word matches, takes hundreds of milliseconds in
SQL and a few in NumPy. The entries are kept in blocks, so that loading them is quick too.
"""

import secrets
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from sqlite3 import Connection
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from samestory.errors import InputError
from samestory.models.protocol import Rows
from samestory.sources.identity import site_of
from samestory.store.browse.outlets import Directory, directory
from samestory.store.database.sql import IN_LIST, column, listed, save_setting, setting, value

Mask = NDArray[np.bool_]

_BLOCK = 1024
_ENTRY = np.dtype(
    [("story", "<i4"), ("origin", "<i4"), ("time", "<f8"), ("merit", "<f2")]
    + [(name, "?") for name in ("dated", "date_only", "is_copy", "has_body")]
)
_CHANGED = """
    SELECT a.key, a.lang, a.source, t.url, a.story,
        a.time, a.merit + a.standing, a.dated, a.slack > 0, a.copy_of > 0, a.length > 0
    FROM changed_articles c CROSS JOIN articles a ON a.key = c.key
        CROSS JOIN texts t ON t.key = c.key
    WHERE c.key BETWEEN ? AND ? AND +a.story
"""


class Labels(NamedTuple):
    """The languages, the outlets or the groups of one column."""

    names: list[str]
    """Sorted. The first is "", for an article without one."""
    by_origin: Rows

    @classmethod
    def of(cls, names: list[str]) -> "Labels":
        numbers = {name: n for n, name in enumerate(sorted({"", *names}))}
        return cls(list(numbers), np.array([numbers[name] for name in names], np.int64))


class Catalog:
    """A row for each article that is in a story, in the order of their keys. It never changes."""

    def __init__(self, db: Connection) -> None:
        blocks = dict(db.execute("SELECT block, entries FROM catalog ORDER BY block"))
        entries = np.frombuffer(b"".join(blocks.values()), _ENTRY)
        used = np.flatnonzero(entries["story"])
        self.keys: Rows = np.fromiter(blocks, np.int64)[used // _BLOCK] * _BLOCK + used % _BLOCK
        self.story: Rows = entries["story"][used].astype(np.int64)
        self.origin: Rows = entries["origin"][used].astype(np.int64)
        self.time: NDArray[np.float64] = entries["time"][used]
        self.merit: NDArray[np.float32] = entries["merit"][used].astype(np.float32)
        self.dated: Mask = entries["dated"][used]
        self.date_only: Mask = entries["date_only"][used]
        self.is_copy: Mask = entries["is_copy"][used]
        self.has_body: Mask = entries["has_body"][used]
        # A key outside the table is clipped to either end, which has no row.
        self._key_before = int(self.keys[0]) - 1 if len(self) else 0
        self._row_by_key = np.full(self.keys.max(initial=0) - self._key_before + 2, -1, np.int32)
        self._row_by_key[self.keys - self._key_before] = np.arange(len(self))
        self.story_limit = int(self.story.max(initial=0)) + 1
        """The length of an array by story id."""
        self.origins = {id_: rest for id_, *rest in db.execute("SELECT * FROM origins")}
        self._outlet_table = setting(db, "outlets")
        self._labels: dict[str, Labels] = {}

    def __len__(self) -> int:
        return len(self.keys)

    def rows_of(self, keys: Iterable[int] | Rows) -> Rows:
        """The rows of those of the keys that are in stories, in the order given."""
        keys = keys if isinstance(keys, np.ndarray) else np.array([*keys], np.int64)
        rows: Rows = self._row_by_key[(keys - self._key_before).clip(0, len(self._row_by_key) - 1)]
        return rows[rows >= 0].astype(np.int64)

    def stories_of(self, rows: Rows | Mask) -> Mask:
        """By story id, whether it has one of the rows."""
        found = np.zeros(self.story_limit, np.bool_)
        found[self.story[rows]] = True
        return found

    @cached_property
    def timed(self) -> Mask:
        """The time of adding stands in for a date only in a story that has no date at all."""
        return self.dated | ~self.stories_of(self.dated)[self.story]

    @cached_property
    def newest(self) -> float:
        return float((self.time[self.dated] if self.dated.any() else self.time).max(initial=-1e18))

    @cached_property
    def articles_by_origin(self) -> Rows:
        return np.bincount(self.origin, minlength=max(self.origins, default=0) + 1)

    @cached_property
    def outlets(self) -> Directory:
        seen: Counter[tuple[str, str | None]] = Counter()
        counts = self.articles_by_origin.tolist()
        for id_, (_, source, site) in self.origins.items():
            if source and counts[id_]:
                seen[source, site] += counts[id_]
        return directory(seen, self._outlet_table)

    def labels(self, by: str) -> Labels:
        """`by` is `lang`, `source`, or a column of the table of outlets."""
        if by not in self._labels:
            if by not in ("lang", "source") and by not in self.outlets.columns:
                known = ", ".join(["source", "lang", *self.outlets.columns])
                raise InputError(f"Stories are compared by one of {known}, not by {by!r}.")
            names = [""] * len(self.articles_by_origin)
            for id_, (lang, source, _) in self.origins.items():
                names[id_] = (lang if by == "lang" else self.outlets.label(source, by)) or ""
            self._labels[by] = Labels.of(names)
        return self._labels[by]

    def articles_by(self, by: str) -> dict[str, int]:
        names, by_origin = self.labels(by)
        counts = np.bincount(by_origin, self.articles_by_origin, len(names))
        return dict(zip(names[1:], map(int, counts[1:]), strict=True))

    def counts(self, by: str, rows: Rows) -> dict[str, int]:
        """Articles by language, outlet or group, the most first."""
        names, by_origin = self.labels(by)
        counts = Counter(np.sort(by_origin[self.origin[rows]]).tolist())
        return {names[label]: count for label, count in counts.most_common() if label}


def catalog(db: Connection) -> Catalog:
    """Within a write, this takes in what the write has changed so far."""
    save(db)
    return _load(db)


@cached(LRUCache(2), key=lambda db: setting(db, "catalog"), lock=Lock())
def _load(db: Connection) -> Catalog:
    return Catalog(db)


def mark_changed(db: Connection) -> None:
    """A random mark tells apart the catalogs of all stores, and those of writes rolled back."""
    save_setting(db, "catalog", secrets.token_hex(8))


def save(db: Connection) -> None:
    """Bring the entries of changed articles up to date."""
    if not (keys := np.array(column(db, "SELECT key FROM changed_articles"), np.int64)).size:
        return
    origins = {tuple(rest): id_ for id_, *rest in db.execute("SELECT * FROM origins")}

    def origin(*named: Any) -> int:
        if named not in origins:
            added = db.execute("INSERT INTO origins VALUES (NULL, ?, ?, ?)", named)
            origins[named] = added.lastrowid
        return int(origins[named])

    blocks, starts = np.unique(keys // _BLOCK, return_index=True)
    vacated: set[int] = set()
    for block, own in zip(blocks.tolist(), np.split(keys, starts[1:]), strict=True):
        stored = value(db, "SELECT entries FROM catalog WHERE block = ?", block)
        entries = np.frombuffer(bytearray(stored or _BLOCK * _ENTRY.itemsize), _ENTRY)
        former = entries["origin"][own % _BLOCK]
        entries[own % _BLOCK] = 0
        rows = db.execute(_CHANGED, (int(own[0]), int(own[-1]))).fetchall()
        entries[[row[0] % _BLOCK for row in rows]] = [
            (story, origin(lang, source, url and site_of(url)), *rest)
            for _, lang, source, url, story, *rest in rows
        ]
        vacated.update(former[former != entries["origin"][own % _BLOCK]].tolist())
        db.execute("DELETE FROM catalog WHERE block = ?", (block,))
        if entries["story"].any():
            db.execute("INSERT INTO catalog VALUES (?, ?)", (block, entries.tobytes()))
    db.execute("DELETE FROM changed_articles")
    if vacated - {0}:
        unused = np.flatnonzero(Catalog(db).articles_by_origin == 0)
        db.execute(f"DELETE FROM origins WHERE id {IN_LIST}", (listed(unused),))
    mark_changed(db)
