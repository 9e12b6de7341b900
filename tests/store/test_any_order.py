"""Adds, updates, removals, decisions and their undoing, in any order."""

import random
from contextlib import suppress

import pytest

from samestory import InputError, Store

IDS = (1, 2, 3, 5, 6, 20, 21, 22, 31, 32, 33, 34, 36, 14)
STEPS = 45


def visible(store):
    """All that a user sees of the stories and the queue."""
    stories = {
        story.id: (story.headline, story.size, story.independent_reports, story.first, story.last)
        for story in store.stories(limit=1000)
    }
    queue = [item.to_dict() for item in store.review(limit=1000)]
    return list(store.rows()), stories, queue


class User:
    def __init__(self, store, examples, seed):
        self.store, self.chance = store, random.Random(seed)
        self.pool = [examples[f"a{n:02}"] for n in IDS]
        self.tables = {}
        self.undoable = []
        """The steps since the last one that cannot be taken back, each with the view before it."""

    def pick(self, items):
        if not items:
            raise InputError("nothing to choose from")
        return self.chance.choice(items)

    def member(self):
        return self.pick([row for row in self.store.rows() if row["story"]])

    def add(self, rows=None):
        rows = rows or self.chance.sample(self.pool, self.chance.randint(1, 4))
        before = visible(self.store)
        number = self.store.add(rows).import_id
        self.tables[number] = list(rows)
        self.undoable.append((before, lambda: self.take_back(number)))

    def update(self):
        row, mark = self.pick(self.pool), self.chance.randrange(1000)
        self.add([row | {"text": f"{row.get('text', '')} {mark}.", "desk": mark}])

    def reuse_an_id(self):
        row, other = self.chance.sample(self.pool, 2)
        self.add([row | {"id": other["id"]}])

    def take_back(self, number):
        self.store.remove_import(number)
        del self.tables[number]

    def take_back_any(self):
        self.take_back(self.pick(list(self.tables)))
        self.undoable.clear()

    def remove(self):
        row = self.member()
        ref = row.get("ref", row["id"])
        gone = [version.row for version in self.store.versions(ref)]
        self.store.remove(ref)
        tables = {n: [r for r in rows if r not in gone] for n, rows in self.tables.items()}
        self.tables = {number: rows for number, rows in tables.items() if rows}
        self.undoable.clear()

    def decide(self, method, *arguments):
        before = visible(self.store)
        decision = method(*arguments)
        self.undoable.append((before, lambda: self.store.undo(decision.id)))

    def merge(self):
        self.decide(self.store.merge, self.member()["story"], self.member()["story"])

    def split(self):
        story = self.store.story(self.member()["story"])
        members = self.chance.sample(story.members, self.chance.randint(1, min(2, story.size)))
        self.decide(self.store.split, story.id, [member.article.ref for member in members])

    def confirm(self):
        self.decide(self.store.confirm, self.pick(self.store.review().items).id)

    def undo_any(self):
        self.store.undo(self.pick(self.store.decisions(limit=100)).id)
        self.undoable.clear()

    def undo_the_last(self):
        before, undo = self.undoable.pop() if self.undoable else self.pick([])
        undo()
        assert visible(self.store) == before

    def check_tables(self):
        assert {each.id for each in self.store.imports()} == self.tables.keys()
        for number, rows in self.tables.items():
            back = list(self.store.import_rows(number))
            assert all(row["story"] for row in back)
            given = [row | {"story": row["original_story"]} for row in back]
            assert [
                {name: row[name] for name in own} for row, own in zip(given, rows, strict=True)
            ] == rows


@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_lost_and_undoing_restores(tmp_path, examples, check, seed):
    # The stricter, the more there is to review.
    with Store(tmp_path / "news.db", strictness=(0.5, 0.85, 0.95)[seed % 3]) as store:
        user = User(store, examples, seed)
        user.add()
        steps = [user.add, user.undo_the_last] * 3 + [user.merge, user.split] * 2
        steps += [user.update, user.reuse_an_id, user.confirm]
        steps += [user.take_back_any, user.remove, user.undo_any]
        for _ in range(STEPS):
            with suppress(InputError):
                user.chance.choice(steps)()
            check(store)
            user.check_tables()


@pytest.mark.parametrize("seed", range(6))
def test_decisions_undone_in_any_order_leave_no_trace(tmp_path, examples, check, seed):
    with Store(tmp_path / "news.db", strictness=0.9) as store:
        user = User(store, examples, seed)
        user.add(user.pool)
        before = visible(store)
        for _ in range(14):
            with suppress(InputError):
                user.chance.choice([user.merge, user.split, user.split, user.confirm])()
        while store.decisions():
            user.undo_any()
            check(store)
        assert visible(store) == before
