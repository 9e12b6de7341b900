"""A site with feeds, a webhook and a mail server, all on loopback."""

import json
import socket
import time
from email import message_from_bytes, policy
from hashlib import sha1
from http.server import ThreadingHTTPServer
from xml.sax.saxutils import escape

from mock_site import QuietHandler


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


class _Pages(QuietHandler):
    def do_GET(self):
        path = self.path.partition("?token=")[0]
        body = self.server.pages.get(path, "").encode()
        tag = f'"é{sha1(body).hexdigest()}"'
        status = 404 if not body else 304 if self.headers["If-None-Match"] == tag else 200
        if path != "/robots.txt":
            self.server.answers.append((path, status))
        self.reply(status, {"ETag": tag}, body if status == 200 else b"")


class FeedSite(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Pages)
        self.pages, self.answers = {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def publish(self, path, *rows):
        items = ""
        for row in rows:
            title = f"<title>{escape(row['title'])}</title>"
            link = f"<link>{self.url}/{row['id']}</link><source>{escape(row['source'])}</source>"
            items += f"<item>{title}{link}<pubDate>{row['published']}</pubDate></item>"
            self.pages[f"/{row['id']}"] = (
                f'<html><head><meta charset="utf-8">{title}</head>'
                f"<body><article><p>{escape(row.get('text', ''))}</p></article></body></html>"
            )
        self.pages[path] = f'<rss version="2.0"><channel><title>Wire</title>{items}</channel></rss>'
        return self.url + path

    def asked(self):
        answers, self.answers = sorted(self.answers), []
        return answers


class _Hook(QuietHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.paths.append(self.path)
        self.server.before_answering()
        if self.server.status == 200:
            self.server.received.append(body)
        self.reply(self.server.status, {}, b"ok")


class Webhook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Hook)
        self.status, self.received, self.paths = 200, [], []
        self.before_answering = lambda: None
        self.url = f"http://127.0.0.1:{self.server_port}/hook/s3cr3t?sig=a%2Fb"

    def handle_error(self, *_):
        """A sender that was killed does not read the answer."""


class MailServer:
    """It is down until it is started."""

    def __init__(self):
        from aiosmtpd.controller import Controller

        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.controller = Controller(self, hostname="127.0.0.1", port=port)
        self.received = []
        self.url = f"mailto://127.0.0.1:{port}?from=news@example.org&to=me@example.org"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"
