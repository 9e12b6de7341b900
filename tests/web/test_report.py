import re
import subprocess
import sys
from html import unescape

import pytest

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
    html = written(examples)
    listed = int(re.search(r"lists (\d+) articles", html)[1])
    assert listed == html.count('<li><p class="byline">') - sum(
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
