import re
import subprocess
import sys
from html import unescape

import pytest
from playwright.sync_api import expect

import samestory
from samestory.web import report
from samestory.web.examples import examples_file


@pytest.fixture
def written(tmp_path):
    def write(articles):
        report.write_report(samestory.cluster(articles), tmp_path / "report.html")
        return " ".join(unescape((tmp_path / "report.html").read_text("utf-8")).split())

    return write


def test_a_small_report_is_complete(written, examples):
    html = written([*examples, {"id": "wall", "title": "404 Not Found"}])
    titles = [placement.article.title for placement in samestory.cluster(examples).placements]
    assert [title for title in titles if " ".join(title.split()) not in html] == []
    assert "1 reprint" in html
    assert "1 row held no article" in html
    assert "leaves out" not in html


@pytest.mark.parametrize(("stories", "articles"), [(4, 9), (100, 25), (100, 39)])
def test_it_says_what_it_leaves_out(written, examples, monkeypatch, stories, articles):
    monkeypatch.setattr(report, "MOST_STORIES", stories)
    monkeypatch.setattr(report, "MOST_ARTICLES", articles)
    html = re.sub('id="storylines".*?</section>', "", written(examples))
    listed = int(re.search(r"lists (\d+) articles", html)[1])
    assert listed == len(re.findall('<li[^>]*><p class="byline">', html)) - sum(
        others.count("<li>") for others in re.findall(r'<ul class="others">.*?</ul>', html)
    )
    assert listed <= articles
    found = samestory.cluster(examples)
    dropped, cut = (
        sum(map(int, re.findall(rf"(\d+) {what}", html)))
        for what in ("smaller stor", "articles? of the stories shown")
    )
    assert listed + cut + sum(map(len, found[len(found) - dropped :])) == len(examples)


def test_no_articles_and_one_article(written):
    assert "0 articles in 0 stories" in written([])
    assert "Ferry to Skarvoy resumes" in written(["Ferry to Skarvoy resumes after repair"])


def test_the_command_writes_it_and_does_not_read_it_back(tmp_path):
    (tmp_path / "articles.jsonl").write_bytes(examples_file().read_bytes())
    report.write_report(samestory.cluster(["Ferry to Skarvoy resumes"]), tmp_path / "report.html")
    command = [sys.executable, "-m", "samestory", "cluster", tmp_path, "--report"]
    done = subprocess.run([*command, tmp_path / "report.html"], capture_output=True, check=True)
    assert b"Read 40 articles." in done.stderr
    assert "Izmir" in (tmp_path / "report.html").read_text("utf-8")
    # A slip must not overwrite an input.
    refused = subprocess.run([*command, tmp_path / "articles.jsonl"], capture_output=True)
    assert refused.returncode == 2


def test_a_date_is_not_the_start_of_its_day(written):
    html = written(
        {"title": title, "source": source, "published": published}
        for title, source, published in [
            ("Izmir earthquake kills three and injures 120 people", "Print", "2025-05-12"),
            ("Earthquake near Izmir kills three people, 120 hurt", "Alpha", "2025-05-12 06:00"),
        ]
    )
    listed = html.partition("Full coverage")[2]
    assert listed.index("Alpha") < listed.index("Print") and "6 hours" not in html


@pytest.fixture
def opened(page, tmp_path, examples):
    """The examples' report in a browser. Its two largest stories are made one storyline."""

    def open_(reader=None):
        placements = samestory.cluster(examples).placements
        for placement in placements:
            placement.storyline = max(1, placement.story - 1)
        stories = samestory.Stories(placements)
        report.write_report(stories, tmp_path / "report.html", reader)
        page.goto((tmp_path / "report.html").as_uri())
        return stories

    return open_


def test_a_search_opens_the_part_that_matched_and_closes_it_again(page, opened):
    opened("en")
    member = page.locator(".story ol").get_by_text("Hanseschiff")
    page.get_by_role("searchbox").fill("hanseschiff")
    expect(page.get_by_role("status")).to_have_text("1 story matches.")
    expect(member).to_be_visible()
    page.get_by_role("searchbox").fill("")
    expect(member).to_be_hidden()


def test_a_storyline_and_its_stories_lead_to_each_other(page, opened):
    stories = opened()
    page.get_by_role("searchbox").fill(stories[1].headline)
    page.get_by_role("link", name="Storyline of 2 stories").click()
    page.locator(".storyline").get_by_role("link", name=stories[0].headline).click()
    expect(page.locator("#story-1")).to_be_in_viewport()
