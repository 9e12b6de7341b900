"""Each page's main task in a real browser."""

import csv
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import samestory
from samestory.web.report import write_report

PAGES = [
    "",
    "?q=زلزال",
    "stories/1",
    "stories/1?mode=split",
    "article?id=a05",
    "?order=growth",
    "compare/example",
    "review",
    "coverage",
    "coverage/stories?by=lang&a=en&b=zh",
    "add?options=1",
]
# Text below WCAG's 4.5:1, and controls that a screen reader could not name.
FAULTS = """() => {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((v) => v / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
  };
  const faint = (node) => {
    const ratio = luminance(getComputedStyle(node).color) / luminance(behind(node));
    const hasText = [...node.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
    return hasText && Math.max(ratio, 1 / ratio) < 4.5;
  };
  const unnamed = (node) => node.matches("input, select, textarea, button, a")
    && !(node.labels?.length || node.ariaLabel || node.matches("a, button") && node.textContent);
  return [...document.querySelectorAll("body *")]
    .filter((node) => node.checkVisibility() && (faint(node) || unnamed(node)))
    .map((node) => node.outerHTML);
}"""


def visit(page, client, path=""):
    page.goto(f"{client.base_url}{path}")


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def press(page, key):
    page.wait_for_function("() => document.activeElement.matches('.doubt, .empty')")
    with page.expect_navigation():
        page.keyboard.press(key)


def test_search_and_filters_live_in_the_url(page, shared_server):
    visit(page, shared_server)
    page.get_by_label("Search in any language").fill("Измир")
    page.get_by_label("Language", exact=True).select_option(label="Arabic")
    click(page, "Search")
    assert page.url.endswith("/?" + urlencode({"q": "Измир", "lang": "ar"}))
    page.reload()
    expect(page.get_by_label("Language", exact=True)).to_have_value("ar")
    first = page.locator(".story").first
    expect(first).to_contain_text("Izmir")
    expect(first.locator(".headline[lang=ar]")).to_have_css("direction", "rtl")
    click(page, "Clear", "link")
    click(page, "Fastest-growing", "link")
    expect(page.locator(".story").first).to_contain_text("15 May 2025")


def test_a_story_shows_who_was_first_and_folds_reprints(page, shared_server):
    visit(page, shared_server, "?q=cocoa+Rotterdam")
    click(page, "Full coverage", "link")
    expect(page.locator(".first")).to_contain_text("15 May 2025")
    expect(page.locator(".spread")).to_contain_text("Dutch")
    expect(page.locator(".why").first).to_contain_text("Shares with the lead")
    reprint = page.locator("details .byline")
    expect(reprint).to_be_hidden()
    page.get_by_text("1 reprint").click()
    expect(reprint).to_be_visible()
    click(page, "Compare with the lead", "link")
    expect(page.locator(".verdict h2")).to_contain_text("same story")


def test_an_article_is_read_in_full(page, shared_server):
    visit(page, shared_server, f"stories/{shared_server.store.member('a02').story}")
    click(page, "Read Earthquake near Izmir", "link")
    expect(page.locator("article")).to_contain_text("as aftershocks continued")


def test_the_download_holds_the_stories_found(page, shared_server):
    visit(page, shared_server, "?lang=en&lang=de&page=9")
    page.get_by_label("Search in any language").fill("Izmir")
    click(page, "Search")
    assert page.url.endswith("/?q=Izmir&lang=en&lang=de")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8").splitlines())
    shown = {link.get_attribute("href") for link in page.locator(".story h3 a").all()}
    assert {f"/stories/{row['story']}" for row in rows} == shown != set()


def test_compare_marks_what_is_shared_across_languages(page, serve, outlet, examples):
    visit(page, serve(reading=outlet.reading, allow_private=True), "compare")
    russian = next(a for a in examples if "Измире" in a["title"])
    page.get_by_label("Article A").fill(f"{outlet.url}/1")
    page.get_by_label("Article B").fill(russian["title"])
    click(page, "Compare")
    expect(page.locator(".verdict h2")).to_contain_text("same story")
    expect(page.locator(".dimensions dt")).to_have_count(6)
    page.locator("mark.shared", has_text="5.9").first.hover()
    expect(page.locator(".text").last.locator("mark.lit").first).to_have_text("5,9")


