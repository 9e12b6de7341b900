import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.sources.web.secrets import (
    has_credentials,
    has_secret,
    safe_url,
    without_password,
    without_secrets_of,
)


def test_an_articles_url_loses_only_its_password():
    assert without_password("https://ann:p@ss@a.test/@ann") == "https://a.test/@ann"
    assert without_password(url := "https://a.test/@ann?u=http://b@c") == url
    assert without_password(url := "https://a.test:81/@ann") == url
    assert without_password(url := "https://[fd00::a]/@ann") == url


@pytest.mark.parametrize(
    ("feed", "link", "shown"),
    [
        ("rss?k=hunter&lang=de", "rss?k=hunter&lang=de#7", "rss?lang=de#7"),
        ("rss?access_token=hunter", "ferry?access_token=hunter", "ferry"),
        ("rss?k=9f86d081884c7d659a2f", "ferry?p=2&k=9f86d081884c7d659a2f", "ferry?p=2"),
        ("private/hunter/rss", "private/hunter/ferry", "private/***/ferry"),
        ("9f86d081884c7d659a2f/rss", "9f86d081884c7d659a2f/rss?p=2", "***/rss?p=2"),
        ("private/news/rss", "news/ferry", None),
        ("rss?site=world", "ferry?site=world", None),
        ("ann1b2c3d4/rss", "ann1b2c3d4/ferry?", None),
        ("rss", "ferry/9f86d081884c7d659a2f?key=7#top", None),
    ],
)
def test_an_items_link_loses_only_its_feeds_token(feed, link, shown):
    site = "https://a.test/"
    assert without_secrets_of(site + feed, site + link) == site + (shown or link)


@pytest.mark.parametrize(
    ("place", "shown"),
    [
        ("ann:hunter2@a.test/feed", "a.test/feed"),
        ("ann:hun/ter@a.test/feed", "a.test/feed"),
        ("ann@b.test:hun#t?e@r@a.test:81/feed", "a.test:81/feed"),
        ("a.test/rss?token=1&lang=de", "a.test/rss?token=***&lang=de"),
        ("a.test/rss?u=ann&k=hunter", "a.test/rss?u=***&k=***"),
        ("a.test/rss?hunter", "a.test/rss?***"),
        ("a.test/rss?session_id=12", "a.test/rss?session_id=***"),
        ("a.test/rss?feed=https%3A%2F%2Fb.test", "a.test/rss?feed=***"),
        ("a.test/feeds/04512345678901234567/123456789012345678", "a.test/feeds/***/***"),
        ("a.test/feed/3f2b8c1e-aaaa-4bbb-8ccc-123456789012.xml", "a.test/feed/***.xml"),
        ("a.test/feed/xKq-PwLm_ZtRva/all", "a.test/feed/***/all"),
        ("a.test/rss/s3cr3t-t0ken", "a.test/rss/***"),
        ("a.test/private/hunter/rss", "a.test/private/***/rss"),
    ],
)
def test_secrets_are_hidden(place, shown):
    assert safe_url(f"https://{place}") == f"https://{shown}"
    assert has_secret(f"https://{place}") and has_credentials(f"https://{place}")


@pytest.mark.parametrize(
    "place",
    [
        "a.test",
        "a.test:8080/services/xml/rss/nyt/HomePage.xml",
        "a.test/rss/search?q=citi+bank&hl=en-US&gl=US&ceid=US:en",
        "a.test/?feed=rss2&cat=12",
        "a.test/news/science_and_environment/rss.xml",
        "a.test/tag/%D0%BD%D0%BE%D0%B2%D0%BE%D1%81%D1%82%D0%B8/feed/",
        "a.test/sitemaps/news-2024-03.xml.gz",
    ],
)
def test_a_plain_url_is_shown_whole(place):
    assert safe_url(url := f"https://{place}") == url and not has_secret(url)


def test_an_articles_id_is_no_credential():
    assert not has_credentials("https://a.test/article/ferry-9f86d081884c7d659a2feaa0?ref=home")


@settings(derandomize=True, deadline=None)
@given(st.binary(min_size=10, max_size=24), st.sampled_from(["/{}", "/{}.xml", "/f?x={}", "#{}"]))
def test_no_hexadecimal_token_is_shown(token, place):
    assert token.hex() not in safe_url("https://a.test" + place.format(token.hex()))


def test_a_feeds_token_is_in_no_message_and_never_reaches_the_archive(web, feed):
    token = "9f86d081884c7d659a2f"
    good = web.serve(f"a.test/feed/{token}", feed("<title>Ferry is back</title>"))
    cut = web.serve(f"a.test/rss?k={token}", feed("<title>A</title>", "<title>B</title>")[:-30])
    articles = web.fetch(good, cut, web.url(f"a.test/rss/{token}"))
    assert len(web.counts.failures) == 2 and not web.asked("archive.test")
    assert token not in f"{[(a, a.origin) for a in articles]} {web.counts}"


def test_a_relative_link_is_downloaded_with_the_token_and_kept_without(web, feed):
    items = (f"<title>Ferry {n}</title><link>{n}</link>" for n in ("one", "two"))
    articles = web.fetch(web.serve("a.test/private/hunter/rss", feed(*items)), bodies=True)
    assert [a.url for a in articles] == [web.url(f"a.test/private/***/{n}") for n in ("one", "two")]
    assert "/private/hunter/one" in web.asked("a.test") and not web.asked("archive.test")
    assert "hunter" not in f"{[(a, a.origin) for a in articles]} {web.counts}"


def test_a_password_with_a_slash_is_named_as_the_cause_and_not_shown(web):
    articles = web.fetch(web.url("a.test/rss").replace("//", "//ann:hun/ter@"))
    assert "%2F" in articles[0].problem and "hun" not in f"{articles} {web.counts}"
