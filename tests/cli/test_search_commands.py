import csv
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import samestory
from samestory.cli.main import app

EXAMPLES = Path(__file__).parents[2] / "examples/articles.jsonl"


@pytest.fixture
def run(tmp_path):
    with samestory.Store(tmp_path / "news.db") as store:
        store.add(samestory.read(EXAMPLES))

    def on_store(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "--db", str(store.path)])
        assert result.exit_code == 0, result.output
        return result

    return on_store


def table(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_a_search_says_what_it_left_out_and_writes_all(run, tmp_path):
    result = run("search", "lang:en", "--top", 2)
    assert "11 stories match. 2 shown" in result.stderr
    run("search", "lang:en", "--per", "story", "--reader", "de", "-o", tmp_path / "hits.parquet")
    written = pq.read_table(tmp_path / "hits.parquet")
    listed = json.loads(run("search", "lang:en", "--top", 99, "--json").stdout)
    assert written["story"].to_pylist() == [hit["story"] for hit in listed]
    made = json.loads(written.schema.metadata[b"samestory"])
    assert (made["model"], made["query"], made["reader"]) == ("fast", "lang:en", "de")


def test_top_limits_a_file(run, tmp_path):
    run("stories", "--top", 2, "-o", tmp_path / "top.csv")
    assert len({row["story"] for row in table(tmp_path / "top.csv")}) == 2


def test_a_report_has_the_stories_found(run, tmp_path):
    run("search", "Izmir OR Rotterdam", "--report", tmp_path / "found.html")
    assert (tmp_path / "found.html").read_text("utf-8").count('class="card story"') == 2


def test_one_story_fits_a_screen(run):
    lines = run("stories", 1, "--top", 2).stdout.splitlines()
    assert sum("2025-05-12 " in line for line in lines) == 2
    assert any("and 3 more articles: --top 5 shows all" in line for line in lines)


def test_outlets_are_written_edited_and_loaded(run, tmp_path):
    run("outlets", "-o", tmp_path / "outlets.csv")
    first, second, *_ = (row["outlet"] for row in table(tmp_path / "outlets.csv"))
    (tmp_path / "mine.csv").write_text(f"outlet,side\n{first},left\n{second},right\n", "utf-8")
    assert "2 of them in the table" in run("outlets", tmp_path / "mine.csv").stderr
    run("coverage", "--by", "side", "--per", "story", "-o", tmp_path / "sides.csv")
    by_side = sum(int(row["left"]) > 0 for row in table(tmp_path / "sides.csv"))
    assert by_side == len(json.loads(run("stories", "--group", "left", "--json").stdout)) > 0
