"""Finds, for each row of a batch, the article that it is a version of."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from sqlite3 import Connection

from samestory.article import Article
from samestory.models.protocol import Model
from samestory.sources.identity import stable_id
from samestory.store import records
from samestory.store.database.sql import IN_LIST, listed, setting
from samestory.store.ingest.likeness import (
    Numbering,
    is_correction,
    is_repeat,
    is_revision,
    resemblance,
)
from samestory.store.ingest.versions import Hashes, Version

# Thousands of articles may share a headline or a link.
_CANDIDATES = 100
_STORED = (
    "a.key, a.id, a.id_is_given, a.added, "
    "(SELECT digest FROM versions WHERE versions.id = a.version)"
)
_FEW = 5
_ROWS_AROUND = 3
_ARTICLES_HELD = 1000
_COUNTER = re.compile(r"\D*(\d{1,9})")
_ROWS_IN_AN_EXPORT = 10_000


@dataclass(slots=True, eq=False)
class Target:
    """An article that rows can be versions of: a stored one, or one that the batch begins."""

    key: int
    """0 for a new one."""
    own_id: str | None
    added: float | None = None
    """The same for the stored articles that came in one batch."""
    digest: int | None = None
    """That of the version which last changed the stored one."""
    stored: Version | None = None
    latest: Version | None = None
    """The last row of this batch that was matched with it."""
    titles: list[int] = field(default_factory=list)

    def load(self, db: Connection) -> Version:
        if self.stored is None:
            article = records.as_cleaned(db, [self.key])[self.key]
            self.stored = Version(article, self.own_id is not None)
        return self.stored


class Matcher:
    def __init__(self, db: Connection, rows: Sequence[Version]) -> None:
        self._db = db
        self._rows = rows
        self._names = [records.name_of(row.article.id) for row in rows]
        self._by_digest: dict[int, Target] = {}
        # By an id, or by the name and value of a hash. The inner dicts are ordered sets.
        self._buckets: defaultdict[Hashable, dict[Target, None]] = defaultdict(dict)
        self._find_stored()
        self._most_rows = max(_ROWS_IN_AN_EXPORT, len(rows), setting(db, "last_article"))
        self._earlier: dict[int, int] = {}
        last: dict[str, int] = {}
        for place, name in enumerate(self._names):
            if name in last:
                self._earlier[place] = last[name]
            last[name] = place
        # Most candidates are other articles, too many to keep in memory.
        self._stored = lru_cache(_ARTICLES_HELD)(lambda key: records.as_cleaned(db, [key])[key])
        self._votes: dict[tuple[int, float | None], int] = {}

    def repeats(self) -> list[Target | None]:
        """For each row, the stored article that it only repeats or adds to."""
        found = [self._by_digest.get(row.digest) for row in self._rows]
        if not self._buckets:
            return found
        for place, target in enumerate(found):
            if target:
                self._claim(target, place)
        for candidates in (self._read_before, self._repeated):
            for place, target in enumerate(found):
                if not target and (target := next(candidates(place), None)):
                    found[place] = self._claim(target, place)
        return found

    def targets(self, model: Model) -> list[Target]:
        """The repeats go first, so that an article which is still there is not taken for the
        earlier version of a similar one beside it."""
        links = Counter(url for url, _ in {row.hashes[:2] for row in self._rows})
        found = []
        for place, target in enumerate(self.repeats()):
            row = self._rows[place]
            target = target or self._by_digest.get(row.digest)
            is_shared = links[row.hashes.url] > 1 and row.hashes.url is not None
            target = target or next(self._revised(place, model, is_shared), None)
            found.append(self._claim(target or self._new(place), place))
            self._file(found[-1], place)
        return found

    def _find_stored(self) -> None:
        targets: dict[int, Target] = {}

        def target_of(
            key: int, id_: str, is_given: int, added: float, digest: int | None
        ) -> Target:
            if key not in targets:
                targets[key] = Target(key, id_ if is_given else None, added, digest)
                if digest is not None:
                    self._by_digest[digest] = targets[key]
            return targets[key]

        query = f"SELECT {_STORED} FROM articles a WHERE a.id {IN_LIST} ORDER BY a.key"
        for row in self._db.execute(query, (listed(set(self._names)),)):
            self._buckets[row[1]][target_of(*row)] = None
        for position, name in enumerate(Hashes._fields):
            any_id, made_id = (
                {row.hashes[position] for row in self._rows if row.id_is_given is is_given} - {None}
                for is_given in (False, True)
            )
            query = (
                f"SELECT v.{name}_hash, {_STORED} FROM versions v CROSS JOIN articles a "
                f"USING (key) WHERE v.{name}_hash {IN_LIST} AND a.id_is_given <= ?"
            )
            # Two ids of the user's are two articles, unless they are two cells of one row.
            for hashes, most in ((any_id, True), (made_id, name == "cells")):
                for hashed, *row in self._db.execute(query, (listed(sorted(hashes)), most)):
                    self._buckets[name, hashed][target := target_of(*row)] = None
                    if name == "title":
                        target.titles.append(hashed)

    def _read_before(self, place: int) -> Iterator[Target]:
        """The same cells are the same article, whatever was made of them."""
        bucket = self._buckets.get(("cells", self._rows[place].hashes.cells), {})
        return (target for target in bucket if not target.latest)

    def _repeated(self, place: int) -> Iterator[Target]:
        hashes = self._rows[place].hashes
        for name in (self._names[place], *zip(Hashes._fields, hashes, strict=True)):
            bucket = self._buckets.get(name, {})
            for target in list(islice(bucket, _CANDIDATES)):
                if not target.latest:
                    if self._may_be(place, target) and self._is_repeat(place, target):
                        yield target
                elif len(bucket) > _CANDIDATES:
                    del bucket[target]

    def _revised(self, place: int, model: Model, link_is_shared: bool) -> Iterator[Target]:
        row = self._rows[place]
        for name in self._bucket_names(place):
            bucket = self._buckets.get(name, {})
            is_tie = name[0] != "title"
            # With the user's own id, a link names one article unless very many have both.
            is_shared = len(bucket) > _FEW if row.id_is_given else link_is_shared or len(bucket) > 1
            for target in islice(reversed(bucket), _CANDIDATES):
                if not self._may_be(place, target):
                    continue
                if target.latest and self._is_repeat(place, target):
                    yield target
                # In one import, only the user's own id makes a changed row a later version.
                elif is_tie and (not target.latest or target.own_id == self._names[place]):
                    old, numbering = self._article(target), self._numbering(place, target)
                    may_correct = numbering is Numbering.SAME and not target.latest
                    if (may_correct and is_correction(row, old)) or is_revision(
                        row, old, model, numbering, is_shared
                    ):
                        yield target

    def _bucket_names(self, place: int) -> list[str | tuple[str, int]]:
        row = self._rows[place]
        names: list[str | tuple[str, int]] = [self._names[place]]
        if row.hashes.url is not None:
            names.append(("url", row.hashes.url))
        if row.hashes.title is not None and not row.is_users:
            names.append(("title", row.hashes.title))
        return names

    def _may_be(self, place: int, target: Target) -> bool:
        if not self._rows[place].id_is_given or target.own_id is None:
            return True
        if target.own_id != self._names[place]:
            return False
        # Each earlier export that numbered from 1 has a candidate, so those must cost little.
        is_unlike = not target.latest and self._vote(place, target.added) < 0
        return not (is_unlike and self._numbering(place, target) is Numbering.OTHER)

    def _article(self, target: Target) -> Article:
        return target.latest.article if target.latest else self._stored(target.key)

    def _is_repeat(self, place: int, target: Target) -> bool:
        row, numbering = self._rows[place], self._numbering(place, target)
        return is_repeat(row, self._article(target), numbering, row.hashes.title in target.titles)

    def _numbering(self, place: int, target: Target) -> Numbering:
        """An id that may be a row's number is judged by the rows around it: do their ids find the
        same articles again, among those that came with this one?"""
        name = self._names[place]
        if target.own_id != name:
            return Numbering.UNKNOWN
        counter = _COUNTER.fullmatch(name)
        if len(self._buckets[name]) == 1 and not (counter and int(counter[1]) <= self._most_rows):
            return Numbering.SAME
        around = range(max(place - _ROWS_AROUND, 0), min(place + _ROWS_AROUND + 1, len(self._rows)))
        added = None if target.latest else target.added
        votes = sum(self._vote(other, added) for other in around if other != place)
        return Numbering((votes > 0) - (votes < 0))

    def _vote(self, place: int, added: float | None) -> int:
        """How a row resembles the article with its id that was `added` then, or in this batch."""
        if (place, added) not in self._votes:
            row = self._rows[place]
            if added is None:
                olds = [self._rows[self._earlier[place]].article] if place in self._earlier else []
            else:
                bucket = islice(self._buckets.get(self._names[place], ()), _CANDIDATES)
                olds = [self._stored(each.key) for each in bucket if each.added == added]
            self._votes[place, added] = max((resemblance(row, old) for old in olds), default=0)
        return self._votes[place, added]

    def _new(self, place: int) -> Target:
        row = self._rows[place]
        if not row.id_is_given and self._buckets.get(self._names[place]):
            # The id that its link gave it is another article's.
            extra = f"{row.article.text}{row.article.url}"
            row.article.id = stable_id(replace(row.article, url=None, text=extra))
        return Target(0, None)

    def _claim(self, target: Target, place: int) -> Target:
        row = self._rows[place]
        # A later row is compared with the article, and not with a block page that stood for it.
        if not (target.latest and row.article.problem):
            target.latest = row
        if row.id_is_given:
            target.own_id = self._names[place]
        return target

    def _file(self, target: Target, place: int) -> None:
        self._by_digest[self._rows[place].digest] = target
        for name in self._bucket_names(place):
            self._buckets[name][target] = None
