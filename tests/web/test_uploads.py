"""Uploads and imports, on the site and in the API."""

import io
import mimetypes
import os
import re
import subprocess
import sys
import time

import httpx
import pyarrow.parquet
import pytest
from browsing import click, downloaded, visit
from playwright.sync_api import expect

from samestory.sources.options import ReadOptions
from samestory.web.uploads import Upload, process

FERRY = "Ferry to Skarvoy resumes after repair"
HERON = "Heron nests by the Vale reservoir"


def upload(page, client, **files):
    visit(page, client, "add")
    given = [
        {"name": name.replace("_", "."), "mimeType": "text/plain", "buffer": content.encode()}
        for name, content in files.items()
    ]
    page.get_by_label("Drop files here").set_input_files(given)
    click(page, "Add")


def test_the_examples_are_loaded_and_taken_back(page, serve):
    client = serve()
    for path in ("review", "coverage", "add", "imports", ""):
        visit(page, client, path)
    click(page, "Load the examples")
    click(page, "See the stories", "link")
    expect(page.locator(".title")).to_contain_text("40 articles")
    visit(page, client, "imports")
    click(page, "Take back", "link")
    click(page, "Take back 40 rows")
    expect(page.get_by_role("status")).to_contain_text("40 articles removed")
    assert len(client.store) == 0
    assert client.post("/imports/1/remove").headers["Location"] == "/imports?taken_back=1"


def test_dropping_a_file_and_pasting_urls(page, serve, outlet):
    client = serve([HERON], reading=outlet.reading, allow_private=True)
    visit(page, client, "add")
    dropped = page.evaluate_handle(
        "rows => { const d = new DataTransfer(); d.items.add(new File([rows], 'my news.csv'));"
        "return d }",
        f"id,title\n007,{FERRY}\n008,404 Not Found\n",
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    page.get_by_label("paste the URLs").fill(f"{outlet.url}/0\n{outlet.url}/1\n{outlet.url}/gone")
    click(page, "Add")
    click(page, "Add these articles")
    expect(page.locator("#job")).to_contain_text("2 problems")
    expect(page.locator("#job h2").first).to_have_text("Partly added")
    expect(page.locator(".problems bdi").first).to_have_text("my news.csv, row 3")
    _, rows = downloaded(page, "Download your table")
    assert [bool(row["story"]) for row in rows] == [True, False, True, True, False]
    assert (rows[0]["id"], rows[2]["story"]) == ("007", rows[3]["story"])


@pytest.mark.parametrize("scripts", [True, False])
def test_columns_and_dates_are_chosen_without_uploading_again(browser, serve, scripts):
    client = serve([HERON])
    with browser.new_context(java_script_enabled=scripts) as context:
        page = context.new_page()
        upload(page, client, odd_tsv=f"c1\tc2\tMy note\n{FERRY}\t01/02/2025\tkept\n")
        expect(page.locator(".sample td").first).to_have_text(FERRY)
        assert "--" not in page.inner_text("main")
        for field in ("Headline", "Text"):
            page.get_by_label(field, exact=True).select_option(label="c1")
        page.get_by_label("Date", exact=True).select_option(label="c2")
        click(page, "Add these articles")
        assert len(client.store) == 1
        page.get_by_label("01/02/03 is").select_option(label="1 February 2003")
        click(page, "Add these articles")
        name, [row] = downloaded(page, "Download your table")
    assert name == "odd-stories.tsv"
    assert list(row.items())[:3] == [("c1", FERRY), ("c2", "01/02/2025"), ("My note", "kept")]
    article = client.get("/api/article", params={"id": row["id"]}).json()
    assert (article["title"], article["published"]) == (FERRY, "2025-02-01")


def test_bad_rows_and_files_are_all_named_and_the_rest_is_added(page, serve):
    client = serve()
    rows = f'{{"title": "{FERRY}"}}\n{{"title": oops}}\n{{"title": "{HERON}"}}\n{{"title"\n'
    upload(page, client, broken_jsonl=rows, empty_csv="", odd_csv="c1,c2\n1,2\n")
    expect(page.get_by_role("alert").first).to_contain_text("empty.csv")
    click(page, "Add these articles")
    expect(page.locator(".problems bdi")).to_have_text([f"broken.jsonl, line {n}" for n in (2, 4)])
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"empty\.csv.*odd\.csv", re.S))
    assert len(client.store) == 2
    visit(page, serve(), "imports/1")  # as after a restart
    expect(page.locator("#job h2").first).to_have_text("Partly added")
    expect(page.locator(".problems bdi")).to_have_text(
        ["empty.csv", "odd.csv", "broken.jsonl, line 2", "broken.jsonl, line 4"]
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.txt", ""),
        ("header.csv", "title,text\n"),
        ("run.py", "import os\n\nprint(os.getcwd())\n"),
        ("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"><text>Skarvoy</text></svg>'),
    ],
)
def test_what_holds_no_article_is_refused_by_name(serve, finished, name, content):
    client = serve()
    text = finished(client, client.post("/add", files={"files": (name, content)}))
    assert "Nothing was added" in text
    assert name in text.partition('role="alert"')[2]
    assert client.store.imports() == []


