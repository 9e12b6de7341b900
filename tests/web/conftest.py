"""A real server on loopback, a site for it to download from, and a real browser."""

import json
import os
import shutil
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import ThreadingHTTPServer

import httpx
import pytest
from mock_site import QuietHandler, serving

from samestory.sources.options import ReadOptions
from samestory.sources.web.options import DownloadOptions
from samestory.store.store import Store
from samestory.web.examples import examples_file
from samestory.web.server import address_of, create_server, listen
from samestory.web.settings import Settings

OFFLINE = ReadOptions(offline=True)
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def running(path, articles=(), reading=OFFLINE, **settings):
    """A client of the server. `client.store` is the store that it serves."""
    with (
        listen("127.0.0.1", 0) as listener,
        Store(path) as store,
        create_server(store, Settings(reading=reading, **settings)) as server,
    ):
        store.add(articles)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address_of(listener), trust_env=False, timeout=60) as client:
                client.store = store
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def examples():
    return [json.loads(line) for line in examples_file().read_text("utf-8").splitlines()]


@pytest.fixture(scope="session")
def hostile():
    """Articles that would run a script if any field were taken for markup."""
    attack = "\"'><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
    text = "The Skarvoy ferry sailed again on Tuesday, nine days after its rudder jammed."
    return [
        {
            "id": f"{attack}{number}",
            "title": f"Ferry to Skarvoy resumes after rudder repair < 9 days {attack}",
            "text": f"{text} {more} {attack}",
            "source": f"{attack}{number}",
            "lang": attack,
            "published": f"2025-06-0{number}T08:00:00Z",
            "url": "javascript:window.hacked=1",
        }
        for number, more in enumerate(("Divers replaced a bearing.", "Islanders cheered."), 1)
    ]


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, examples):
    """It holds the examples, and no test changes it."""
    with running(tmp_path_factory.mktemp("web") / "news.db", examples) as client:
        yield client


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        yield lambda *given, **settings: stack.enter_context(
            running(tmp_path / "news.db", *given, **settings)
        )


@pytest.fixture
def doubtful(serve, examples, tmp_path):
    """A server whose store was filled so strictly that its near misses are stories to merge."""
    with Store(tmp_path / "news.db", strictness=0.97) as store:
        store.add(examples)
    return serve()


@pytest.fixture
def finished():
    """Follows an upload to its last page, with the columns as they were recognised."""

    def follow(client, started):
        answer = client.get(started.headers["Location"], follow_redirects=True)
        if "Check the columns" in (answer := settled(client, answer)).text:
            answer = settled(client, client.post(answer.url, follow_redirects=True))
        return answer.text

    def settled(client, answer):
        while "data-running" in answer.text:
            time.sleep(0.05)
            answer = client.get(answer.url, follow_redirects=True)
        return answer

    return follow


class Outlet(QuietHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.reply(*self.server.routes.get(self.path, (404, {}, b"")))


@pytest.fixture
def outlet(examples, monkeypatch):
    """Serves the first examples as /0 and /1. `outlet.reading` makes it the archive too."""
    monkeypatch.setattr("samestory.sources.web.connection.getproxies", dict)
    monkeypatch.setenv("no_proxy", "*")  # for the process that adds uploads
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Outlet)) as server:
        server.asked, server.routes = [], {}
        for number, article in enumerate(examples[:2]):
            title, text = article["title"], article["text"]
            html = f"<html><head><meta charset=utf-8><title>{title}</title></head><body>"
            html += f"<article><h1>{title}</h1><p>{text}</p></article></body></html>"
            server.routes[f"/{number}"] = (200, {"Content-Type": "text/html"}, html.encode())
        server.url = f"http://127.0.0.1:{server.server_port}"
        download = DownloadOptions(archive_url=f"{server.url}/archive", cache=False, delay=0)
        server.reading = ReadOptions(download=download)
        yield server


# Playwright keeps an event loop running, which the tests of other modules must not meet.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("SAMESTORY_REQUIRE_BROWSER") else pytest.skip
        give_up(f"There is no browser: none of {', '.join(BROWSERS)} is on the PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=[*QUIET, "--no-proxy-server"]
        )


@pytest.fixture
def page(browser, serve):
    """The test fails on any console error, and on any request that is not for this machine.

    It asks for `serve` so as to close first: a server that stops cuts off the page's last requests.
    """
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with browser.new_context() as context:
        page = context.new_page()
        page.errors, requests = [], []
        page.on("console", lambda m: m.type == "error" and page.errors.append(m.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert page.errors == []
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "file:"))] == []
