from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from mock_monitor import FeedSite, MailServer, Webhook
from mock_site import serving
from requests.adapters import HTTPAdapter
from typer.testing import CliRunner

from samestory import Monitor, Store
from samestory.cli.main import app
from samestory.sources.web import connection
from samestory.sources.web.options import ArchiveMode, DownloadOptions


@pytest.fixture(autouse=True)
def without_proxies(monkeypatch):
    monkeypatch.setattr(connection, "getproxies", dict)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Apprise knows the real addresses of chat services. What it sends there goes to the mock
    whose URL is put into this list, and without one the test fails."""
    send, stand_in = HTTPAdapter.send, []

    def send_nearby(adapter, request, **given):
        if urlsplit(request.url).hostname != "127.0.0.1":
            [request.url] = stand_in
        return send(adapter, request, **given)

    monkeypatch.setattr(HTTPAdapter, "send", send_nearby)
    return stand_in


@pytest.fixture
def examples(example_rows):
    return {row["id"]: row for row in example_rows}


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "news.db") as opened:
        yield opened


@pytest.fixture
def monitor(store):
    return Monitor(store, DownloadOptions(archive=ArchiveMode.OFF, delay=0))


@pytest.fixture
def command(store):
    """Runs a command on the store, in this process."""

    def run(*arguments):
        given = [*map(str, arguments), "--db", str(store.path)]
        return CliRunner().invoke(app, given, catch_exceptions=False)

    return run


@pytest.fixture
def site():
    with serving(FeedSite()) as server:
        yield server


@pytest.fixture
def webhook():
    with serving(Webhook()) as server:
        yield server


@pytest.fixture
def mail():
    server = MailServer()
    yield server
    with suppress(AssertionError):  # it was never started
        server.controller.stop()


@pytest.fixture
def trial():
    """A later stage of the examples' earthquake in Izmir."""
    return {
        "title": "Trial of Buca builder opens in Izmir",
        "text": "The builder of the apartment block in Buca that collapsed in May's Izmir "
        "earthquake went on trial on Monday. Prosecutors say he used sea sand in the concrete.",
        "published": "2025-07-14T09:00:00Z",
    }
