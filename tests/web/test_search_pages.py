"""Search, filters, coverage and the reader's language, in a real browser."""

import csv
import json
import random
from itertools import islice

from playwright.sync_api import expect


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def search(page, text):
    page.get_by_label("Search in any language").fill(text)
    click(page, "Search")


def test_hits_are_counted_marked_and_paged(page, serve):
    rng = random.Random(0)
    names = ("".join(rng.choices("abdefgiklmnoprstu", k=8)).title() for _ in range(999))
    client = serve({"title": f"{' '.join(islice(names, 6))} zinc"} for _ in range(27))
    total = client.store.totals().stories
    assert total > 20
    page.goto(f"{client.base_url}?q=zinc")
    expect(page.get_by_role("status")).to_contain_text(f"{total} stories")
    expect(page.locator(".story h3 mark")).to_have_text(["zinc"] * 20)
    click(page, "Next", "link")
    expect(page.locator(".story")).to_have_count(total - 20)


def test_faults_are_named(page, shared_server):
    for asked, cause in {
        "q=(Izmir": "a bracket is not closed",
        "since=2025-05-14&until=2025-05-12": "before it begins",
        "source=Nobody": "There is no outlet “Nobody”",
        "q=Izmir+earthquake+tennis": "Looser matches",
    }.items():
        page.goto(f"{shared_server.base_url}?{asked}")
        expect(page.locator("main")).to_contain_text(cause)
    page.errors[:] = [error for error in page.errors if "status of 400" not in error]


def test_going_back_shows_the_filters_that_apply(page, shared_server):
    page.goto(f"{shared_server.base_url}?q=Izmir")
    page.get_by_label("Language", exact=True).select_option("de")
    search(page, "Rotterdam")
    page.go_back()
    expect(page.get_by_label("Search in any language")).to_have_value("Izmir")
    expect(page.get_by_label("Language", exact=True)).to_have_value("")
    click(page, "Full coverage", "link")
    with page.expect_navigation():
        page.locator("main a[href='/?q=Izmir']").click()


def test_the_browsers_language_chooses_headlines_until_the_switch_does(page, shared_server):
    page.set_extra_http_headers({"Accept-Language": "tr-TR,tr;q=0.9"})
    page.goto(f"{shared_server.base_url}?q=Izmir+OR+Измире&order=size")
    assert 'lang="tr"' in shared_server.get("/", headers={"Accept-Language": "tr-TR,en"}).text
    page.get_by_label("Headlines in").select_option("ru")
    click(page, "Switch")
    assert "order=size" in page.url
    expect(page.locator(".story h3").first).to_have_attribute("lang", "ru")
    answer = shared_server.post("/reader", data={"reader": "en", "back": "//elsewhere.example"})
    shared_server.cookies.clear()  # later tests use this client too
    assert answer.headers["Location"] == "/"


def test_a_download_is_in_the_order_of_the_screen(page, shared_server):
    page.goto(f"{shared_server.base_url}?order=recent")
    click(page, "Story", "link")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    data = download.value.path().read_bytes()
    assert data.startswith("\ufeff".encode())
    rows = list(csv.DictReader(data.decode("utf-8-sig").splitlines()))
    assert [row["headline"] for row in rows] == page.locator(".story h3").all_inner_texts()
    answer = shared_server.get("/api/rows", params={"per": "story", "order": "recent"})
    assert [str(json.loads(line)["story"]) for line in answer.iter_lines()] == [
        row["story"] for row in rows
    ]


def test_a_stored_url_is_not_downloaded(shared_server, examples):
    url, story = examples[1]["url"], shared_server.store.member(examples[1]["id"]).story
    assert f'href="/stories/{story}?' in shared_server.get("/", params={"q": url}).text
    [first, *_] = shared_server.post("/api/search", json={"query": url}).json()["items"]
    assert first["story"]["id"] == story


def test_coverage_names_ties_and_exclusives_and_takes_a_table(page, serve):
    ferry, storm = "Ferry to Skarvoy resumes after rudder repair", "Storm closes the port of Bergen"
    reports = [
        (ferry, "Alpha", "2025-05-12T06:00"),
        (ferry, "Beta", "2025-05-12T06:00"),
        (storm, "Alpha", "2025-05-13T06:00"),
        (storm, "Beta", "2025-05-13"),
        ("Chile's central bank cuts rates", "Alpha", "2025-05-14T06:00"),
    ]
    client = serve(dict(zip(("title", "source", "published"), r, strict=True)) for r in reports)
    page.goto(f"{client.base_url}coverage/stories?a=Alpha&b=Beta")
    expect(page.locator(".opening")).to_contain_text("1 was a tie. Order unknown on 1")
    page.goto(f"{client.base_url}coverage/stories?a=Beta")
    expect(page.locator(".story h3")).to_have_text(["Chile's central bank cuts rates"])
    page.goto(f"{client.base_url}coverage")
    table = b"outlet,country\nAlpha,NO\nBeta,SE\n"
    page.locator("#table").set_input_files({"name": "o.csv", "mimeType": "", "buffer": table})
    click(page, "Load the table")
    click(page, "Country", "link")
    expect(page.get_by_role("rowheader")).to_have_text(["NO", "SE"])
    click(page, "67%", "link")
    expect(page.locator(".story")).to_have_count(2)
