from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.errors import InputError
from samestory.sources.web.feed_kinds import is_feed
from samestory.sources.web.feeds import read_feed

ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en"><entry>
<title>Rates &lt; 2% again</title><link rel="enclosure" href="/a.mp3"/><link href="/rates"/>
<updated>2024-03-06T00:00:00Z</updated><published>2024-03-05T00:00:00Z</published>
<content type="html">&lt;p>One.&lt;/p>&lt;script>x&lt;/script>&lt;p>Two.&lt;/p></content>
</entry></feed>"""
RDF = """<?xml version="1.0" encoding="windows-1251"?><!-- <html> -->
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><item><title>Паром снова ходит</title>
<dc:date>2024-03-05</dc:date></item></rdf:RDF>""".encode("cp1251")


def test_atom():
    [entry] = read_feed(ATOM, "https://a.test/feed", "news.atom")
    assert (entry.title, entry.description, entry.text) == ("Rates < 2% again", "", "One.\nTwo.")
    assert (entry.url, entry.origin) == ("https://a.test/rates", "news.atom, item 1")
    assert (entry.published, entry.lang) == (datetime(2024, 3, 5, tzinfo=UTC), "en")


def test_rdf_in_a_legacy_encoding():
    [item] = read_feed(RDF)
    assert (item.title, item.published.day) == ("Паром снова ходит", 5)


def test_feeds_are_told_from_pages(page, feed):
    assert all(map(is_feed, [ATOM, RDF, feed(), feed().decode().encode("utf-16")]))
    assert not is_feed(page(body="<feed>"))


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("2021/7/9 8:05:00", "2021-07-09"),
        ("Fri, 09 Jul 21 08:05:00 +0200", "2021-07-09"),
        ("ven, 09 lug 2021 08:05:00 +0200", "2021-07-09"),
        ("July 2021", None),
        ("yesterday", None),
    ],
)
def test_odd_dates(feed, written, day):
    [item] = read_feed(feed(f"<title>A</title><pubDate>{written}</pubDate>"))
    assert (item.published and str(item.published.date())) == day


def test_sloppy_items_are_all_read(feed):
    items = ["<title>Fish & chips&nbsp;tax</title>", "<guid>17</guid><title>B</title>", ""]
    first, second, _ = read_feed(feed(*items), "https://a.test/feed")
    assert (first.title, second.url) == ("Fish & chips tax", None)


def test_broken_feeds_get_a_sentence(feed):
    bomb = b'<!DOCTYPE rss [<!ENTITY a "' + b"a" * 999 + b'">]>' + feed("<title>&a;</title>")
    cut = feed("<title>A</title>", "<title>B</title>")[:-30]
    for data, cause in [(bomb, "entity"), (cut, "cut short"), (b"<catalog/>", "no RSS")]:
        with pytest.raises(InputError, match=f"news.rss.*{cause}"):
            list(read_feed(data, name="news.rss"))


def test_a_feed_cannot_read_a_file(feed, tmp_path):
    (file := tmp_path / "other.rss").write_bytes(feed("<title>Secret</title>"))
    entity = f'<!DOCTYPE rss [<!ENTITY a SYSTEM "{file.as_uri()}">]>'.encode()
    [item] = read_feed(entity + feed("<title>&a;</title>"))
    assert "Secret" not in item.title
    with pytest.raises(InputError):
        list(read_feed(bytes(file)))


@settings(derandomize=True, deadline=None)
@given(st.integers(0, len(ATOM)), st.binary(max_size=6))
def test_a_damaged_feed_gives_its_item_or_a_sentence(at, junk):
    with suppress(InputError):
        assert len(list(read_feed(ATOM[:at] + junk + ATOM[at:]))) == 1


def test_a_bare_ampersand_stays_as_written(feed):
    first, second = read_feed(
        feed(
            "<title>AT&T cuts R&amp;D</title><link>http://isles.test/?a=1&b=2</link>",
            "<title>Q&#38;A</title><link><![CDATA[http://isles.test/?c=1&d=2]]></link>",
        )
    )
    assert (first.title, first.url) == ("AT&T cuts R&D", "http://isles.test/?a=1&b=2")
    assert (second.title, second.url) == ("Q&A", "http://isles.test/?c=1&d=2")


def test_an_item_with_unclosed_tags_is_read_to_its_end(feed):
    items = (f"<description><![CDATA[{'<div>Ferry' * n}]]></description>" for n in (400, 10_001))
    whole, too_deep = read_feed(feed(*items))
    assert whole.description.split() == ["Ferry"] * 400
    assert too_deep.problem == "the item is nested past the limit of 10,000 levels"


@pytest.mark.parametrize("prefix", ["media", "m"])
@pytest.mark.parametrize("own", ["<description>Own.</description>", ""])
def test_a_photos_caption_is_neither_description_nor_text(feed, prefix, own):
    photo = f"<{prefix}:description>A photo of the ferry.</{prefix}:description>"
    data = feed(f"<title>A</title>{photo}{own}", f"<title>B</title>{own}{photo}")
    data = data.replace(b"<rss", f'<rss xmlns:{prefix}="http://search.yahoo.com/mrss/"'.encode())
    assert [(a.description, a.text) for a in read_feed(data)] == [(own and "Own.", "")] * 2


def test_a_youtube_video_keeps_its_description():
    data = b"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/"
        xmlns:yt="http://www.youtube.com/xml/schemas/2015"><entry><yt:videoId>1</yt:videoId>
        <media:group><media:description>Back.</media:description></media:group></entry></feed>"""
    assert next(read_feed(data)).description == "Back."


@pytest.mark.parametrize(
    "data",
    [
        b"<rss><channel><link>https://a.test/</link><item><link>/rates</link></item></channel></rss>",
        ATOM.replace(b"<entry>", b'<link rel="self" href="https://a.test/news/feed"/><entry>'),
        ATOM.replace(b"<feed", b'<feed xml:base="https://a.test/"'),
    ],
)
def test_a_saved_feed_resolves_links_against_its_site(data):
    assert next(read_feed(data)).url == "https://a.test/rates"


def test_a_day_is_told_from_midnight(feed):
    dates = ["2024-03-05", "Tue, 05 Mar 2024", "Tue, 05 Mar 2024 00:00:00 +0100"]
    items = read_feed(feed(*(f"<pubDate>{date}</pubDate>" for date in dates)))
    assert [(a.published.day, a.date_only) for a in items] == [(5, True), (5, True), (5, False)]
