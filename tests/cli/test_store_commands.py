import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from samestory import SamestoryError, Store
from samestory.cli.main import app
from samestory.evaluation.labels import read_labelled_pairs
from samestory.models import fast

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


@pytest.fixture
def command(tmp_path):
    def on_store(*arguments, **expected):
        return run(*arguments, "--db", tmp_path / "news.db", **expected)

    assert "40 added" in on_store("add", EXAMPLES / "articles.jsonl").stderr
    return on_store


def test_add_and_remove(command):
    assert "0 added, 0 updated, 40 unchanged" in command("add", EXAMPLES / "articles.jsonl").stderr
    assert "Removed 9 articles" in command("remove", "a40", "--before", "2025-05-13").stderr
    events = command("add", EXAMPLES / "articles.jsonl", "--events").stdout.splitlines()
    assert "new_story" in {json.loads(line)["event"] for line in events}
    command("remove", status=2)


def test_an_age_that_may_mean_days_or_months_removes_nothing(command):
    for age in ("90", "6m", "1y"):
        command("remove", "--before", age, status=2)
        command("watch", EXAMPLES / "a.json", "--once", "--keep", age, status=2)
    assert "Removed 40 articles" in command("remove", "--before", "12h").stderr


def test_stories(command, tmp_path):
    command("stories", "-o", tmp_path / "stories.csv")
    with (tmp_path / "stories.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:6] == ["id", "story", "story_size", "lead", "copy_of", "problem"]
    assert len(rows) == 40
    assert len(json.loads(command("stories", "--until", "2025-05-12", "--json").stdout)) == 2
    assert "5 articles · 5 outlets" in command("stories", "--lang", "tr").stdout
    assert "a reprint of a31" in command("stories", rows[30]["story"]).stdout
    assert json.loads(command("stories", rows[30]["story"], "--json").stdout)["size"] == 4
    assert command("stories", "--since", "24h").stdout == ""
    command("stories", "--since", "soon", status=2)


def test_a_story_without_dates_has_no_first_report(tmp_path):
    (tmp_path / "a.csv").write_text("title,source\nHeron nests by the reservoir,Vale Post\n")
    run("add", tmp_path / "a.csv", "--db", tmp_path / "n.db")
    shown = run("stories", 1, "--db", tmp_path / "n.db").stdout
    assert "First report: order unknown" in shown
    assert "no date           en  Vale Post: Heron" in shown


@pytest.mark.parametrize(
    ("date", "dated"), [("", False), ("2999-01-01", False), ("2024-03-01", True)]
)
def test_the_day_of_adding_is_not_shown_as_a_date(tmp_path, date, dated):
    (tmp_path / "a.csv").write_text(f"title,date\nHeron nests by the reservoir,{date}\n")
    db = ["--db", tmp_path / "n.db"]
    run("add", tmp_path / "a.csv", *db)
    story = json.loads(run("stories", 1, "--json", *db).stdout)
    assert story["dated"] is story["articles"][0]["dated"] is dated
    day = date if dated else f"first seen {story['first'][:10]}"
    for arguments in (["stories"], ["stories", 1], ["search", "Heron"]):
        assert f"en · {day}\n" in run(*arguments, *db).stdout
    assert ("no date    " in run("stories", 1, *db).stdout) is not dated


def test_max_size(command):
    sizes = [story["size"] for story in json.loads(command("stories", "--json").stdout)]
    small = json.loads(command("stories", "--max-size", 3, "--json").stdout)
    assert [story["size"] for story in small] == [size for size in sizes if size <= 3] != sizes


def test_a_story_is_shown_after_its_model_has_moved(tmp_path, run_command):
    old, db = tmp_path / "old", ["--db", tmp_path / "n.db"]
    shutil.copytree(Path(fast.__file__).parent / "built_in", old)
    run("add", EXAMPLES / "articles.jsonl", "--model", old, "--strictness", 0.97, *db)
    whole = [json.loads(run("stories", n, "--json", *db).stdout) for n in range(1, 10)]
    story = next(story for story in whole if story["related"])
    new = old.rename(tmp_path / "new")
    done = run_command("stories", story["story"], "--json", *db)
    assert (done.returncode, json.loads(done.stdout)) == (0, story | {"related": []})
    assert "Related stories are left out" in done.stderr
    assert json.loads(run("stories", story["story"], "--json", "--model", new, *db).stdout) == story
    for arguments in (["stories"], ["coverage"], ["review"]):
        assert run(*arguments, *db).stdout
    run("add", EXAMPLES / "a.json", "--model", new, *db)
    assert run("search", "Erdbeben", *db).stdout


def test_search(command):
    assert len(json.loads(command("search", "地震", "--json").stdout)) == 2
    assert "Rotterdam" in command("search", "cocoa", "fire").stdout
    assert "The same story" in command("search", EXAMPLES / "a.json").stdout
    assert "No story matches" in command("search", "tennis " * 100).stderr
    with pytest.raises(SamestoryError, match="no such file"):
        command("search", "missing.json")


def test_decisions_become_labelled_pairs(command, tmp_path):
    assert "merged story 2 into story 1" in command("review", "--merge", 2, 1).stderr
    assert "Undone: merged" in command("review", "--undo").stderr
    command("review", "--split", "a01", "--split", "a05")
    command("review", "--export", tmp_path / "p.csv", "--export-articles", tmp_path / "a.jsonl")
    pairs = read_labelled_pairs(tmp_path / "p.csv")
    assert {(pair.id2, pair.overall) for pair in pairs} == {("a01", 4), ("a05", 4)}
    scored = run("score", tmp_path / "p.csv", "--articles", tmp_path / "a.jsonl", "-o", "-")
    assert "no article" not in scored.stdout
    command("review", "--undo", "--detach", "a01", status=2)


def test_review_lists_near_misses(tmp_path):
    run("add", EXAMPLES / "articles.jsonl", "--db", tmp_path / "n.db", "--strictness", 0.99)
    assert "one story?" in run("review", "--db", tmp_path / "n.db").stdout
    first, *_ = json.loads(run("review", "--db", tmp_path / "n.db", "--json").stdout)
    assert (
        "confirmed" in run("review", "--db", tmp_path / "n.db", "--confirm", first["item"]).stderr
    )


def test_review_finds_labels_that_contradict(tmp_path):
    labels = "id1,id2,Overall\na,b,1\nb,c,1\nc,a,4\nd,e,2\ne,d,3\nf,g,1\ng,h,4\nf,h,4\n"
    (tmp_path / "pairs.csv").write_text(labels)
    found = json.loads(run("review", tmp_path / "pairs.csv", "--json").stdout)
    assert [(row["id1"], row["id2"], row["gap"]) for row in found] == [("c", "a", 3), ("e", "d", 1)]
    assert "a and b are rated 1" in run("review", tmp_path / "pairs.csv").stdout
    with pytest.raises(SamestoryError, match="also an input"):
        run("review", tmp_path / "pairs.csv", "-o", tmp_path / "pairs.csv")
    assert (tmp_path / "pairs.csv").read_text() == labels


def test_coverage(command):
    assert "100%" in command("coverage", "--by", "lang").stdout
    pair = ("--name", "de", "--name", "ru")
    first, _ = json.loads(command("coverage", "--by", "lang", *pair, "--json").stdout)
    assert (first["a"], first["shared"], first["overlap"]) == ("de", 2, 0.5)
    assert "5 articles" in command("coverage", "--missed", "Ledgerline").stdout


def test_a_mistake_leaves_no_store_behind(tmp_path):
    for arguments in (["stories"], ["search", "fire"], ["review"], ["add", tmp_path / "no.csv"]):
        with pytest.raises(SamestoryError, match=r"no store|no such file"):
            run(*arguments, "--db", tmp_path / "news.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [("stories", "Chengdu"), ("coverage", "Ledgerline"), ("review", "one story?")],
)
def test_a_list_loads_nothing_that_scores(tmp_path, example_rows, arguments, shown):
    with Store(tmp_path / "news.db", strictness=0.97) as store:
        store.add(example_rows)
    command = [sys.executable, "-X", "importtime", "-m", "samestory", arguments, "--db", store.path]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert shown in done.stdout
    assert "numba" not in done.stderr and "faiss" not in done.stderr
