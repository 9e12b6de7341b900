import gzip
import io

import brotli
import pytest
from warcio import StatusAndHeaders, WARCWriter

from samestory.errors import InputError
from samestory.sources.pages.warc import read_warc


def archive(responses, compress=False):
    writer = WARCWriter(buffer := io.BytesIO(), gzip=compress)
    for number, (status, headers, body) in enumerate(responses):
        http = StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1")
        url = f"https://a.test/{number}"
        payload = io.BytesIO(body)
        writer.write_record(
            writer.create_warc_record(url, "response", payload, len(body), http_headers=http)
        )
    return buffer.getvalue()


HTML = {"Content-Type": "text/html"}


@pytest.mark.parametrize("compress", [False, True])
def test_each_page_is_a_row_and_nothing_else_is(page, compress):
    responses = [
        ("200 OK", HTML | {"Content-Encoding": "gzip"}, gzip.compress(page())),
        ("200 OK", {"Content-Type": "image/png"}, b"\x89PNG"),
        ("301 Moved", HTML, b"Moved"),
        ("404 Not Found", HTML, page()),
    ]
    found, missing = read_warc(io.BytesIO(archive(responses, compress)), name="a.warc")
    assert (found.title, found.url, found.problem) == (page.title, "https://a.test/0", None)
    assert "404" in missing.problem and missing.origin == "a.warc, record 4"


def test_a_cut_or_foreign_file_gets_a_sentence(page):
    whole = archive([("200 OK", HTML, page())] * 2)
    for data, record in [(whole[:-200], 2), (b"no archive at all\n", 1)]:
        with pytest.raises(InputError, match=f"a.warc, record {record}"):
            list(read_warc(io.BytesIO(data), name="a.warc"))


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("br", brotli.compress),
        ("gzip", lambda html: gzip.compress(html[:40]) + gzip.compress(html[40:])),
        ("gzip", bytes),
    ],
)
def test_a_compressed_and_chunked_page_is_read_whole(page, encoding, pack):
    body = pack(page())
    headers = HTML | {"Content-Encoding": encoding, "Transfer-Encoding": "chunked"}
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    [article] = read_warc(io.BytesIO(archive([("200 OK", headers, chunked)])))
    assert page.body in article.text


def test_a_page_that_cannot_be_unpacked_says_so():
    packed = archive([("200 OK", HTML | {"Content-Encoding": "zstd"}, b"\x28\xb5\x2f\xfd")])
    [article] = read_warc(io.BytesIO(packed))
    assert "damaged or cut short" in article.problem


def test_a_truncated_page_does_not_pass_for_whole(page):
    data = archive([("200 OK", HTML, page()[:-120])])
    data = data.replace(b"WARC-Type", b"WARC-Truncated: length\r\nWARC-Type")
    [article] = read_warc(io.BytesIO(data))
    assert article.problem == "the crawler kept only a part of the page (length)"
    assert article.title == page.title
