"""Feeds, alerts and the brief on the site and through the API."""

import re
from datetime import timedelta
from html import unescape

import feedparser
import httpx
import pytest
from mock_monitor import FeedSite, Webhook, eventually
from mock_site import serving
from playwright.sync_api import expect

from samestory import Monitor
from samestory.sources.options import ReadOptions
from samestory.sources.web.options import ArchiveMode, DownloadOptions

TOKEN = "a-token-of-enough-length"
ONLINE = ReadOptions(download=DownloadOptions(archive=ArchiveMode.OFF, cache=False, delay=0))


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with serving(FeedSite()) as server:
        yield server


@pytest.fixture
def rows(examples):
    return {row["id"]: row for row in examples}


def test_from_a_feed_to_an_alert_in_a_browser(serve, page, site, rows):
    every = timedelta(seconds=0.3)
    client = serve([rows["a02"]], ONLINE, allow_private=True, token=TOKEN, every=every)
    page.goto(f"{client.base_url}login")
    page.errors.clear()  # the sign-in page comes with a 401
    page.get_by_label("The token").fill(TOKEN)
    page.keyboard.press("Enter")
    page.get_by_role("searchbox").fill("earthquake")
    page.keyboard.press("Enter")
    expect(page.get_by_alt_text("Chart of the matching")).to_have_js_property("naturalWidth", 260)
    page.get_by_role("button", name="Alert me").click()
    expect(page.get_by_text("Nothing yet")).to_be_visible()

    page.get_by_role("link", name="Feeds", exact=True).click()
    page.get_by_label("A site, a feed").fill(site.publish("/feed", rows["a05"]) + "?token=hunter2")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("heading", name="Wire")).to_be_visible()
    assert "hunter2" not in page.content()
    with serving(Webhook()) as webhook:
        Monitor(client.store).add_destination(webhook.url)
        site.publish("/feed", rows["a05"], rows["a22"])
        eventually(lambda: webhook.received)

    page.reload()
    page.get_by_role("link", name=re.compile(r"Alerts ?1 unread")).click()
    expect(page.locator(".entries > li")).to_have_text([re.compile("Unread.*Terremoto", re.DOTALL)])
    assert "s3cr3t" not in page.content()
    page.get_by_role("button", name="Mark all as read").click()
    expect(page.get_by_role("link", name="Unread (0)")).to_be_visible()
    page.get_by_role("link", name="Brief", exact=True).click()
    expect(page.get_by_role("link", name=rows["a22"]["title"])).to_be_visible()

    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.errors.clear()
    client.cookies.update(cookies)
    assert client.get("/alerts").status_code == 401


def test_a_feed_reader_needs_no_token_and_its_key_opens_one_feed(serve, rows, hostile):
    client = serve(token=TOKEN)
    client.headers["Authorization"] = f"Bearer {TOKEN}"
    made = client.post("/api/alerts", json={"name": "<b>", "query": "earthquake OR ferry"}).json()
    client.store.add([rows["a02"], rows["a31"], *hostile])
    pages = client.get("/alerts", params={"alert": made["id"]}).text + client.get("/?q=cocoa").text
    assert TOKEN not in pages
    assert "<script>window" not in pages + client.get("/brief").text
    alerts, stories = (
        unescape(re.search(rf'"/({name}\.atom\?[^"]+)"', pages)[1])
        for name in ("alerts", "stories")
    )

    with httpx.Client(base_url=client.base_url, trust_env=False) as reader:
        feeds = [feedparser.parse(reader.get(path).content) for path in (alerts, stories)]
        assert [(feed.bozo, feed.version) for feed in feeds] == [(False, "atom10")] * 2
        assert {entry.title for entry in feeds[0].entries} == {
            rows["a02"]["title"],
            client.store.article(hostile[0]["id"]).title,
        }
        [fire] = feeds[1].entries
        assert fire.link == rows["a31"]["url"]
        client.store.add([rows["a34"]])
        assert [e.id for e in feedparser.parse(reader.get(stories).content).entries] == [fire.id]

        key = stories.rpartition("key=")[2]
        assert key not in reader.get(stories).text
        for path in ("/stories.atom?", "/stories.atom?q=ferry&", "/alerts.atom?", "/?q=cocoa&"):
            assert reader.get(f"{path}key={key}").status_code == 401


def test_feeds_from_the_site_stay_off_private_addresses(serve, site, rows):
    client, feed = serve((), ONLINE), site.publish("/feed", rows["a02"])
    answer = client.post("/api/feeds", json={"address": feed})
    assert (answer.status_code, "private address" in answer.text) == (403, True)
    outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in (feed, "file:///feed.xml"))
    added = client.post("/feeds", files={"opml": ("feeds.opml", f"<opml>{outlines}</opml>")})
    assert added.headers["Location"] == "/feeds?added=1"
    Monitor(client.store, ONLINE.download).poll()
    [listed] = client.get("/api/feeds").json()
    assert "private address" in listed["last_error"]
    assert site.asked() == []
    assert feed in client.get("/feeds.opml").text
    assert client.delete(f"/api/feeds/{listed['id']}").is_success
    assert client.post("/feeds", files={"opml": ("a.opml", "a,b")}).status_code == 400


def test_the_api(serve, rows):
    client = serve([rows["a31"]])
    sent = {"name": "quakes", "query": "earthquake"}
    assert client.post("/api/alerts", json=sent | {"notify": "json://127.0.0.1"}).status_code == 422
    assert client.post("/api/alerts", json=sent | {"query": "(fire"}).status_code == 400
    assert client.post("/api/feeds", json={"address": "http://127.0.0.1/"}).status_code == 403
    made = client.post("/api/alerts", json=sent).json()
    events = client.post("/api/articles", json={"articles": [rows["a02"]]}).json()["events"]
    assert [event["alert"] for event in events if event["event"] == "alert"] == ["quakes"]
    [notice] = client.get("/api/notices", params={"unread": True}).json()["items"]
    assert notice["bulletin"]["headline"] == rows["a02"]["title"]
    assert "unread" in client.get("/feeds").text
    assert "unread" not in client.get("/feeds", headers={"Host": "other.example"}).text
    assert client.post("/api/notices/read").json() == 1
    assert client.get("/api/mentions", params={"q": "earthquake"}).json()["2025-05-12"] == 1
    [entry] = client.get("/api/brief", params={"until": "2025-05-12"}).json()["entries"]
    assert (entry["first"], entry["status"]) == (["Meridian Dispatch"], "new")
    assert rows["a31"]["title"] in client.get("/brief.md").text
    for path in ("/api/brief?since=x", "/brief?until=9999-12-31", "/brief?until=0001-01-01"):
        assert client.get(path).is_client_error
    assert client.delete(f"/api/alerts/{made['id']}").status_code == 204
    assert client.get("/alerts.atom", params={"alert": made["id"]}).status_code == 404


def test_following_a_storyline_twice_makes_one_alert(serve, rows):
    client = serve([rows["a02"]])
    storyline = client.store.member("a02").story
    assert 'action="/alerts"' in client.get(f"/storylines/{storyline}").text
    for _ in range(2):
        client.post("/alerts", data={"storyline": storyline, "name": "Izmir"})
    assert [alert["rule"]["storyline"] for alert in client.get("/api/alerts").json()] == [storyline]
