"""A loopback server that plays every site and the archive. No name resolves anywhere else."""

from collections import namedtuple
from contextlib import suppress
from http.server import ThreadingHTTPServer

import pytest
from mock_site import QuietHandler, serving

from samestory.sources.web import addresses, client, connection
from samestory.sources.web.fetching import fetch_articles
from samestory.sources.web.links import Link
from samestory.sources.web.options import DownloadCounts, DownloadOptions

Request = namedtuple("Request", "host path headers")
TITLE = "Ferry to Skarvoy resumes after rudder repair"
BODY = (
    "The ferry to Skarvoy sailed again on Tuesday, nine days after its rudder jammed in the "
    "harbour mouth. Divers replaced a cracked bearing over the weekend, the operator said. "
    "Islanders had relied on fishing boats for food and post, and the school stayed closed "
    "because its two teachers live on the mainland."
)


class Public(str):
    """A loopback address that the guard is told is public."""


class Handler(QuietHandler):
    def setup(self):
        super().setup()
        self.server.connections += 1
        self.protocol_version = "HTTP/1.1" if self.server.keep_alive else "HTTP/1.0"

    def do_GET(self):
        host = self.headers["Host"].rsplit(":", 1)[0]
        self.server.requests.append(Request(host, self.path, self.headers))
        replies = self.server.routes.get((host, self.path), [(404, {}, b"")])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        with suppress(OSError):
            if callable(reply):
                reply = reply(self)
            if reply:
                self.reply(*reply if isinstance(reply, tuple) else (200, {}, reply))

    def do_CONNECT(self):
        """As a proxy, whose every tunnel ends at this same server."""
        self.server.requests.append(Request("proxy", self.path, self.headers))
        self.send_response(self.server.tunnel_status)
        self.end_headers()
        with suppress(OSError):
            if tls := self.server.tunnel_tls:
                with tls.wrap_socket(self.connection.dup(), server_side=True) as inner:
                    Handler(inner, self.client_address, self.server)
            else:
                self.handle_one_request()


class Web(ThreadingHTTPServer):
    """Names that end in `.test` are public; `127.0.0.1` and `intranet.example` are private."""

    request_queue_size = 64
    tunnel_status, tunnel_tls = 200, None
    keep_alive, connections = False, 0

    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests, self.lookups = {}, [], []
        self.cache = cache
        self.counts = DownloadCounts()

    def url(self, place):
        host, _, path = place.partition("/")
        return f"http://{host}:{self.server_port}/{path}"

    def serve(self, place, *replies):
        """Give the replies in turn, and the last one from then on."""
        host, _, path = place.partition("/")
        self.routes[host, f"/{path}"] = list(replies)
        return self.url(place)

    def archive(self, url, *replies):
        copy = self.serve(f"archive.test/web/20200102030405id_/{url}", *replies)
        self.serve(f"archive.test/web/19960101000000id_/{url}", (302, {"Location": copy}, b""))

    def asked(self, host):
        return [request.path for request in self.requests if request.host == host]

    def options(self, **options):
        defaults = {"archive_url": self.url("archive.test"), "cache_dir": self.cache, "delay": 0}
        return DownloadOptions(**defaults | options)

    def stream(self, items, bodies=False, **options):
        items = (Link(item) if isinstance(item, str) else item for item in items)
        return fetch_articles(items, self.options(**options), self.counts, bodies=bodies)

    def fetch(self, *items, **options):
        return list(self.stream(items, **options))

    async def resolve(self, host):
        self.lookups.append(host)
        if host.endswith(".test"):
            return [Public("127.0.0.1")]
        return ["127.0.0.1"] if host in ("127.0.0.1", "intranet.example") else []


@pytest.fixture
def web(tmp_path, monkeypatch):
    with serving(Web(tmp_path / "cache")) as server:
        monkeypatch.setattr(addresses, "resolve", server.resolve)
        monkeypatch.setattr(addresses, "is_private", lambda found: not isinstance(found, Public))
        monkeypatch.setattr(connection, "getproxies", dict)
        monkeypatch.setattr(client, "ARCHIVE_GAP", 0)
        yield server


@pytest.fixture(scope="session")
def page():
    def build(title=TITLE, body=BODY, head="", around="{}", encoding="utf-8"):
        article = around.format(f"<article><h1>{title}</h1><p>{body}</p></article>")
        html = f"<html><head>{head}<title>{title}</title></head><body>{article}</body></html>"
        return html.encode(encoding)

    build.title, build.body = TITLE, BODY
    return build


@pytest.fixture(scope="session")
def feed():
    def build(*items):
        listed = "".join(f"<item>{item}</item>" for item in items)
        return f'<rss version="2.0"><channel><title>Isles</title>{listed}</channel></rss>'.encode()

    return build


@pytest.fixture(scope="session")
def sitemap():
    def entry(url, title):
        news = f"""<n:news><n:publication><n:name>Isles Post</n:name><n:language>de</n:language>
            </n:publication><n:publication_date>2024-03-05</n:publication_date>
            <n:title>{title}</n:title></n:news>"""
        return f"<url><loc>{url}</loc><lastmod>2025-01-01</lastmod>{news if title else ''}</url>"

    def build(*entries):
        return f"""<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
            xmlns:n="http://www.google.com/schemas/sitemap-news/0.9">
            {"".join(entry(*each) for each in entries)}</urlset>""".encode()

    def index(*urls):
        listed = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
        return f"<sitemapindex>{listed}</sitemapindex>".encode()

    build.index = index
    return build
