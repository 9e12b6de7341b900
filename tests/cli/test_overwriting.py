import subprocess
import sys

import pytest
from typer.testing import CliRunner

from samestory.cli.main import app
from samestory.cli.overwriting import guard_output
from samestory.errors import SamestoryError

TABLE = "id,title,text\n1,Ferry runs aground off the north pier,All were saved.\n"


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.csv").write_text(TABLE)
    (tmp_path / "pairs.csv").write_text("id1,id2,Overall\n1,1,1\n")
    (tmp_path / "soft.csv").symlink_to("in/a.csv")
    (tmp_path / "hard.csv").hardlink_to("in/a.csv")
    return tmp_path / "in"


@pytest.mark.parametrize(
    "command",
    [
        "collect in/a.csv -o in/a.csv",
        "collect in/a.csv -o soft.csv",
        "collect soft.csv -o hard.csv",
        "cluster in/a.csv -o in/../in/a.csv",
        "score pairs.csv --articles in/a.csv -o pairs.csv",
        "score pairs.csv --articles in/a.csv -o in/a.csv",
    ],
)
def test_a_named_input_is_never_replaced(folder, command):
    with pytest.raises(SamestoryError, match="is also an input"):
        run(command)
    assert (folder / "a.csv").read_text() == TABLE


def test_redirected_streams_are_inputs_too(folder):
    collect = [sys.executable, "-m", "samestory", "collect"]
    with (folder / "a.csv").open("a+") as file:
        reads = subprocess.run([*collect, "-", "-o", "in/a.csv"], stdin=file, capture_output=True)
        appends = subprocess.run([*collect, "in/a.csv"], stdout=file, stderr=subprocess.PIPE)
    assert b"also an input" in reads.stderr
    assert b"also an input" in appends.stderr
    assert (folder / "a.csv").read_text() == TABLE


@pytest.mark.parametrize("output", ["in/a.csv", "soft.csv", "hard.csv"])
def test_a_file_in_an_input_folder_must_be_an_earlier_result(folder, output):
    with pytest.raises(SamestoryError, match="not an earlier result"):
        run(f"collect in -o {output}")
    assert (folder / "a.csv").read_text() == TABLE


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv", "all.xlsx", "all.parquet"])
def test_an_earlier_result_is_replaced_only_if_nothing_is_lost(folder, name):
    run(f"collect in -o in/{name}")
    (folder / "b.csv").write_text("id,title\n2,Storm closes the coast road\n")
    assert "Read 2 articles" in run(f"collect in -o in/{name}").stderr
    earlier = (folder / name).read_bytes()
    (folder / "a.csv").unlink()
    with pytest.raises(SamestoryError, match=f"{name} .* 1 id that the new result lacks"):
        run(f"collect in -o in/{name}")
    assert (folder / name).read_bytes() == earlier


def test_a_report_replaces_a_report_and_no_saved_page(folder):
    for _ in range(2):
        assert "Read 1 article" in run("cluster in --report in/report.html").stderr
    (folder / "page.html").write_text("<html><body><p>Saved by hand.</p></body></html>")
    with pytest.raises(SamestoryError, match=r"page\.html .*--report"):
        run("cluster in --report in/page.html")


@pytest.mark.parametrize("name", ["news.db", "news.db-wal"])
def test_a_store_is_spared_even_before_it_is_made(folder, name):
    with pytest.raises(SamestoryError, match="is also an input"):
        guard_output(folder / name, ["in/news.db"])
