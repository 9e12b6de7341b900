import json
import threading
from datetime import timedelta
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

import pytest
from typer.testing import CliRunner

from samestory import InputError
from samestory.cli.main import app
from samestory.monitor.polling import watching
from samestory.sources.web import connection
from samestory.sources.web.options import ArchiveMode, DownloadOptions
from samestory.sources.web.subscriptions import list_feeds

OPTIONS = DownloadOptions(archive=ArchiveMode.OFF, delay=0)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.pages.get(self.path, "").encode()
        tag = f'"é{sha1(body).hexdigest()}"'
        status = 404 if not body else 304 if self.headers["If-None-Match"] == tag else 200
        if self.path != "/robots.txt":
            self.server.answers.append((self.path, status))
        self.send_response(status)
        self.send_header("ETag", tag)
        self.end_headers()
        self.wfile.write(body if status == 200 else b"")

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.answers = {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def publish(self, path, *rows):
        items = ""
        for row in rows:
            title = f"<title>{escape(row['title'])}</title>"
            link = f"<link>{self.url}/{row['id']}</link>"
            items += f"<item>{title}{link}<pubDate>{row['published']}</pubDate></item>"
            self.pages[f"/{row['id']}"] = (
                f'<html><head><meta charset="utf-8">{title}</head>'
                f"<body><article><p>{escape(row['text'])}</p></article></body></html>"
            )
        self.pages[path] = f'<rss version="2.0"><channel>{items}</channel></rss>'
        return self.url + path

    def asked(self):
        answers, self.answers = sorted(self.answers), []
        return answers


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(connection, "getproxies", dict)
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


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
