"""Sitemaps, JSON Feed, and the feeds of aggregators."""

import gzip
import json
from html import escape

import pytest

from samestory.errors import InputError
from samestory.sources.web.downloader import open_downloader
from samestory.sources.web.feeds import read_feed

TITLE = "Fähre nach Skarvoy fährt wieder"
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "home_page_url": "https://a.test/",
    "language": "de",
    "items": [
        {"url": "/1", "title": TITLE, "content_html": "<p>Eins.</p><p>Zwei.</p>", "summary": "S"},
        {"id": "https://b.test/2", "content_text": "1 < 2", "date_published": "2024-03-05"},
        None,
    ],
}


def fields(article):
    return article.title, article.url, article.source, article.lang, article.date_only


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_news_sitemap(sitemap, encoding):
    data = sitemap(("https://a.test/1?a=1&b=2", "F&auml;hre & Co"), ("https://a.test/2", None))
    news, plain = read_feed(data.decode().encode(encoding))
    assert fields(news) == ("Fähre & Co", "https://a.test/1?a=1&b=2", "Isles Post", "de", True)
    assert (plain.title, plain.url, plain.published) == ("", "https://a.test/2", None)


def test_a_cut_sitemap_and_a_saved_index_get_a_sentence(sitemap):
    cut, index = sitemap(("/1", "A"))[:-9], sitemap.index("https://a.test/news.xml")
    for data, cause in [(cut, "cut short"), (index, "such as https://a.test/news.xml")]:
        with pytest.raises(InputError, match=f"map.xml.*{cause}"):
            list(read_feed(data, name="map.xml"))


def test_an_index_gives_the_items_of_its_news_sitemaps(web, sitemap):
    news = web.serve("a.test/news-1.xml.gz", gzip.compress(sitemap(("/1", TITLE))))
    index = web.serve("a.test/map.xml", sitemap.index(web.url("a.test/all.xml"), news))
    assert [(a.title, a.url) for a in web.fetch(index)] == [(TITLE, web.url("a.test/1"))]
    assert "/all.xml" not in web.asked("a.test")


def test_a_public_index_cannot_list_a_private_sitemap(web, sitemap):
    inner = web.serve("intranet.example/news.xml", sitemap(("/1", TITLE)))
    [article] = web.fetch(web.serve("a.test/map.xml", sitemap.index(inner)))
    assert "private address" in article.problem and not web.asked("intranet.example")


@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_json_feed(sort_keys):
    data = json.dumps(JSON_FEED | {"title": "x" * 9000}, sort_keys=sort_keys).encode()
    first, second, third = read_feed(data)
    assert fields(first) == (TITLE, "https://a.test/1", None, "de", False)
    assert (first.description, first.text) == ("S", "Eins.\nZwei.")
    assert (second.url, second.text, second.date_only) == ("https://b.test/2", "1 < 2", True)
    assert third.problem
    with pytest.raises(InputError, match="cut short"):
        list(read_feed(data[:-5]))


def test_every_kind_is_downloaded_and_polled(web, sitemap):
    kinds = [sitemap(("/1", TITLE)), json.dumps(JSON_FEED).encode()]
    with open_downloader(web.options()) as (downloader, portal):
        for number, data in enumerate(kinds):
            url = web.serve(f"a.test/feed{number}", data)
            polled = portal.call(downloader.poll, url, False, {})
            assert polled.items[0].title == web.fetch(url)[0].title == TITLE


@pytest.mark.parametrize(
    "link",
    [
        "https://www.google.com/url?rct=j&sa=t&url=https://a.test/c++%3Fid%3D1&ct=ga",
        "https://www.google.co.uk/url?q=https%3A%2F%2Fa.test%2Fc++%3Fid%3D1",
        "http://www.bing.com/news/apiclick.aspx?ref=x&url=https%3a%2f%2fa.test%2fc++%3fid%3d1",
    ],
)
def test_a_redirect_link_gives_way_to_the_articles_own(feed, link):
    item = f"<link>{escape(link)}</link><description>Seit Dienstag&amp;nbsp;...</description>"
    [article] = read_feed(feed(item))
    assert (article.url, article.description) == ("https://a.test/c++?id=1", "Seit Dienstag")


@pytest.mark.parametrize(
    ("ending", "kept"),
    [(" - Der Inselbote", ""), (" - bote.de", ""), (" - sagt wer", " - sagt wer")],
)
def test_google_alerts_titles_lose_the_outlet(feed, ending, kept):
    link = "<link>https://www.google.com/url?url=https://a.test/1</link>"
    assert next(read_feed(feed(f"<title>{TITLE}{ending}</title>{link}"))).title == TITLE + kept


def test_google_news_items_lose_the_other_outlets_headlines(feed):
    others = escape("<ol><li><a href='x'>Another headline</a> <font>Other Post</font></li></ol>")
    [item] = read_feed(
        feed(
            f"<title>{TITLE} - Bote - Nord</title><link>https://news.google.com/rss/articles/1</link>"
            f"<description>{others}</description><source url='https://a.test'>Bote - Nord</source>"
        )
    )
    assert (item.title, item.description, item.source) == (TITLE, "", "Bote - Nord")
