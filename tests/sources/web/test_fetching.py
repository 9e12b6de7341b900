import asyncio
import gzip
import os
import ssl
import subprocess
import sys
import threading
from datetime import UTC, datetime

import diskcache
import pytest
import trustme

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.identity import complete
from samestory.sources.web import cache, client, connection
from samestory.sources.web.options import MAX_PAGE_BYTES, DownloadOptions


def redirect(to, **headers):
    return 302, {"Location": to, **headers}, b""


def test_a_live_page_is_read_with_an_honest_user_agent(web, page):
    url = web.serve("a.test/ferry", (200, {"Content-Encoding": "gzip"}, gzip.compress(page())))
    [article] = web.fetch(url)
    assert (article.title, article.url, article.extra) == (page.title, url, {"obtained": "live"})
    assert page.body in article.text
    assert web.asked("a.test") == ["/robots.txt", "/ferry"]
    assert web.requests[-1].headers["User-Agent"].startswith("samestory/")
    assert web.counts.methods == {"live": 1}


def test_rows_keep_their_order_and_fields_and_only_blank_ones_are_downloaded(web, page):
    url = web.serve("a.test/ferry", page())
    rows = [
        Article(id="1", title="A headline", url=web.url("a.test/other")),
        Article(id="007", url=url, extra={"desk": "north"}),
        Article(id="3", url=web.url("a.test/gone")),
        Article(id="4", text="No address."),
    ]
    first, second, third, fourth = web.fetch(*rows)
    assert (first, fourth) == (rows[0], rows[3])
    assert (second.id, second.title, second.extra["desk"]) == ("007", page.title, "north")
    assert "live: HTTP 404 Not Found; archive: HTTP 404" in third.problem
    assert [url for url, _ in web.counts.failures] == [rows[2].url]
    assert "/other" not in web.asked("a.test")


def test_bodies_replace_cut_texts_and_a_failure_keeps_the_headline(web, page):
    cut = Article(title="Mine", text="The ferry…", url=web.serve("a.test/ferry", page()))
    dead = Article(title="Still a headline", url=web.url("a.test/gone"))
    filled, kept = web.fetch(cut, dead, bodies=True)
    assert filled.title == "Mine" and page.body in filled.text
    assert kept == dead and len(web.counts.failures) == 1


@pytest.mark.parametrize(
    ("mode", "title"),
    [("fallback", "As it is now"), ("first", "As it was"), ("off", "As it is now")],
)
def test_the_archive_mode_decides_which_copy_is_read(web, page, mode, title):
    url = web.serve("a.test/ferry", page("As it is now"))
    web.archive(url, page("As it was"))
    assert web.fetch(url, archive=mode)[0].title == title
    assert bool(web.asked("archive.test")) == (mode == "first")


def test_dead_links_dead_sites_and_walls_come_from_the_archive(web, page):
    wall = page("Just a moment...", "Please enable JavaScript and cookies to verify you are human.")
    urls = [web.url("a.test/gone"), "http://gone.example/a?id=1", web.serve("a.test/wall", wall)]
    for url in urls:
        web.archive(url, page())
    assert [(a.url, a.title) for a in web.fetch(*urls)] == [(url, page.title) for url in urls]
    assert web.counts.methods == {"archive": 3}
    assert all(article.problem for article in web.fetch(*urls, archive="off"))


@pytest.mark.parametrize("mode", ["fallback", "first"])
@pytest.mark.parametrize(
    "place",
    [
        "ann:hunter2@a.test/x",
        "a.test/x?access_token=1",
        "127.0.0.1/x",
        "intranet.example/x",
        "wiki/x",
        "wiki.corp/x",
    ],
)
def test_private_and_secret_urls_are_never_sent_to_the_archive(web, place, mode):
    [article] = web.fetch(web.url(place), archive=mode)
    assert article.problem and not web.asked("archive.test")
    assert "hunter2" not in f"{article} {article.origin} {web.counts}"


