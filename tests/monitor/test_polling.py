import json
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from samestory import InputError, Monitor, Store
from samestory.cli.main import app
from samestory.monitor import polling
from samestory.monitor.health import Health
from samestory.sources.web.options import ArchiveMode, DownloadOptions
from samestory.sources.web.subscriptions import Subscription, list_feeds, read_opml

OPTIONS = DownloadOptions(archive=ArchiveMode.OFF, delay=0)
ONCE = ("watch", "--once", "--no-fetch", "--archive", "off", "--delay", "0")


def watching(store, feeds, options, **settings):
    return polling.watching(store, polling.Polling(feeds, options, **settings))


def test_only_what_is_new_is_downloaded(site, store, examples):
    feeds = [site.publish("/feed", examples["a02"]), site.publish("/twin", examples["a02"])]
    with watching(store, feeds, OPTIONS) as poll:
        [event] = poll().added.events
        assert store.article(event.articles[0]).text == examples["a02"]["text"]
        assert site.asked() == [("/a02", 200), ("/feed", 200), ("/twin", 200)]
    with watching(store, feeds[:1], OPTIONS) as poll:
        assert (poll().added.outcomes, site.asked()) == ([], [("/feed", 304)])
        site.publish("/feed", examples["a05"], examples["a02"])
        assert [event.event for event in poll().added.events] == ["story_grew", "new_language"]
        assert site.asked() == [("/a05", 200), ("/feed", 200)]
        site.publish("/feed", examples["a02"] | {"title": "Earthquake near Izmir kills four"})
        assert poll().added.counts == {"updated": 1}


def test_a_failing_feed_or_page_stops_nothing(site, store, examples):
    good = site.publish("/good", examples["a02"], examples["a31"])
    page = site.pages.pop("/a02")
    del site.pages["/a31"]
    site.pages |= {"/cut": site.pages["/good"][:-40], "/page": page}
    bad = [f"{site.url}/{name}" for name in ("cut", "gone", "page")]
    with watching(store, [*bad, good], OPTIONS) as poll:
        first = poll()
        assert (sorted(dict(first.failed_feeds)), first.added.counts) == (bad, {"added": 2})
        site.pages["/a02"] = page
        assert poll().added.counts == {"updated": 1, "unchanged": 1}
        assert store.search("Karabulak")
        poll()
        poll()
    assert site.asked().count(("/a31", 404)) == 3


def test_old_articles_go_and_do_not_come_back(site, store, examples):
    store.add([examples["a31"], {"title": "Heron nests by the reservoir"}])
    feed = site.publish("/feed", examples["a02"])
    with watching(store, [feed], OPTIONS, keep=timedelta(days=1)) as poll:
        assert (poll().removed, len(store), site.asked()) == (1, 1, [("/feed", 200)])


