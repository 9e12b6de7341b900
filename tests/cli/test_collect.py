import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

from samestory.cli.main import app
from samestory.errors import InputError
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles
from samestory.sources.web.options import ArchiveMode, DownloadOptions

CASES_FOLDER = Path(__file__).parents[3] / "shared/cases"
CASES = [
    line
    for path in (CASES_FOLDER / "inputs.jsonl", CASES_FOLDER / "archives.jsonl")
    if path.exists()
    for line in path.read_text(encoding="utf-8").splitlines()
]
LOCAL_ONLY = ["--archive", "off", "--no-cache", "--delay", "0"]
TITLE = "Ferry runs aground off the north pier"
PAGE = f"""<html><head><title>{TITLE}</title></head><body><article><h1>{TITLE}</h1>
<p>A ferry ran onto a sandbank off the north pier on Monday morning. Lifeboat crews brought all 63
people ashore within two hours, and the coastguard said that nobody was hurt.</p>
<p>A tug will try to free the ship on the next high tide. Its owner plans to have the hull inspected
and will run a smaller vessel on the route until the weekend.</p></article></body></html>"""


def collect(*arguments):
    return CliRunner().invoke(app, ["collect", *map(str, arguments)], catch_exceptions=False)


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.split("\n") if line]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "ferry.html").write_text(PAGE)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES], ids=lambda c: c["input"])
def test_hard_inputs(case):
    rows = records(collect(CASES_FOLDER / "inputs" / case["input"], *LOCAL_ONLY))
    for row, expected in zip(rows, case["rows"], strict=True):
        for key, value in expected.items():
            match key:
                case "text_has" | "text_lacks" | "body_has" | "body_lacks":
                    text = row["text"] + (row["description"] if key.startswith("body") else "")
                    for part in [value] if isinstance(value, str) else value:
                        assert (part in text) == key.endswith("has"), part
                case "problem":
                    assert bool(row["problem"]) == value
                case "published" if value:
                    assert row["published"].startswith(value)
                case _:
                    assert row[key] == value


def test_rows_counts_and_options(tmp_path):
    (tmp_path / "a.csv").write_text(f"id,kiji,date,problem\n007,{TITLE},01/02/2024,x\n,,,\n8,,,y\n")
    result = collect(tmp_path / "a.csv", "--column", "title=kiji", "--date-order", "dmy")
    first, second = records(result)
    assert (first["id"], first["title"], first["lang"]) == ("007", TITLE, "en")
    assert first["published"].startswith("2024-02-01")
    assert (first["problem"], first["original_problem"]) == (None, "x")
    assert second["problem"]
    assert "Read 2 articles, 1 with a problem; skipped 1 empty row." in result.stderr
    assert collect(tmp_path / "a.csv", "--column", "kiji").exit_code == 2


def test_its_output_in_the_input_folder_is_not_read_again(tmp_path):
    (tmp_path / "a.html").write_text(PAGE)
    for _ in range(2):
        collect(tmp_path, "-o", tmp_path / "out.jsonl")
    written = (tmp_path / "out.jsonl").read_text(encoding="utf-8")
    assert written.count("\n") == 1
    assert collect(tmp_path / "out.jsonl").stdout == written


def test_a_failed_run_leaves_the_earlier_output(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"title": "Rain"}\n{oops\n')
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(InputError, match="line 2"):
        collect(tmp_path / "a.jsonl", "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_a_url_and_a_list_of_urls(tmp_path, site):
    (tmp_path / "urls.txt").write_text(f"# To read\n{site}/ferry.html\n\n{site}/gone.html\n")
    result = collect(f"{site}/ferry.html", tmp_path / "urls.txt", *LOCAL_ONLY)
    direct, listed, gone = records(result)
    assert direct == listed
    assert "sandbank" in listed["text"]
    assert "404" in gone["problem"]
    assert f"Could not download {site}/gone.html" in result.stderr


def test_a_headline_is_downloaded_only_under_fetch(tmp_path, site):
    (tmp_path / "a.csv").write_text(f"Headline,Link\n{TITLE},{site}/ferry.html\n")
    assert records(collect(tmp_path / "a.csv", *LOCAL_ONLY))[0]["text"] == ""
    assert "sandbank" in records(collect(tmp_path / "a.csv", "--fetch", *LOCAL_ONLY))[0]["text"]


def test_an_id_with_empty_cells_is_downloaded_only_under_fetch(tmp_path, site):
    (tmp_path / "a.csv").write_text(f"id,title,url\n1,,{site}/ferry.html\n")
    assert "--fetch" in records(collect(tmp_path / "a.csv", *LOCAL_ONLY))[0]["problem"]
    assert records(collect(tmp_path / "a.csv", "--fetch", *LOCAL_ONLY))[0]["title"] == TITLE


def test_offline_leaves_a_bare_url_with_a_problem(tmp_path, site):
    (tmp_path / "a.csv").write_text(f"id,url\n1,{site}/ferry.html\n")
    assert records(collect(tmp_path / "a.csv", *LOCAL_ONLY))[0]["title"] == TITLE
    assert records(collect(tmp_path / "a.csv", "--offline", *LOCAL_ONLY))[0]["problem"]
    with pytest.raises(InputError, match="--offline"):
        collect(f"{site}/ferry.html", "--offline", *LOCAL_ONLY)


def test_a_pairs_file_gives_each_side_once(tmp_path, site):
    (tmp_path / "pairs.csv").write_text(
        "url1_lang,url2_lang,pair_id,link1,link2,Overall\n"
        f"en,en,01_2,{site}/ferry.html,{site}/gone.html,4\n"
        f"en,en,01_3,{site}/ferry.html,{site}/ferry.html?print,1\n"
    )
    rows = records(collect(tmp_path / "pairs.csv", *LOCAL_ONLY))
    assert [(r["id"], bool(r["problem"])) for r in rows] == [
        ("01", False),
        ("2", True),
        ("3", False),
    ]


def test_the_archive_url_option(site):
    arguments = ["--archive-url", f"{site}/mirror", "--no-cache", "--delay", "0"]
    assert "archive: " in records(collect(f"{site}/gone.html", *arguments))[0]["problem"]
    with pytest.raises(InputError, match="archive's address is ftp:"):
        collect(f"{site}/gone.html", "--archive-url", "ftp://127.0.0.1", "--no-cache")


def test_a_kept_row_survives_its_download(tmp_path, site):
    rows = [{"Headline": TITLE, "Link": f"{site}/ferry.html"}, {"Link": f"{site}/ferry.html"}]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    download = DownloadOptions(archive=ArchiveMode.OFF, cache=False, delay=0)
    options = ReadOptions(fetch=True, keep_rows=True, download=download)
    articles = read_articles([tmp_path / "a.json"], options)
    assert [(a.row, "sandbank" in a.text) for a in articles] == [(row, True) for row in rows]