def test_a_password_goes_to_its_own_site_alone(web, page):
    web.serve("a.test/x", redirect(web.serve("b.test/y", page()), **{"Set-Cookie": "a=1"}))
    assert web.fetch(web.url("ann:hunter2@a.test/x"))[0].title == page.title
    headers = {(r.host, r.path): r.headers for r in web.requests}
    assert headers["a.test", "/x"]["Authorization"] == "Basic YW5uOmh1bnRlcjI="
    assert not {"Authorization", "Cookie"} & set(headers["b.test", "/y"])


def test_the_users_own_url_may_be_private_unless_that_is_turned_off(web, page):
    url = web.serve("127.0.0.1/a", redirect(web.serve("intranet.example/b", page())))
    assert web.fetch(url)[0].title == page.title
    web.requests.clear()
    assert "private address" in web.fetch(url, allow_private=False)[0].problem
    assert not web.requests


@pytest.mark.parametrize("start", ["a.test/out", "127.0.0.1/via-public", "b.test/x"])
def test_no_redirect_leads_from_a_public_site_to_a_private_one(web, page, start):
    inward = redirect(web.serve("intranet.example/secret", page()))
    web.serve("127.0.0.1/via-public", redirect(web.serve("a.test/out", inward)))
    web.serve("b.test/robots.txt", inward)
    web.archive(web.url("b.test/x"), inward)
    assert web.fetch(web.url(start))[0].problem
    assert not web.asked("intranet.example")


def test_links_to_files_are_refused(web, page, feed, tmp_path):
    (file := tmp_path / "page.html").write_bytes(page())
    moved = web.serve("127.0.0.1/a", redirect(file.as_uri()))
    listed = web.serve("127.0.0.1/feed", feed(f"<link>{file.as_uri()}</link>"))
    assert ["http or https" in a.problem for a in web.fetch(moved, listed)] == [True, True]


def test_a_public_feed_cannot_link_to_a_private_page_even_a_cached_one(web, page, feed):
    secret = web.serve("intranet.example/secret", page())
    items = feed(f"<title>Look</title><link>{secret}</link>")
    assert web.fetch(web.serve("127.0.0.1/feed", items), bodies=True)[0].text
    web.requests.clear()
    assert not web.fetch(web.serve("a.test/feed", items), bodies=True)[0].text
    assert not web.asked("intranet.example")


def test_a_name_is_looked_up_once_for_each_request(web, page):
    # Only the test's resolver knows this name, so the connection went to the checked address.
    assert web.fetch(web.serve("a.test/x", page()))[0].text
    assert web.lookups == ["a.test"] * len(web.requests)


def test_feed_items_are_downloaded_on_request_and_feeds_are_never_stale(web, page, feed):
    web.serve("a.test/ferry", page())
    item = "<title>Ferry is back</title><link>/ferry</link>"
    url = web.serve("a.test/feed", feed(item), feed(item, "<title>Later</title>"))
    web.archive(url, feed("<title>Years ago</title>"))
    assert [(a.title, a.text) for a in web.fetch(url, archive="first")] == [("Ferry is back", "")]
    ferry, later = web.fetch(url, bodies=True, archive="first")
    assert page.body in ferry.text and later.title == "Later"


def test_a_list_of_urls_may_name_feeds_but_a_feed_may_not(web, feed):
    url = web.url("a.test/feed")
    web.serve("a.test/feed", feed("<title>One</title>", f"<link>{url}</link>"))
    one, loop = web.fetch(complete(Article(url=url)))
    assert one.title == "One" and "holds a feed" in loop.problem


def test_robots_txt_is_obeyed_and_not_dodged_through_the_archive(web, page):
    web.serve("a.test/robots.txt", b"User-agent: samestory\nDisallow: /paid/*.html$")
    closed, free = web.fetch(*(web.serve(f"a.test/{p}/x.html", page()) for p in ("paid", "free")))
    assert "robots.txt" in closed.problem and free.problem is None
    assert web.asked("a.test") == ["/robots.txt", "/free/x.html"]
    assert not web.asked("archive.test")


