from datetime import UTC, datetime

import pytest

from samestory import Article, InputError, SamestoryError
from samestory.monitor.summary import summary_of


def day(number, hour=0):
    return datetime(2025, 5, number, hour, tzinfo=UTC)


@pytest.fixture
def filled(monitor, examples):
    monitor.store.add(examples.values())
    return monitor


def test_the_periods_stories_by_outlets_in_the_readers_language(filled, examples):
    quake, wreck = filled.brief(since=day(12), until=day(13), reader="de").entries
    assert [(each.outlets, each.status) for each in (quake, wreck)] == [(5, "new"), (3, "new")]
    assert quake.bulletin.headline == examples["a05"]["title"]
    assert (quake.first, f"{quake.first_time:%H:%M}") == (["Ege Feneri"], "06:15")
    assert quake.summary.rstrip("…") in examples["a05"]["text"]
    assert quake.bulletin.links[0].url == examples["a05"]["url"]

    later = filled.brief(since=day(13), until=day(13, 8), query="copper").entries
    assert [(each.outlets, each.status) for each in later] == [(1, "running")]


def test_a_running_story_is_told_from_the_periods_own_articles(filled, examples):
    entries = filled.brief(since=day(13, 7), until=day(13, 8), reader="de").entries
    [wreck] = [each.bulletin for each in entries if each.bulletin.lang == "ru"]
    assert wreck.headline == examples["a10"]["title"]
    assert [link.url for link in wreck.links] == [examples["a10"]["url"]]


def test_a_later_stage_continues_its_storyline(filled, examples, trial):
    filled.store.add([trial])
    brief = filled.brief(reader="en")
    [entry] = brief.entries
    assert (entry.status, entry.earlier) == ("continues", examples["a02"]["title"])
    assert "Follows “Earthquake near Izmir" in brief.markdown()


def test_an_event_that_lies_in_two_stories_is_told_once(filled):
    store = filled.store
    store.split(store.member("a02").story, ["a03", "a05"])
    assert len(store.stories(since=day(12), until=day(13))) == 3
    assert len(filled.brief(since=day(12), until=day(13)).entries) == 2


def test_a_bare_date_leaves_open_who_was_first(monitor, examples):
    monitor.store.add([examples["a01"], examples["a02"] | {"published": "2025-05-12"}])
    brief = monitor.brief(since=day(12), until=day(13), query="Izmir")
    assert "New · 2 outlets · First: Ege Feneri or Meridian Dispatch ·" in brief.markdown()


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Ferry resumes after repair", None),
        (
            "Ferry resumes after repair. It had lain in port for nine days. Islanders cheered. "
            "The next sailing is on Friday.",
            "It had lain in port for nine days. Islanders cheered.",
        ),
        (
            "（中央社記者王小明台北21日電）渡輪在停航九天後，今天上午恢復往返離島的航班。",
            "渡輪在停航九天後，今天上午恢復往返離島的航班。",
        ),
        ("It sailed " + "on and " * 60 + "on.", "It sailed " + "on and " * 32 + "on…"),
    ],
)
def test_a_summary_is_short_and_adds_to_the_headline(description, expected):
    article = Article(title="Ferry resumes after repair", description=description, lang="en")
    assert summary_of(article.title, [article], "en") == expected


def test_the_command_writes_each_format(filled, command, examples, tmp_path):
    period = ("--since", "2025-05-12", "--reader", "en")
    title = examples["a02"]["title"]
    assert f"[{title}]({examples['a02']['url']})" in command("brief", *period).stdout
    html, report = tmp_path / "brief.html", tmp_path / "report.html"
    command("brief", *period, "--zone", "Europe/Istanbul", "-o", html, "--report", report)
    assert "First: Ege Feneri, 12 May 09:15" in html.read_text("utf-8")
    assert not any(part in html.read_text("utf-8") for part in ("<style", "<script", "<img"))
    assert all(row["title"][:12] in report.read_text("utf-8") for row in [examples["a05"]])
    with pytest.raises(SamestoryError, match=r"\.md or \.html"):
        command("brief", "-o", tmp_path / "brief.pdf")
    with pytest.raises(SamestoryError, match="needs a destination"):
        command("brief", "--daily", "07:00")


def test_an_empty_store_and_bad_settings(monitor):
    assert "No story" in monitor.brief().markdown()
    for settings in ({"zone": "Mars/Olympus"}, {"since": day(13), "until": day(12)}, {"top": 0}):
        with pytest.raises(InputError):
            monitor.brief(**settings)
    with pytest.raises(InputError, match="no time of day"):
        monitor.schedule_brief("25:00")