def test_compare_marks_clashes(page, shared_server):
    visit(page, shared_server, "compare")
    page.get_by_label("Article A").fill("Earthquake near Izmir kills 3 people")
    page.get_by_label("Article B").fill("Earthquake near Oaxaca kills 27 people")
    click(page, "Compare")
    assert {"Izmir", "Oaxaca"} <= set(page.locator(".text mark.clash").all_inner_texts())


def test_review_from_the_keyboard(page, doubtful):
    store = doubtful.store
    before, second = store.totals().stories, store.review()[1]
    visit(page, doubtful, "review")
    expect(page.locator(".doubt").first).to_be_focused()
    page.keyboard.press("j")
    press(page, "m" if second.other else "d")
    assert store.decisions()[0].kind == ("merge" if second.other else "detach")
    assert store.totals().stories != before
    expect(page.locator(".doubt").nth(1)).to_be_focused()
    press(page, "u")
    expect(page.get_by_role("status")).to_contain_text("undone")
    assert store.totals().stories == before
    press(page, "r")
    assert [decision.kind for decision in store.decisions()] == ["confirm"]


def test_splitting_a_story_and_undoing_it(page, serve, examples):
    client = serve(examples)
    story = client.store.story(1)
    visit(page, client, "stories/1")
    click(page, "Split…", "link")
    for place in (0, 1):
        page.get_by_role("checkbox").nth(place).check()
    click(page, "Move to a new story")
    assert client.store.story(client.store.decisions()[0].other).size == 2
    click(page, "Undo")
    expect(page.locator(".counts")).to_contain_text(f"{story.size} articles")


def test_a_cell_of_the_heat_map_opens_the_shared_stories(page, shared_server):
    visit(page, shared_server, "coverage")
    click(page, "Languages", "link")
    with page.expect_navigation():
        page.get_by_title("German and English share").click()
    expect(page.locator("h1")).to_have_text("German and English")
    expect(page.locator(".story")).to_have_count(
        shared_server.store.stories(lang=["de", "en"]).total
    )
    page.go_back()
    click(page, "Missed by German", "link")
    expect(page.locator("main")).to_contain_text("Oaxaca")
    expect(page.locator("main")).not_to_contain_text("Izmir")


def test_any_outlet_can_be_put_on_the_heat_map(page, shared_server):
    small = [tally.name for tally in shared_server.store.tallies("source")[-2:]]
    visit(page, shared_server, "coverage")
    for name in (*small, "Nobody"):
        page.get_by_label("Include an outlet").fill(name)
        click(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text("Nobody")
    assert page.get_by_role("rowheader").all_inner_texts()[:2] == small
    expect(page.get_by_role("rowheader")).to_have_count(12)


def test_an_empty_store_offers_the_examples(page, serve):
    client = serve()
    for path in ("review", "coverage", "add", ""):
        visit(page, client, path)
    click(page, "Load the examples")
    click(page, "See the stories", "link")
    expect(page.locator(".title")).to_contain_text("40 articles")


def test_dropping_a_file_and_pasting_urls(page, serve, outlet):
    visit(page, serve(reading=outlet.reading, allow_private=True), "add")
    dropped = page.evaluate_handle(
        "rows => { const d = new DataTransfer(); d.items.add(new File([rows], 'my news.csv'));"
        "return d }",
        "id,title\n007,Ferry to Skarvoy resumes after repair\n008,404 Not Found\n",
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    page.get_by_label("paste the URLs").fill(f"{outlet.url}/0\n{outlet.url}/1\n{outlet.url}/gone")
    click(page, "Add")
    expect(page.locator("#job")).to_contain_text("2 rows had a problem")
    expect(page.locator(".problems bdi").first).to_have_text("my news.csv, row 3")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the results").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8").splitlines()))
    assert [bool(row["story"]) for row in rows] == [True, False, True, True, False]
    assert (rows[0]["id"], rows[2]["story"]) == ("007", rows[3]["story"])