def test_a_site_whose_robots_txt_fails_is_left_alone(web, page):
    web.serve("a.test/robots.txt", (500, {}, b""))
    assert "HTTP 500" in web.fetch(web.serve("a.test/x", page()))[0].problem
    assert "/x" not in web.asked("a.test")


def test_sites_are_asked_at_the_same_time(web, page):
    both = threading.Barrier(2, timeout=10)
    urls = [web.serve(f"{s}.test/x", lambda _: (both.wait(), page())[1]) for s in "ab"]
    assert [article.problem for article in web.fetch(*urls)] == [None, None]


def test_a_busy_site_is_retried_but_not_if_it_asks_for_a_long_pause(web, page):
    busy = web.serve("a.test/x", (429, {"Retry-After": "0"}, b""), (502, {}, b""), page())
    closed = [web.serve(f"b.test/{n}", (503, {"Retry-After": "7200"}, b"")) for n in range(3)]
    first, *rest = web.fetch(busy, *closed, archive="off")
    assert first.problem is None
    assert all("wants no request" in article.problem for article in rest)
    assert len(web.asked("b.test")) == 2


def test_the_archives_own_429_pauses_it_and_a_recorded_one_does_not(web, page, monkeypatch):
    monkeypatch.setattr(client, "ARCHIVE_PAUSE", 1000)
    recorded, limited = "http://gone.example/1", "http://gone.example/2"
    web.archive(recorded, (429, {"Memento-Datetime": "Thu, 02 Jan 2020 03:04:05 GMT"}, b""))
    web.archive(limited, (429, {}, b""))
    assert "archive: HTTP 429" in web.fetch(recorded)[0].problem
    assert "wants no request" in web.fetch(limited)[0].problem
    assert len(web.asked("archive.test")) == 4


def drip(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    while not threading.Event().wait(0.05):
        handler.wfile.write(b"a")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (redirect("/x"), "more than 10 redirects"),
        (redirect("http://a.test:99999999/"), "no valid http"),
        (lambda _: b" " * (MAX_PAGE_BYTES + 1), "limit of 20 MB"),
        (lambda _: gzip.compress(b" " * (MAX_PAGE_BYTES + 1), 1), "limit of 20 MB"),
        (gzip.compress(b"<html>" * 99)[:-12], "cut short"),
        ((200, {"Content-Length": "999"}, b"<html>"), "connection failed"),
        (b"%PDF-1.7 and so on", "not an HTML page"),
    ],
)
def test_a_bad_answer_is_a_problem_with_its_reason(web, reply, reason):
    assert reason in web.fetch(web.serve("a.test/x", reply), archive="off")[0].problem


def test_the_time_limit_covers_an_answer_that_trickles(web):
    [article] = web.fetch(web.serve("a.test/x", drip), timeout=0.3, archive="off")
    assert "no full answer within 0.3 s" in article.problem


def test_certificates_are_checked_against_the_name(web, page, tmp_path, monkeypatch):
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("a.test").configure_cert(context)
    accept = web.get_request
    web.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), ("", 0))
    urls = [web.serve(f"{s}.test/x", page()).replace("http:", "https:") for s in "ab"]
    assert "certificate" in web.fetch(urls[0], archive="off")[0].problem
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    right, wrong = web.fetch(*urls, archive="off")
    assert right.title == page.title and "certificate" in wrong.problem


@pytest.mark.parametrize("inside", ["intranet.example", "wiki.corp"])
def test_a_proxy_is_used_and_the_guard_still_applies(web, page, monkeypatch, inside):
    monkeypatch.setattr(connection, "getproxies", lambda: {"http": web.url("127.0.0.1")})
    monkeypatch.setattr(connection, "proxy_bypass", lambda host: False)
    good, bad = web.url("a.test/x"), web.url("a.test/y")
    web.routes["a.test", good] = [page()]
    web.routes["a.test", bad] = [redirect(web.url(inside))]
    first, second = web.fetch(good, bad)
    assert first.title == page.title and "private address" in second.problem


