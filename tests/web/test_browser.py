"""Each page's main task in a real browser."""

import csv
from urllib.parse import urlencode

import pytest
from browsing import click, visit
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
    "add",
    "imports",
    "imports/1?take_back=1",
    "stories/1/merge?q=fire",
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


def test_search_and_filters_live_in_the_url(page, shared_server):
    visit(page, shared_server)
    page.get_by_label("Search in any language").fill("Измир")
    page.get_by_label("Language", exact=True).select_option(label="Arabic")
    click(page, "Search")
    assert page.url.endswith("/?" + urlencode({"q": "Измир", "lang": "ar"}))
    page.reload()
    expect(page.get_by_label("Language", exact=True)).to_have_value("ar")
    first = page.locator(".story").first
    expect(first).to_contain_text("إزمير")
    expect(first.locator(".headline[lang=ar]")).to_have_css("direction", "rtl")
    searched = page.url
    click(page, "Full coverage", "link")
    click(page, "Stories", "link", page.locator("main"))
    assert page.url == searched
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
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    links = page.locator(".story h3 a").all()
    shown = {link.get_attribute("href").partition("?")[0] for link in links}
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
        "stories/1",
        "coverage",
        f"article?{urlencode({'id': a})}",
        *(f"{path}?{urlencode({'a': a, 'b': b, 'q': a + chr(34)})}" for path in ("", "compare")),
        f"coverage/stories?{urlencode({'a': a, 'b': b})}",
    ]
    for url in (*(f"{client.base_url}{p}" for p in paths), (tmp_path / "report.html").as_uri()):
        page.goto(url)
        expect(page.locator("main")).to_contain_text("<script>window.hacked")
        assert page.locator("main script, img[src=x], a[href^=javascript]").count() == 0
        assert page.evaluate("window.hacked") is None


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (1280, "light")])
def test_pages_fit_the_screen_and_can_be_read(page, doubtful, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for path in PAGES:
        visit(page, doubtful, path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate(FAULTS) == [], path
