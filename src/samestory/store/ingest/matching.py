"""Finds, for each row of a batch, the article that it is a version of."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from sqlite3 import Connection

from samestory.models.protocol import Model
from samestory.sources.identity import stable_id
from samestory.store import records
from samestory.store.database.sql import IN_LIST, listed
from samestory.store.ingest.likeness import is_repeat, is_revision
from samestory.store.ingest.versions import Hashes, Version

# Thousands of articles may share a headline or a link.
_CANDIDATES = 100
_STORED = "a.key, a.id, a.id_is_given, (SELECT digest FROM versions WHERE versions.id = a.version)"


@dataclass(slots=True, eq=False)
class Target:
    """An article that rows can be versions of: a stored one, or one that the batch begins."""

    key: int
    """0 for a new one."""
    own_id: str | None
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

    def repeats(self) -> list[Target | None]:
        """For each row, the stored article that it only repeats or adds to."""
        found = [self._by_digest.get(row.digest) for row in self._rows]
        if not self._buckets:
            return found
        for place, target in enumerate(found):
            if target:
                self._claim(target, place)
        for place, target in enumerate(found):
            if not target and (target := next(self._repeated(place), None)):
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

        def target_of(key: int, id_: str, is_given: int, digest: int | None) -> Target:
            if key not in targets:
                targets[key] = Target(key, id_ if is_given else None, digest)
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
            # Two ids of the user's are two articles, whatever else they share.
            for hashes, most in ((any_id, True), (made_id, False)):
                for hashed, *row in self._db.execute(query, (listed(sorted(hashes)), most)):
                    self._buckets[name, hashed][target := target_of(*row)] = None
                    if name == "title":
                        target.titles.append(hashed)

    def _repeated(self, place: int) -> Iterator[Target]:
        row = self._rows[place]
        for name in (self._names[place], *zip(Hashes._fields, row.hashes, strict=True)):
            bucket = self._buckets.get(name, {})
            for target in list(islice(bucket, _CANDIDATES)):
                if not target.latest:
                    if self._may_be(place, target) and self._is_repeat(row, target):
                        yield target
                elif len(bucket) > _CANDIDATES:
                    del bucket[target]

    def _revised(self, place: int, model: Model, link_is_shared: bool) -> Iterator[Target]:
        row = self._rows[place]
        for name in self._bucket_names(place):
            bucket = self._buckets.get(name, {})
            is_tie = name[0] != "title"
            is_shared = link_is_shared or len(bucket) > 1
            for target in islice(reversed(bucket), _CANDIDATES):
                if not self._may_be(place, target):
                    continue
                if target.latest and self._is_repeat(row, target):
                    yield target
                # In one import, only the user's own id makes a changed row a later version.
                elif is_tie and (not target.latest or target.own_id == self._names[place]):
                    old = target.latest or target.load(self._db)
                    if is_revision(row, old.article, model, is_shared and not row.id_is_given):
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
        return not self._rows[place].id_is_given or target.own_id in (None, self._names[place])

    def _is_repeat(self, row: Version, target: Target) -> bool:
        old = target.latest or target.load(self._db)
        return is_repeat(row, old.article, row.hashes.title in target.titles)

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