@pytest.fixture
def behind_proxy(web, monkeypatch):
    proxy = web.url("127.0.0.1").replace("//", "//ann:secret@")
    monkeypatch.setattr(connection, "getproxies", lambda: {"all": proxy})
    monkeypatch.setattr(connection, "proxy_bypass", lambda host: False)
    return lambda *urls: web.fetch(*urls, allow_private=False, archive="off")


def test_without_private_addresses_a_proxy_gets_no_name_to_look_up(web, page, behind_proxy):
    moved = web.serve("a.test/x", redirect(web.serve("b.test/y", page())))
    good, unknown = behind_proxy(moved, web.url("known-to-the-proxy.example/x"))
    assert good.title == page.title and "name is unknown" in unknown.problem
    assert set(web.asked("proxy")) == {f"127.0.0.1:{web.server_port}"}
    assert {request.host for request in web.requests} == {"proxy", "a.test", "b.test"}
    for request in web.requests:
        password = "Basic YW5uOnNlY3JldA==" if request.host == "proxy" else None
        assert request.headers["Proxy-Authorization"] == password


def test_a_proxy_gets_only_the_names_that_the_user_gave(web, page, behind_proxy):
    own, target = web.url("a.test/x"), web.serve("b.test/y", page())
    web.routes["a.test", own] = [redirect(target)]
    assert web.fetch(own, cache=False)[0].title == page.title
    assert web.asked("b.test") == ["/robots.txt", "/y"] and web.asked("proxy")


def test_a_trusted_proxy_looks_up_names_that_this_machine_cannot(web, page, behind_proxy):
    own, target = web.url("a.test/x"), web.url("far.example/y")
    web.routes["a.test", own], web.routes["far.example", target] = [redirect(target)], [page()]
    assert "SAMESTORY_TRUST_PROXY=1" in web.fetch(own, archive="off")[0].problem
    assert web.fetch(own, trust_proxy=True)[0].title == page.title


