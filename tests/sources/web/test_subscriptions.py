import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samestory
from samestory.sources.web.discovery import find_feeds
from samestory.sources.web.failures import DownloadError
from samestory.sources.web.subscriptions import Subscription, list_feeds, read_opml, write_opml

OPML = """<opml><body><outline text="Folder">
<outline text="Nachrichten für Inseln & Küste" xmlUrl="https://a.test/küste?a=1&region=2"/>
<outline title="B" text="b" xmlUrl="feed://b.test/rss"></outline></outline></body></opml>"""


def announce(href, kind="application/rss+xml"):
    return f'<link rel="alternate" type="{kind}" title="Announced" href="{href}">'


@pytest.mark.parametrize(
    ("encoding", "declared"), [("utf-8", False), ("utf-16", False), ("iso-8859-1", True)]
)
def test_opml_in_any_encoding(encoding, declared):
    declaration = f'<?xml version="1.0" encoding="{encoding}"?>' if declared else ""
    assert read_opml((declaration + OPML).encode(encoding)) == [
        Subscription("https://a.test/küste?a=1&region=2", "Nachrichten für Inseln & Küste"),
        Subscription("http://b.test/rss", "B"),
    ]


@pytest.mark.parametrize("name", ["feeds.opml", "feeds.xml", "feeds.txt"])
def test_opml_is_never_read_as_an_article(tmp_path, name):
    titled = OPML.replace("<body>", "<head><title>My feeds</title></head><body>")
    (path := tmp_path / name).write_text(f'<?xml version="1.0"?>\n{titled}', "utf-8")
    with pytest.raises(samestory.InputError, match=r"list of feeds.*`samestory feeds add`"):
        list(samestory.read(path))
    assert len(list_feeds([str(path)])) == 2


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("aé渡<>&;\"'#]", min_size=1), unique=True))
def test_written_opml_is_read_back(names):
    feeds = [Subscription(f"https://a.test/?{name}", name) for name in names]
    assert read_opml(write_opml(feeds)) == feeds


def test_a_feeds_address_finds_itself(web, feed):
    url = web.serve("a.test/rss", feed())
    assert find_feeds(url, web.options()) == [Subscription(url, "Isles")]


def test_a_site_gives_the_announced_feeds_that_work(web, page, feed):
    items = feed("<title>A</title><link>/1</link>")
    for place in ("a.test/rss", "a.test/atom", "a.test/comments/feed", "intranet.example/rss"):
        web.serve(place, items)
    links = ["/gone", "rss", "/atom", "/comments/feed", web.url("intranet.example/rss")]
    site = web.serve("a.test/", page(head="".join(map(announce, links))))
    assert find_feeds(site, web.options()) == [Subscription(web.url("a.test/rss"), "Isles")]
    assert not web.asked("intranet.example")


@pytest.mark.parametrize("home", [b"<html></html>", (403, {}, b"")])
def test_a_site_without_feeds_gives_its_news_sitemap(web, sitemap, home):
    plain = web.serve("a.test/all.xml", sitemap(("/1", None)))
    news = web.serve("a.test/latest.xml", sitemap(("/1", "Ferry is back")))
    web.serve("a.test/robots.txt", f"Sitemap: {plain}\nSitemap: {news}".encode())
    site = web.serve("a.test/", home)
    assert find_feeds(site, web.options()) == [Subscription(news, "Isles Post")]


@pytest.mark.parametrize(
    ("place", "reason"),
    [("a.test/", "announces no feed"), ("a.test/gone", "404"), ("127.0.0.1/", "private address")],
)
def test_finding_no_feed_gives_the_reason(web, page, place, reason):
    web.serve("a.test/", page())
    with pytest.raises(DownloadError, match=reason):
        find_feeds(web.url(place), web.options(allow_private=False))