def test_feeds_come_from_lists_and_opml(tmp_path):
    files = {
        "feeds.txt": "# news\nhttps://a.example/rss\n\nwww.b.example/rss\n",
        "feeds.opml": '<?xml version="1.0"?><opml><body><outline text="Q&A">'
        '<outline xmlUrl="https://c.example/?a=1&b=2&amp;c=3"/>'
        '<outline xmlUrl="https://a.example/rss"/></outline></body></opml>',
        "own.xml": '<rss version="2.0"><channel/></rss>',
        "empty.txt": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    *usable, empty = (str(tmp_path / name) for name in files)
    assert list_feeds(usable) == [
        "https://a.example/rss",
        "https://www.b.example/rss",
        "https://c.example/?a=1&b=2&c=3",
        tmp_path / "own.xml",
    ]
    for name in (empty, str(tmp_path / "missing.opml")):
        with pytest.raises(InputError, match=r"empty|missing"):
            list_feeds([name])


def test_the_command_prints_events(site, store, examples):
    feed = site.publish("/feed", examples["a02"])
    gone = site.url.replace("//", "//me:secret@") + "/gone"
    options = ["--db", str(store.path), "--once", "--no-fetch", "--archive", "off", "--delay", "0"]
    result = CliRunner().invoke(app, ["watch", feed, gone, *options], catch_exceptions=False)
    event = json.loads(result.stdout)
    assert (event["event"], event["headline"]) == ("new_story", examples["a02"]["title"])
    assert "/gone: HTTP 404" in result.stderr
    assert "secret" not in result.stderr
    assert site.asked() == [("/feed", 200), ("/gone", 404)]
    assert CliRunner().invoke(app, ["watch", gone, *options]).exit_code == 1


def test_items_that_share_a_link_or_change_it_are_each_stored_once(site, store):
    def publish(poll, *titles):
        date = "<pubDate>Mon, 12 May 2025 06:10:00 GMT</pubDate>"
        items = [(title, "/briefs") for title in titles]
        items.append(("Heron nests by the reservoir", f"/heron?poll={poll}"))
        body = "".join(
            f"<item><title>{title}</title><link>{site.url}{link}</link>{date}</item>"
            for title, link in items
        )
        site.pages["/feed"] = f'<rss version="2.0"><channel>{body}</channel></rss>'
        site.pages[f"/heron?poll={poll}"] = f"<p>{'A heron nests by the reservoir. ' * 9}</p>"

    titles = [f"Two killed in crash on the {road} near Leeds" for road in ("M1", "M62", "A64")]
    with watching(store, [site.url + "/feed"], OPTIONS) as poll:
        for number, count in enumerate((2, 2, 3)):
            publish(number, *titles[:count])
            poll()
    assert [each.counts for each in store.imports()] == [{"added": 1}, {"added": 3}]
    assert {path for path, _ in site.asked()} == {"/feed", "/heron?poll=0"}


def test_the_store_keeps_feeds_that_grow_fail_and_recover(site, monitor, examples):
    today = {"published": (datetime.now(UTC) - timedelta(hours=2)).isoformat()}
    site.publish("/feed", examples["a02"] | today)
    site.pages["/"] = '<html><link rel="alternate" type="application/rss+xml" href="/feed"></html>'
    [feed] = monitor.add_feeds(site.url)
    assert (feed.url, feed.title, feed.last_success) == (f"{site.url}/feed", "Wire", None)
    assert monitor.add_feeds(feed.url) == []
    assert monitor.poll(fetch=False).added.counts == {"added": 1}

    del site.pages["/feed"]
    monitor.poll()
    [feed] = monitor.feeds()
    assert (feed.failures, feed.last_error, feed.items_a_day) == (1, "HTTP 404 Not Found", 1)

    site.publish("/feed", examples["a02"] | today, examples["a31"] | today)
    assert monitor.poll(fetch=False).added.counts == {"added": 1}
    [feed] = monitor.feeds()
    assert (feed.failures, feed.items_a_day) == (0, 2)
    assert feed.last_success >= feed.last_failure
    monitor.remove_feed(feed.url)
    assert (monitor.poll().polled, len(monitor.store)) == (0, 2)


def test_a_dead_feed_is_asked_less_and_less(site, monitor, examples, monkeypatch):
    monitor.add_feeds(site.publish("/feed", examples["a02"]))
    site.pages.clear()
    start, asked = time.time(), []
    with watching(monitor.store, None, OPTIONS) as poll:
        for minute in range(0, 2 * 24 * 60, 5):
            monkeypatch.setattr(polling.time, "time", lambda now=start + 60 * minute: now)
            asked += [minute] * poll().polled
    assert asked[:3] == [0, 5, 10]
    assert len(asked) < 25
    assert asked[-1] - asked[-2] <= 365


def test_the_rate_follows_a_feed_that_falls_silent(examples):
    health, day = Health(), 24 * 3600
    health.note_success(day, [])
    for number in range(2, 100):
        health.note_success(number * day, [None] * 10 if number < 50 else [])
        assert health.rate(number * day) == pytest.approx(10) or number >= 50
    assert health.rate(100 * day) < 0.5


def test_two_pollers_ask_a_feed_once(site, monitor, examples):
    monitor.add_feeds(site.publish("/feed", examples["a02"]))
    site.asked()
    started = time.time()

    def poll_once(_):
        with Store(monitor.store.path) as own, watching(own, None, OPTIONS, fetch=False) as poll:
            return poll(started).polled

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(poll_once, range(2))) == [0, 1]
    assert site.asked() == [("/feed", 200)]


