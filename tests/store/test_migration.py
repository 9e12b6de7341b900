"""The stores here were written by the releases themselves, from the example articles."""

import gzip
import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from samestory import Store
from samestory.errors import StoreError
from samestory.store.database.connection import FORMAT

HERE = Path(__file__).parent


def unpacked(name, folder):
    path = folder / f"{name}.db"
    path.write_bytes(gzip.decompress((HERE / f"{path.name}.gz").read_bytes()))
    return path


@pytest.mark.parametrize("version", [1, 2])
def test_a_store_of_each_format_opens(tmp_path, examples, check, version):
    with Store(unpacked(f"format{version}", tmp_path)) as store:
        stories = {row["id"]: row["story"] for row in store.rows()}
        assert stories == {"a02": 1, "a05": 1, "a31": 2, "a34": 2, "a32": 4, "a14": 1, "wall": None}
        assert [decision.kind for decision in store.decisions()] == ["detach", "merge"]
        [migrated] = store.imports()
        assert [row["id"] for row in store.import_rows(migrated.id)] == list(stories)
        assert store.story(3).id == 1
        assert store.add([examples["a02"]]).counts == {"unchanged": 1}
        assert store.add([examples["a31"] | {"id": "new"}]).outcomes[0].story == 2
        assert store.member("a32").story == 4
        assert store.search("Karabulak")[0].story.id == 1
        check(store)
        store.remove_import(migrated.id)
        assert [row["id"] for row in store.rows()] == ["a02", "new"]
        check(store)


def test_decisions_of_format_2_hold_and_can_be_undone(tmp_path, check):
    """The JSON file has what that release showed, and the stories before any decision."""
    then = json.loads((HERE / "format2_decided.json").read_text(encoding="utf-8"))
    with Store(unpacked("format2_decided", tmp_path)) as store:
        assert [[r["id"], r["story"], r["lead"], r["copy_of"]] for r in store.rows()] == then[
            "rows"
        ]
        assert [item.id for item in store.review(limit=100)] == then["queue"]
        assert [str(decision) for decision in store.decisions()] == then["decisions"]
        assert store.labelled_pairs() == then["pairs"]
        check(store)
        for decision in reversed(store.decisions()):
            store.undo(decision.id)
            check(store)
        assert {row["id"]: row["story"] for row in store.rows()} == then["undecided"]
        assert {item.id for item in store.review(limit=100)} >= set(then["confirmed"])


def test_stores_that_migrate_at_once_get_the_schema_of_a_new_one(filled, tmp_path):
    def schema(path):
        with Store(path) as store, store.database.reading() as db:
            assert db.execute("PRAGMA user_version").fetchone() == (FORMAT,)
            return set(
                db.execute(
                    "SELECT m.type, m.name, c.name, c.type FROM sqlite_master m "
                    "LEFT JOIN pragma_table_info(m.name) c"
                )
            )

    with ThreadPoolExecutor(4) as pool:
        migrated = list(pool.map(schema, [unpacked("format1", tmp_path)] * 4))
    assert migrated == [schema(filled.path)] * 4


def test_a_migration_that_is_killed_is_done_again(tmp_path, check):
    path = unpacked("format2_decided", tmp_path)
    die_in_a_step = (
        "import os, sys; from samestory.store import migration as m;"
        "from samestory.store.database import connection as c; c._READER_CACHE_KB = 1;"
        "step = getattr(m, sys.argv[2]);"
        "setattr(m, sys.argv[2], lambda *a: step(*a) or os._exit(9));"
        "c.Database(c.Path(sys.argv[1]), create=False)"
    )
    for step in ("_make_import", "migrate"):
        done = subprocess.run([sys.executable, "-c", die_in_a_step, path, step], check=False)
        assert done.returncode == 9
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (2,)
            decisions = db.execute("SELECT count(*) FROM decisions").fetchone()[0]
    with Store(path) as store:
        assert (len(store.imports()), len(store.decisions())) == (1, decisions)
        check(store)


def test_a_migration_neither_waits_for_a_reader_nor_disturbs_it(tmp_path, check):
    path = unpacked("format1", tmp_path)
    query = "SELECT id, story FROM articles ORDER BY story, id"
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        before = reader.execute(query).fetchall()
        with Store(path) as store:
            check(store)
        assert reader.execute("PRAGMA user_version").fetchone() == (1,)
        reader.execute("COMMIT")
        assert reader.execute(query).fetchall() == before


def test_a_migration_that_fails_changes_nothing(tmp_path):
    path = unpacked("format1", tmp_path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE joins (in_the_way)")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="joins"):
        Store(path)
    assert path.read_bytes() == before
