import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import samestory


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_compare_prints_what_python_returns(run_command, examples_folder):
    sides = [examples_folder / name for name in ("a.json", "b.json")]
    printed = json.loads(run_command("compare", *sides, "--json").stdout)
    assert printed == samestory.compare(*(json.loads(s.read_bytes()) for s in sides)).to_dict()
    assert printed["label"] == "same"


def test_compare_refuses_a_file_of_many_articles(run_command, examples_folder):
    done = run_command("compare", examples_folder / "articles.jsonl", examples_folder / "b.json")
    assert (done.returncode, "more than one article" in done.stderr) == (1, True)


@pytest.mark.parametrize("fill", [False, True])
def test_score_writes_every_row_in_order(run_command, tmp_path, fill):
    (tmp_path / "a.csv").write_text("id,title\n007,Storm closes the port of Bergen\n8,\n")
    (tmp_path / "b.csv").write_text("id,title\n9,Port of Bergen closed by storm\n")
    (tmp_path / "pairs.csv").write_text("pair_id\n007_9\n007_8\n9_404\n007_9\n")
    inputs = ["--articles", tmp_path / "a.csv", tmp_path / "b.csv", *["--fill"] * fill]
    run_command("score", tmp_path / "pairs.csv", *inputs, "-o", tmp_path / "out.csv")
    rows = table(tmp_path / "out.csv")
    assert [row["pair_id"] for row in rows] == ["007_9", "007_8", "9_404", "007_9"]
    assert float(rows[0]["Overall"]) < 2
    assert [bool(row["Overall"]) for row in rows] == [True, fill, fill, True]
    assert "nothing to read" in rows[1]["problem"]
    assert "'404'" in rows[2]["problem"]


def test_cluster_keeps_ids_fields_and_rows_with_a_problem(run_command, tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,title,desk\n007,Storm closes the port of Bergen,north\n,,\n8,,south\n"
        "9,Port of Bergen closed by storm,west\n"
    )
    done = run_command("cluster", tmp_path / "a.csv", "-o", tmp_path / "out.csv")
    found = [
        (r["id"], r["story"], r["desk"], bool(r["problem"])) for r in table(tmp_path / "out.csv")
    ]
    assert found == [
        ("007", "1", "north", False),
        ("8", "", "south", True),
        ("9", "1", "west", False),
    ]
    assert "1 empty row" in done.stderr


def test_a_broken_line_is_named_and_the_earlier_output_stays(run_command, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"title": "Storm closes port"}\n{"title": "Cut of\n{"title": "Ok"}\n'
    )
    (tmp_path / "out.jsonl").write_text("earlier")
    done = run_command("cluster", tmp_path / "a.jsonl", "-o", tmp_path / "out.jsonl")
    assert done.returncode == 1
    assert re.search(r"a\.jsonl, \w+ 2", done.stderr)
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def test_the_readme_shows_what_the_commands_print(run_command, examples_folder):
    readme = (examples_folder.parent / "README.md").read_text(encoding="utf-8")
    printed = run_command("cluster", examples_folder / "articles.jsonl").stdout
    assert "".join(printed.splitlines(keepends=True)[:8]) in readme


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("said", ["", "Error: No space left on device.\n"], ids=["pipe", "disk"])
def test_a_closed_pipe_or_a_full_disk_ends_without_a_traceback(examples_folder, said):
    reader, writer = os.pipe()
    os.close(reader)
    sides = [examples_folder / name for name in ("a.json", "b.json")]
    with os.fdopen(writer, "wb") as pipe, Path("/dev/full").open("wb") as disk:
        done = subprocess.run(
            [sys.executable, "-m", "samestory", "compare", *sides],
            stdout=disk if said else pipe,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": ""},
            text=True,
            check=False,
        )
    assert (done.returncode, "Exception" in done.stderr) == (1, False)
    assert done.stderr.endswith(said)
    assert "Traceback" not in done.stderr


def test_a_report_never_replaces_an_input(run_command, tmp_path):
    (page := tmp_path / "page.html").write_text("<html><title>Storm closes the port</title></html>")
    done = run_command("cluster", page, "--report", page)
    assert (done.returncode, "Give --report another name" in done.stderr) == (1, True)
    assert "Storm closes the port</title></html>" in page.read_text()


def test_compare_passes_on_the_notes_of_reading(run_command, examples_folder, tmp_path):
    (tmp_path / "a.csv").write_text("title,date\nStorm closes the port of Bergen,soon\n")
    done = run_command("compare", tmp_path / "a.csv", examples_folder / "b.json")
    assert "Note: " in done.stderr
    assert "'soon' in 'date' cannot be read as a date" in done.stderr


def test_control_codes_in_a_files_text_do_not_reach_the_terminal(run_command, tmp_path):
    row = {"id": "1", "title": "Storm closes the port of Bergen", "problem": "gone\x1b[2J"}
    fields = dict.fromkeys(("description", "text", "lang", "published", "url", "source"))
    (tmp_path / "a.json").write_text(json.dumps(row | fields))
    assert "gone [2J" in run_command("cluster", tmp_path / "a.json").stderr
