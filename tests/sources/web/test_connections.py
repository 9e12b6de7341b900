import gzip
import threading
import zlib

import brotli
import pytest

from samestory.sources.web import addresses, client
from samestory.sources.web.downloader import open_downloader
from samestory.sources.web.options import MAX_PAGE_BYTES


def archived(web, page, count):
    urls = [f"http://gone.example/{number}" for number in range(count)]
    for url in urls:
        web.archive(url, page())
    return urls


def hang_up(handler):
    handler.close_connection = True


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("br", brotli.compress),
        ("deflate", zlib.compress),
        ("gzip", lambda html: gzip.compress(html[:40]) + gzip.compress(html[40:])),
        ("gzip", lambda html: gzip.compress(html) + b"\n<!-- cached -->"),
        ("gzip", lambda html: gzip.compress(gzip.compress(html))),
        ("gzip", bytes),
        ("", gzip.compress),
    ],
)
def test_compressed_pages_are_read_whole(web, page, encoding, pack):
    url = web.serve("a.test/x", (200, {"Content-Encoding": encoding}, pack(page())))
    assert page.body in web.fetch(url, archive="off")[0].text


def test_the_size_limit_holds_for_brotli(web):
    packed = brotli.compress(b" " * (MAX_PAGE_BYTES + 1), quality=1)
    url = web.serve("a.test/x", (200, {"Content-Encoding": "br"}, packed))
    assert "limit of 20 MB" in web.fetch(url, archive="off")[0].problem


def test_the_archive_is_asked_over_a_few_connections(web, page):
    web.keep_alive = True
    urls = archived(web, page, 12)
    web.archive(urls[0], (404, {}, b"Not archived. " * 10_000))
    assert [a.title for a in web.fetch(*urls, archive="first")] == ["", *[page.title] * 11]
    assert web.connections <= client.ARCHIVE_AT_ONCE


def test_a_connection_serves_one_name_and_is_replaced_if_the_site_drops_it(web, page):
    web.keep_alive = True
    urls = [web.serve("a.test/1", hang_up, page()), web.serve("b.test/1", page())]
    assert [a.title for a in web.fetch(*urls, archive="off")] == [page.title] * 2
    assert web.connections == 3


def test_a_connection_to_a_private_address_is_not_used_once_the_name_is_public(
    web, page, monkeypatch
):
    web.keep_alive = True
    url = web.serve("intranet.example/x", page())
    with open_downloader(web.options(cache=False)) as (downloader, portal):
        portal.call(downloader.download, url, True)
        monkeypatch.setattr(addresses, "resolve", lambda _: web.resolve("public.test"))
        portal.call(downloader.download, url, False)
    assert web.connections == 2


def test_429s_that_overlap_count_as_one(web, page):
    urls, together = archived(web, page, 10), threading.Barrier(3, timeout=10)

    def busy(_):
        together.wait()
        return 429, {"Retry-After": "0"}, b""

    for url in urls[:3]:
        web.archive(url, busy, page())
    assert [a.problem for a in web.fetch(*urls, archive="first")] == [None] * 10


@pytest.mark.parametrize(("pause", "problem"), [(0, ""), (1000, "wants no request")])
def test_a_refused_connection_pauses_the_archive(web, page, monkeypatch, pause, problem):
    monkeypatch.setattr(client, "ARCHIVE_PAUSE", pause)
    [url] = archived(web, page, 1)
    web.archive(url, hang_up, page())
    [article] = web.fetch(url)
    assert problem in article.problem if problem else article.title == page.title


def test_an_archive_that_never_answers_is_neither_awaited_nor_hammered(web):
    urls = [f"http://gone.example/{number}" for number in range(12)]
    for url in urls:
        web.serve(f"archive.test/web/19960101000000id_/{url}", hang_up)
    assert all(article.problem for article in web.fetch(*urls))
    assert web.connections <= client.ARCHIVE_AT_ONCE