def test_a_tunnel_checks_the_certificate_by_name(web, page, behind_proxy, tmp_path, monkeypatch):
    authority, web.tunnel_tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("a.test").configure_cert(web.tunnel_tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    urls = [web.serve(f"{s}.test/x", page()).replace("http:", "https:") for s in "ab"]
    right, wrong = behind_proxy(*urls)
    assert right.title == page.title and "certificate" in wrong.problem


def test_a_tunnel_that_fails_is_a_problem(web, page, behind_proxy):
    [cut] = behind_proxy(web.serve("a.test/x", (200, {"Content-Length": "999"}, b"<html>")))
    web.tunnel_status = 403
    [refused] = behind_proxy(web.serve("b.test/x", page()))
    assert "connection failed" in cut.problem and "the proxy gave HTTP 403" in refused.problem


def test_an_interrupted_run_resumes_from_the_cache(web, page):
    urls = [web.serve(f"a.test/{n}", page(f"Ferry number {n} is back")) for n in range(3)]
    stream = web.stream(urls)
    next(stream)
    stream.close()
    web.requests.clear()
    assert [a.title for a in web.fetch(*urls)] == [f"Ferry number {n} is back" for n in range(3)]
    assert "/0" not in web.asked("a.test")


def test_an_old_cached_page_is_downloaded_again(web, page, monkeypatch):
    monkeypatch.setattr(cache, "KEEP_SECONDS", -1)
    url = web.serve("a.test/x", page("The first version"), page("The second version"))
    web.fetch(url)
    assert web.fetch(url)[0].title == "The second version"


@pytest.mark.parametrize("value", [b"damaged", ("pickled",)])
def test_a_damaged_cached_page_is_downloaded_again(web, page, value):
    url = web.serve("a.test/x", page("The first version"), page("The second version"))
    web.fetch(url)
    with diskcache.Cache(web.cache / "pages") as pages:
        pages[next(iter(pages))] = value
    assert web.fetch(url)[0].title == "The second version"


@pytest.mark.parametrize("place", ["ann:hunter2@a.test/x", "a.test/x?token=1", "a.test/moved"])
def test_a_page_behind_a_password_is_not_cached(web, page, place):
    web.serve("a.test/x", page())
    web.serve("a.test/moved", redirect(web.serve("a.test/x?token=1", page())))
    (web.cache / "pages").mkdir(parents=True)
    (old := web.cache / "pages" / "of-an-earlier-version.samestory").touch()
    assert web.fetch(web.url(place))[0].title == page.title
    with diskcache.Cache(web.cache / "pages") as pages:
        assert not len(pages) and not old.exists()


def test_it_works_where_the_default_cache_cannot_be_written(web, page, tmp_path, monkeypatch):
    (file := tmp_path / "file").touch()
    monkeypatch.delenv("SAMESTORY_CACHE", raising=False)
    monkeypatch.setattr(cache, "user_cache_path", lambda name: file / name)
    assert web.fetch(web.serve("a.test/x", page()), cache_dir=None)[0].title == page.title


def test_bad_settings_get_a_sentence(web, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cache cannot be written"):
        web.fetch(web.url("a.test/x"), cache_dir=tmp_path / "file")
    monkeypatch.setenv("SAMESTORY_ARCHIVE_URL", "not a url")
    with pytest.raises(InputError, match="not a url"):
        web.fetch(web.url("a.test/x"), archive_url=DownloadOptions().archive_url)


def test_a_site_rule_is_counted(web, page, tmp_path):
    (rules := tmp_path / "rules.toml").write_text('["a.test"]\nbody = "article p"')
    [article] = web.fetch(web.serve("www.a.test/x", page()), site_rules=rules)
    assert article.text == page.body and web.counts.methods == {"site rule": 1}


def test_it_works_inside_a_running_event_loop_as_in_a_notebook(web, page):
    async def cell():
        return web.fetch(web.serve("a.test/x", page()))

    assert asyncio.run(cell())[0].title == page.title


def test_a_script_that_leaves_the_stream_unfinished_still_exits(web, page):
    urls = [
        web.serve("127.0.0.1/a", page()),
        web.serve("127.0.0.1/b", (429, {"Retry-After": "100"}, b"")),
    ]
    code = f"""
from samestory.sources.web.fetching import fetch_articles
from samestory.sources.web.links import Link
from samestory.sources.web.options import DownloadCounts, DownloadOptions
options = DownloadOptions(archive="off", cache=False, delay=0)
stream = fetch_articles([Link({urls[0]!r}), Link({urls[1]!r})], options, DownloadCounts())
print(next(stream).title)"""
    environment = os.environ | {"no_proxy": "*"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, timeout=60)
    assert output.decode().strip() == page.title


def test_importing_it_loads_no_http_or_html_library():
    code = "import sys, samestory.sources.web.fetching; print({'httpx2','lxml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_page_with_less_text_does_not_replace_the_rows_own(web, page):
    text = f"{page.body} The county will debate a new tender next month."
    [article] = web.fetch(Article(text=text, url=web.serve("a.test/x", page())), bodies=True)
    assert (article.title, article.text) == (page.title, text)


def test_a_page_erases_nothing_that_the_row_supplied(web, page):
    head = '<meta name="date" content="2024-03-06T08:00Z"><meta property="og:site_name" content=IP>'
    url, day = web.serve("a.test/x", page(head=head)), datetime(2024, 3, 5, tzinfo=UTC)
    dated = Article(url=url, published=day, date_only=True, source="Mine", row={"Link": url})
    bare = complete(Article(url=url, row={"Link": url}))
    own_site = complete(Article(url=url, row={"Link": url, "Outlet": "a.test"}))
    found = web.fetch(dated, bare, own_site)
    assert [(a.published.day, a.date_only, a.source, a.row) for a in found] == [
        (5, True, "Mine", dated.row),
        (6, False, "IP", bare.row),
        (6, False, "a.test", own_site.row),
    ]