def test_a_feed_that_was_watched_by_name_brings_nothing_twice(site, command, store, examples):
    feed = site.publish("/feed", examples["a02"])
    assert "new_story" in command(*ONCE, feed).stdout
    assert Monitor(store).feeds() == []
    command("feeds", "add", feed, "--delay", "0")
    site.asked()
    assert (command(*ONCE).stdout, site.asked()) == ("", [("/feed", 304)])


def test_a_feeds_secret_is_never_shown(site, command, store, examples, tmp_path):
    feed = site.publish("/feed", examples["a02"]).replace("//", "//me:hunter2@") + "?token=hunter3"
    store.path.chmod(0o644)
    results = [command("feeds", "add", feed, "--delay", "0"), command(*ONCE)]
    site.pages.clear()
    results += [command("feeds", "list", *more) for more in ([], ["--json"], ["-o", "-"])]
    results += [command("imports"), command("stories", "--json")]
    assert all(result.output and "hunter" not in result.output for result in results)
    for file in tmp_path.glob("news.db*"):
        assert file.suffix == ".lock" or stat.S_IMODE(file.stat().st_mode) == 0o600

    command("feeds", "list", "-o", tmp_path / "all.opml", "--with-secrets")
    assert read_opml((tmp_path / "all.opml").read_bytes()) == [Subscription(feed, "Wire")]
    assert "hunter" not in command("feeds", "remove", "1").output


def test_opml_is_taken_without_a_download_and_other_pages_are_refused(site, monitor, tmp_path):
    opml = tmp_path / "feeds.opml"
    opml.write_text(f'<opml><body><outline text="Q&amp;A" xmlUrl="{site.url}/a"/></body></opml>')
    assert [feed.title for feed in monitor.import_feeds(opml)] == ["Q&A"]
    assert site.asked() == []
    assert read_opml(monitor.opml()) == [Subscription(f"{site.url}/a", "Q&A")]
    opml.write_text('<outline text="{0}" xmlUrl="{0}"/>'.format(f"{site.url}/b?token=hunter2"))
    assert [feed.title for feed in monitor.import_feeds(opml)] == [f"{site.url}/b?token=***"]
    title = "C#/.NET: Inland/Auslandsnachrichtendienst"
    opml.write_text(f'<outline text="{title}" xmlUrl="{site.url}/c"/>')
    assert monitor.import_feeds(opml)[0].title == title
    opml.write_text(f'<outline text="Mine a.test/d?token=hunter2" xmlUrl="{site.url}/d"/>')
    assert monitor.import_feeds(opml)[0].title == "Mine a.test/d?token=***"
    site.pages["/about"] = "<html><p>About us</p></html>"
    with pytest.raises(InputError, match="announces no feed"):
        monitor.add_feeds(f"{site.url}/about")
    with pytest.raises(InputError, match="missing"):
        monitor.import_feeds(tmp_path / "missing.opml")


def test_a_relative_link_does_not_carry_the_feeds_token(site, store):
    item = "<item><title>Heron nests by the reservoir</title><link>#one</link></item>"
    site.pages["/feed"] = f'<rss version="2.0"><channel>{item}</channel></rss>'
    with watching(store, [f"{site.url}/feed?token=hunter2"], OPTIONS, fetch=False) as poll:
        [event] = poll().added.events
    assert "hunter2" not in store.article(event.articles[0]).url
