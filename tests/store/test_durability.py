import json
import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from itertools import islice

import pytest

from samestory import Store, load_model
from samestory.errors import StoreError
from samestory.store.database.connection import FORMAT

ADD_IN_SMALL_BATCHES = (
    "from samestory.store.ingest import batches; batches.ARTICLES_IN_A_BATCH = 50;"
    "from samestory.cli.main import main; main()"
)


def start_adding(path, rows, prelude=""):
    file = path.with_name(f"{rows[0]['id']}.jsonl")
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    command = [sys.executable, "-c", prelude + ADD_IN_SMALL_BATCHES, "add", file, "--db", path]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def acknowledgements(lines):
    """Other lines may come first, such as the notice that the kernels are being compiled."""
    return (line for line in lines if line.startswith("Saved"))


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


class OtherModel:
    """The built-in model under another fingerprint, as a retrained one has."""

    fingerprint = "other"

    def __getattr__(self, name):
        return getattr(load_model(), name)


def test_a_kill_loses_nothing_that_was_acknowledged(store, headlines, check):
    rows, chance = headlines(1000), random.Random(0)
    for batches in (2, 8):
        with start_adding(store.path, rows) as process:
            assert len(list(islice(acknowledgements(process.stderr), batches))) == batches
            time.sleep(chance.uniform(0, 0.05))
            process.kill()
        assert len(store) >= 50 * batches
        check(store)
    store.add(rows)
    assert len(store) == 1000


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_a_full_disk_loses_nothing_that_was_acknowledged(store, headlines, check):
    rows = headlines(3000)
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (2_000_000, 2_000_000));"
    process = start_adding(store.path, rows, limit)
    *said, error = process.communicate()[1].splitlines()
    saved = list(acknowledgements(said))
    assert process.returncode == 1
    assert error.startswith("Error:")
    assert "the disk is full" in error
    assert len(store) == 50 * len(saved) > 0
    check(store)
    assert store.add(rows).counts["added"] == 3000 - 50 * len(saved)


def test_writers_and_readers_at_once(tmp_path, headlines, check):
    path, rows = tmp_path / "news.db", headlines(600)
    writers = [start_adding(path, rows[side::2]) for side in (0, 1)]

    def read(_):
        while any(writer.poll() is None for writer in writers):
            seen = list(store.rows())
            assert len(seen) == sum(row["story_size"] for row in seen if row["lead"])
            store.search(rows[0]["title"])
            store.review()
            time.sleep(0.1)

    with Store(path) as store, ThreadPoolExecutor(4) as pool:
        adding = pool.submit(store.add, headlines(100, start=600))
        list(pool.map(read, range(3)))
        assert adding.result().counts == {"added": 100}
        assert [(w.communicate()[1].count("Error"), w.returncode) for w in writers] == [(0, 0)] * 2
        story = {row["id"]: row["story"] for row in store.rows()}
        assert all(story[n] == story[n + 1] for n in range(0, 700, 2))
        check(store)


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE cells",
        "DROP TABLE words",
        "DELETE FROM centres",
        "DELETE FROM cells",
        "UPDATE centres SET centre = x'00'",
        "UPDATE cells SET codes = zeroblob(length(codes))",
        "UPDATE words_data SET block = x'ffffffffffff' WHERE id > 10",
    ],
)
def test_a_damaged_index_is_rebuilt(filled, examples, check, damage):
    execute(filled.path, damage)
    assert len(filled.search("地震")) == 2
    execute(filled.path, damage)
    [outcome] = filled.add([examples["a02"] | {"id": "new"}]).outcomes
    assert outcome.story == filled.member("a02").story
    # Adding does not read the word index, so only a search finds its damage.
    assert len(filled.search("地震")) == 2
    check(filled)


def test_another_model_encodes_again_and_keeps_ids_and_decisions(filled, examples, check):
    filled.detach("a05")
    before = list(filled.rows()), filled.decisions()
    execute(filled.path, "UPDATE encodings SET record = x'00'")
    with Store(filled.path, model=OtherModel()) as store:
        assert store.add([examples["a02"]]).counts == {"unchanged": 1}
        assert store.search(examples["a31"])[0].match == "same"
        assert (list(store.rows()), store.decisions()) == before
        check(store)
        with pytest.raises(StoreError, match="needs its model"):
            filled.search("Erdbeben")
        with Store(filled.path, model="fast") as rival:
            rival.add([examples["a02"]])
        with pytest.raises(StoreError, match="now has another model"):
            store.add([examples["a02"]])


@pytest.mark.parametrize("how", [{"ids": "secret"}, {"before": datetime(2001, 1, 1)}])
def test_a_removed_article_leaves_no_word_in_the_file(store, examples, check, how):
    text = "The witness Qxzvurble told the court in Bergen what she had seen that night. " * 300
    secret = {"id": "secret", "title": "Qxzvurble testifies", "text": text}
    store.add([secret | {"published": "2000-01-01"}])
    for row in examples.values():
        store.add([row])
    store.add([secret | {"published": "2000-01-01", "note": "A second version"}])
    assert store.remove(**how) == 1
    assert len(store.imports()) == len(examples)
    check(store)
    store.close()
    assert b"zvurble" not in store.path.read_bytes()
    with closing(sqlite3.connect(store.path)) as db:
        for table in ("versions", "import_rows"):
            assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (len(examples),)


@pytest.mark.parametrize("kind", ["text", "byte", "database", "newer", "cut"])
def test_a_file_that_is_no_usable_store_is_refused_untouched(tmp_path, kind):
    path = tmp_path / "news.db"
    if kind == "database":
        execute(path, "CREATE TABLE articles (id)")
    elif kind in ("newer", "cut"):
        Store(path).close()
        execute(path, f"PRAGMA user_version = {FORMAT + (kind == 'newer')}")
        path.write_bytes(path.read_bytes()[: 20_000 if kind == "cut" else None])
    else:
        path.write_text("\n" if kind == "byte" else "id,title\n" * 50)
    before = path.read_bytes()
    with pytest.raises(StoreError, match={"newer": "newer", "cut": "damaged"}.get(kind, "not a")):
        Store(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
