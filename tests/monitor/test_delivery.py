import json
import stat
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from mock_monitor import eventually

from samestory.monitor import delivery
from samestory.monitor.schedule import Daily


@contextmanager
def running(store, *arguments):
    command = [sys.executable, "-m", "samestory", *arguments, "--db", store.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def test_dead_receivers_lose_nothing_and_get_one_message(
    monitor, store, examples, webhook, mail, caplog
):
    monitor.add_alert("quakes", "earthquake", reader="en", notify=webhook.url)
    monitor.add_destination(mail.url)
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o600
    webhook.status = 503
    for id_ in ("a02", "a21"):
        store.add([examples[id_]])
        assert monitor.deliver() == 0
    assert [(each.waiting, each.error[:20]) for each in monitor.destinations()] == [
        (2, "it answered HTTP 503"),
        (2, "it could not be reac"),
    ]
    ours = [record.getMessage() for record in caplog.records if record.name == "samestory"]
    assert len(ours) == 2
    assert "s3cr3t" not in str(ours)

    webhook.status = 200
    mail.controller.start()
    assert (monitor.deliver(), monitor.deliver()) == (2, 0)
    [posted], [letter] = webhook.received, mail.received
    assert set(webhook.paths) == {"/hook/s3cr3t?sig=a%2Fb"}
    assert [event["articles"] for event in posted["alerts"]] == [["a02"], ["a21"]]
    assert letter["Subject"].startswith("quakes, 2 stories: Earthquake")
    for body in (posted["message"], letter.get_body(["html"]).get_content()):
        assert all(
            examples[id_][part] in body for id_ in ("a02", "a21") for part in ("title", "url")
        )


def test_a_flood_becomes_few_messages(monitor, store, examples, webhook):
    monitor.add_alert("all", "-xyzzy", notify=webhook.url)
    for id_ in ("a02", "a04", "a09", "a12", "a14", "a17", "a21", "a25", "a26", "a31"):
        store.add([examples[id_]])
        delivery.deliver(store, paced=True)
    assert len(webhook.received) <= 6
    monitor.deliver()
    assert sum(message["total"] for message in webhook.received) == 10
    assert webhook.received[-1]["total"] >= 4


def test_a_kill_between_the_add_and_the_delivery_loses_nothing(
    monitor, store, site, examples, webhook
):
    monitor.add_feeds(site.publish("/feed", examples["a02"]))
    monitor.add_alert("quakes", "earthquake", notify=webhook.url)
    killed = threading.Event()
    webhook.status, webhook.before_answering = 503, killed.wait
    watch = ("watch", "--no-fetch", "--archive", "off", "--delay", "0", "--every", "0.2")
    with running(store, *watch):
        eventually(lambda: webhook.paths)
    killed.set()
    eventually(lambda: monitor.destinations()[0].waiting == 1)

    with running(store, *watch) as process:
        eventually(lambda: monitor.destinations()[0].error)
        webhook.status = 200
        eventually(lambda: webhook.received)
        site.publish("/feed", examples["a02"], examples["a21"])
        printed = (json.loads(line) for line in process.stdout)
        assert (
            next(e for e in printed if e["event"] == "alert")["headline"]
            == examples["a21"]["title"]
        )
        eventually(lambda: webhook.received[1:])
    headlines = [event["headline"] for each in webhook.received for event in each["alerts"]]
    assert headlines == [examples[id_]["title"] for id_ in ("a02", "a21")]


def test_the_daily_brief_is_sent_once_and_covers_days_that_were_missed(
    monitor, store, examples, mail
):
    mail.controller.start()
    now = datetime.now(UTC)
    ago = {"a02": 60, "a31": 12, "a28": 0}
    store.add([examples[i] | {"published": now - timedelta(hours=h)} for i, h in ago.items()])
    at = f"{now - timedelta(hours=1):%H:%M}"
    monitor.schedule_brief(at, "UTC", name="Morning", notify=mail.url)
    assert monitor.deliver() == 0
    with store.database.writing() as db:
        db.execute("UPDATE alerts SET due = due - 3 * 86400")
    assert (monitor.deliver(), monitor.deliver()) == (1, 0)
    [letter] = mail.received
    assert letter["Subject"].startswith("Morning, ")
    body = letter.get_body(["plain"]).get_content()
    assert [id_ for id_ in ago if examples[id_]["title"] in body] == ["a02", "a31"]


def test_an_empty_brief_does_not_count_as_sent(monitor, store, webhook):
    monitor.schedule_brief("07:00", "UTC", notify=webhook.url)
    with store.database.writing() as db:
        db.execute("UPDATE alerts SET due = due - 86400")
    assert monitor.deliver() == 0
    assert [(each.waiting, each.last_sent) for each in monitor.destinations()] == [(0, None)]


def test_an_overdue_brief_waits_for_the_first_poll(monitor, store, site, examples, webhook):
    now = datetime.now(UTC)
    row = examples["a02"] | {"published": (now - timedelta(hours=3)).isoformat()}
    monitor.add_feeds(site.publish("/feed", row))
    monitor.schedule_brief(f"{now - timedelta(hours=1):%H:%M}", "UTC", notify=webhook.url)
    with store.database.writing() as db:
        db.execute("UPDATE alerts SET due = due - 86400")
    assert delivery.deliver(store, paced=True) == 0
    with closing(monitor.follow(fetch=False)) as polls:
        next(polls)
        [posted] = eventually(lambda: webhook.received)
    assert row["title"] in posted["message"]


@pytest.mark.parametrize(
    ("at", "after", "expected"),
    [
        ("07:00", "2026-03-28T06:00Z", "2026-03-29T05:00Z"),
        ("07:00", "2026-10-24T05:00Z", "2026-10-25T06:00Z"),
        ("02:30", "2026-03-28T01:30Z", "2026-03-29T01:30Z"),
        ("02:30", "2026-10-25T00:30Z", "2026-10-26T01:30Z"),
    ],
)
def test_a_daily_time_keeps_to_the_clock(at, after, expected):
    daily, after = Daily.parse(at, "Europe/Berlin"), datetime.fromisoformat(after)
    assert daily.after(after) == datetime.fromisoformat(expected)
    assert daily.before(daily.after(after)) == after
