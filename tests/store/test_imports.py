import json
from datetime import date, datetime
from decimal import Decimal

import pytest

from samestory.errors import NotFoundError

QUAKE = "Earthquake near Izmir kills three people and injures 120"


def test_an_import_gives_its_table_back(store):
    odd = {"When": datetime(2025, 5, 12, 6), "day": date(2025, 5, 1), "sum": Decimal("1.10")}
    odd |= {"big": 10**30, "raw": b"\0", "tags": ["=1", {"n": None}], "half": "\ud83d"}
    rows = [
        {"Headline": f" {QUAKE} ", "Link": "https://vale.example/1", "story": "mine", **odd},
        {"Headline": f" {QUAKE} ", "Link": "https://vale.example/1", "story": "yours", **odd},
        {"Headline": "", "Link": "", "story": "empty", **odd},
    ]
    store.add([{"title": "Heron nests by the reservoir"}])
    back = list(store.import_rows(store.add(rows).import_id))
    assert [row.pop("original_story") for row in back] == [row.pop("story") for row in rows]
    assert [dict([*row.items()][: len(rows[0])]) for row in back] == rows
    assert [(row["story"], row["story_headline"]) for row in back] == [
        *[(2, QUAKE)] * 2,
        (None, None),
    ]


def test_taking_an_import_back_restores_and_spares(store, examples, check):
    first = store.add([examples["a02"], examples["a31"]]).import_id
    changed = examples["a02"] | {"text": examples["a02"]["text"] + " Samos is calm.", "desk": 1}
    second = store.add([changed, examples["a05"], examples["a14"]]).import_id
    store.add([examples["a14"]])
    undone = store.remove_import(second)
    assert (undone.removed, undone.restored, undone.kept) == (1, 1, 1)
    assert [row["id"] for row in store.rows()] == ["a02", "a31", "a14"]
    assert [
        (v.text, v.extra.get("desk")) for v in (store.article("a02"), *store.versions("a02"))
    ] == [(examples["a02"]["text"], None)] * 2
    assert not store.search("calm")
    assert [each.id for each in store.imports()] == [3, first]
    with pytest.raises(NotFoundError, match="no import 2"):
        store.remove_import(second)
    check(store)


def test_the_commands(tmp_path, run_command):
    db, table, out = tmp_path / "news.db", tmp_path / "in.csv", tmp_path / "out.csv"
    table.write_text(f"ID,Headline,Date\n007,{QUAKE},12.05.2025\n")
    assert "import 1" in run_command("add", table, "--db", db, "-o", out).stderr
    header, row = out.read_text().splitlines()
    assert header.startswith("ID,Headline,Date,id,story,story_size,lead,copy_of,problem,")
    assert row.startswith(f"007,{QUAKE},12.05.2025,007,1,1,true,,,")
    [listed] = json.loads(run_command("imports", "--db", db, "--json").stdout)
    assert (listed["id"], listed["name"], listed["added"]) == (1, str(table), 1)
    assert "1 article removed" in run_command("remove", "--import", 1, "--db", db).stderr