def test_unusual_columns_and_dates_are_named_on_the_page(page, serve):
    client = serve()
    content = b"c1,c2\nFerry to Skarvoy resumes after repair,01/02/2025\n"
    file = {"name": "odd.csv", "mimeType": "text/csv", "buffer": content}
    visit(page, client, "add")
    page.get_by_label("Drop files here").set_input_files(file)
    click(page, "Add")
    click(page, "add it again", "link")
    page.get_by_label("Drop files here").set_input_files(file)
    page.get_by_label("Headline column").fill("c1")
    page.get_by_label("Date column").fill("c2")
    page.get_by_label("01/02/2025 is").select_option(label="1 February")
    click(page, "Add")
    click(page, "See the stories", "link")
    expect(page.locator(".story")).to_contain_text("1 Feb 2025")


def test_urls_alone_are_added(page, serve, outlet):
    visit(page, serve(reading=outlet.reading, allow_private=True), "add")
    page.get_by_label("paste the URLs").fill(f"{outlet.url}/0")
    click(page, "Add")
    click(page, "See the stories", "link")
    page.get_by_label("Search in any language").fill(f"{outlet.url}/0")
    click(page, "Search")
    expect(page.locator(".story")).to_have_count(1)


def test_a_broken_file_is_named_with_its_row(page, serve):
    visit(page, serve(), "add")
    content = b'{"title": "Ferry to Skarvoy resumes"}\n{"title": oops}\n'
    file = {"name": "broken.jsonl", "mimeType": "text/plain", "buffer": content}
    page.get_by_label("Drop files here").set_input_files(file)
    click(page, "Add")
    expect(page.get_by_role("alert")).to_have_text(re.compile(r"^broken\.jsonl, line 2"))


def test_signing_in_leads_on_to_the_page_asked_for(page, serve):
    visit(page, serve(token="correct-horse-battery"), "coverage?by=lang")
    assert "401" in page.errors.pop()
    page.get_by_label("token").fill("correct-horse-battery")
    click(page, "Sign in")
    expect(page.locator("h1")).to_have_text("Coverage")
    assert page.url.endswith("/coverage?by=lang")


def test_the_report_is_searched_without_a_server(page, examples, tmp_path):
    write_report(samestory.cluster(examples), tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate(FAULTS) == []
    page.get_by_role("searchbox").fill("GDANSK")
    expect(page.get_by_role("status")).to_have_text("1 story matches.")
    story = page.locator(".story:visible")
    expect(story.locator("ol").get_by_text("Hanseschiff")).to_be_visible()
    expect(page.locator("#singles")).to_be_hidden()


def test_article_text_stays_text(page, serve, hostile, tmp_path):
    client, (a, b) = serve(hostile), (article["id"] for article in hostile)
    write_report(samestory.cluster(hostile), tmp_path / "report.html")
    paths = [
        "",
        "stories/1?mode=split",
        "coverage",
        f"article?{urlencode({'id': a})}",
        *(f"{path}?{urlencode({'a': a, 'b': b, 'q': a})}" for path in ("", "compare")),
        f"coverage/stories?{urlencode({'a': a, 'b': b})}",
    ]
    for url in (*(f"{client.base_url}{p}" for p in paths), (tmp_path / "report.html").as_uri()):
        page.goto(url)
        expect(page.locator("main")).to_contain_text("<script>window.hacked")
        assert page.locator("main script, img, a[href^=javascript]").count() == 0
        assert page.evaluate("window.hacked") is None


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (1280, "light")])
def test_pages_fit_the_screen_and_can_be_read(page, doubtful, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for path in PAGES:
        visit(page, doubtful, path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate(FAULTS) == [], path
