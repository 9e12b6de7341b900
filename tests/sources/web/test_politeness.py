from email.utils import formatdate

import anyio
import pytest

from samestory.sources.web import client, politeness
from samestory.sources.web.failures import DownloadError
from samestory.sources.web.options import DownloadOptions
from samestory.sources.web.politeness import Pace


class Clock:
    now = 0.0

    def time(self):
        return self.now

    monotonic = time

    async def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(politeness, "time", clock)
    monkeypatch.setattr(client, "time", clock)
    monkeypatch.setattr(politeness.anyio, "sleep", clock.sleep)
    return clock


def starts(clock, refusals):
    async def run():
        pace, times = Pace(gap=1), []
        for retry_after in refusals:
            async with pace.turn() as turn:
                times.append(clock.now)
                pace.answered() if retry_after is None else pace.refused(turn, retry_after)
        return times

    return anyio.run(run)


def test_requests_keep_their_gap(clock):
    assert starts(clock, [None] * 3) == [0, 1, 2]


@pytest.mark.parametrize(
    ("header", "pause"), [("30", 30), (formatdate(40, usegmt=True), 40), ("", 5), ("soon", 5)]
)
def test_retry_after_is_honoured_in_each_form(clock, header, pause):
    assert starts(clock, [header, None]) == [0, pause]


def test_a_site_that_keeps_refusing_is_given_up(clock):
    with pytest.raises(DownloadError, match="wants no request"):
        starts(clock, ["1"] * 4)


def test_crawl_delay_widens_the_gap(web, page, clock):
    web.serve("a.test/robots.txt", b"User-agent: *\nCrawl-delay: 7")
    web.fetch(*(web.serve(f"a.test/{n}", page()) for n in range(2)))
    assert clock.now == 14


def test_a_robots_file_that_asks_for_a_long_pause_is_not_taken_for_missing(web, page, clock):
    web.serve(
        "a.test/robots.txt", (503, {"Retry-After": "600"}, b""), b"User-agent: *\nDisallow: /"
    )
    url = web.serve("a.test/1", page())

    async def ask_twice():
        site = client.Client(DownloadOptions(archive_url=web.url("archive.test")))
        for reason in ("wants no request", "robots.txt forbids"):
            with pytest.raises(DownloadError, match=reason):
                await site.get(url, allow_private=False)
            clock.now += 700

    anyio.run(ask_twice)
    assert web.asked("a.test") == ["/robots.txt"] * 2