def test_a_cancelled_upload_leaves_nothing(page, serve):
    client = serve()
    upload(page, client, news_csv=f"title\n{FERRY}\n")
    click(page, "Cancel")
    assert "news.csv" not in page.inner_text("main")
    assert client.store.imports() == []


def test_an_upload_tells_its_stages(serve, tmp_path):
    client, stages = serve(), []
    (tmp_path / "news.csv").write_text(f"title\n{FERRY}\n")
    given = Upload("news", tmp_path, [tmp_path / "news.csv"], [], ReadOptions(offline=True), True)
    [done] = process(client.store, lambda progress: stages.append(progress.stage), given)
    assert [*dict.fromkeys(stages), done.progress.stage] == ["looking", "reading", "saving", "done"]


def test_an_upload_that_a_killed_server_cut_short_says_so(serve, tmp_path):
    command = [sys.executable, "-m", "samestory", "serve", "--offline", "--port", "0"]
    rows = "title\n" + "".join(f"{FERRY} number {n}\n" for n in range(90_000))
    with subprocess.Popen(
        [*command, "--db", tmp_path / "news.db"],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    ) as server:
        try:
            said = next(line for line in server.stderr if line.startswith("Serving"))
            with httpx.Client(base_url=re.search(r"http://\S+", said)[0], trust_env=False) as first:
                job = first.post("/add", files={"files": ("big.csv", rows)}).headers["Location"]
                while first.get(job).status_code != 303:
                    first.post(job)
                    time.sleep(0.05)
        finally:
            server.kill()
        server.stderr.read()  # ends once the process that was adding has gone too
    client = serve()
    assert "Cut short" in client.get("/imports/1").text
    assert "restart of the server" in client.get(job).text


def test_the_api_lists_imports_gives_their_rows_and_takes_them_back(serve):
    client = serve()
    for name, title in (("ferry", FERRY), ("heron", HERON)):
        body = {"name": name, "articles": [{"id": 1, "Headline": title, "Mine": [name]}]}
        added = client.post("/api/articles", json=body).json()
    [outcome] = added["outcomes"]
    assert (added["import_id"], outcome["id"], outcome["ref"]) == (2, 1, "1@2")
    assert client.get("/api/article", params={"id": "1@2"}).json()["title"] == HERON
    listed = client.get("/api/imports?limit=1").json()
    assert ([i["name"] for i in listed["items"]], listed["exact"]) == (["heron"], False)
    [row] = client.get("/api/imports/2/rows").json()
    assert (row["Headline"], row["Mine"], row["story"]) == (HERON, ["heron"], outcome["story"])
    table = client.get("/api/imports/2/rows?format=parquet").content
    assert pyarrow.parquet.read_table(io.BytesIO(table))["Headline"].to_pylist() == [HERON]
    assert client.delete("/api/imports/2").json() == {"removed": 1, "restored": 0, "kept": 0}
    assert client.delete("/api/imports/2").status_code == 404
    assert client.get("/api/imports/1").json()["added"] == len(client.store) == 1


def test_static_files_keep_their_types_whatever_the_system_says(shared_server, monkeypatch):
    mimetypes.init()
    for name, kind in {"app.js": "javascript", "app.css": "css", "icon.svg": "svg"}.items():
        monkeypatch.setitem(mimetypes.types_map, name[name.index(".") :], "text/plain")
        assert mimetypes.guess_type(name)[0] == "text/plain"
        assert kind in shared_server.get(f"/static/{name}").headers["Content-Type"]
