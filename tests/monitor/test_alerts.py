import json
import random
from collections import Counter

import pytest

from samestory import InputError, Monitor, Store


@pytest.fixture
def add(store, examples):
    """Adds examples or rows, and gives the alerts that fire."""

    def add_rows(*rows):
        events = store.add([examples[row] if isinstance(row, str) else row for row in rows]).events
        return [event for event in events if event.event == "alert"]

    return add_rows


def test_it_fires_once_for_a_story_in_any_language(monitor, add, examples):
    add("a31")
    monitor.add_alert("quakes", "earthquake")
    [event] = add("a06", "a07")
    assert (event.alert, event.articles, event.matched[0]) == ("quakes", ["a06"], "زلزال")
    assert (event.outlets, event.links) == ([examples["a06"]["source"]], [examples["a06"]["url"]])
    assert add("a02") == add("a03", "a06") == []
    assert [event.articles for event in add("a21")] == [["a21"]]


def test_the_backlog_is_passed_over_unless_it_was_short_of_outlets(monitor, add):
    add("a02", "a05", "a21")
    monitor.add_alert("any", "earthquake")
    monitor.add_alert("two", "earthquake", min_outlets=2)
    assert add("a03") == []
    assert [(event.alert, len(event.outlets)) for event in add("a22")] == [("two", 2)]
    assert monitor.notices().total == 1


def test_a_new_version_fires_only_if_it_is_the_first_to_match(monitor, add, examples):
    bare = [examples[id_] | {"text": "", "description": ""} for id_ in ("a02", "a21", "a31")]
    add(bare[0])
    monitor.add_alert("news", "earthquake OR smoke")
    assert [event.articles for event in add(*bare[1:])] == [["a21"]]
    assert [event.articles for event in add("a02", "a21", "a31")] == [["a31"]]


def test_an_article_that_does_not_match_may_bring_the_last_outlet(monitor, add, examples):
    monitor.add_alert("wire", 'source:"Northsea Wire" cocoa', min_outlets=2)
    assert add("a31") == []
    again = examples["a31"] | {"id": "again", "url": None, "source": "NORTHSEA WIRE"}
    assert add(again | {"title": "Rotterdam cocoa warehouse destroyed by fire"}) == []
    assert [event.size for event in add("a34")] == [3]


def test_the_headline_is_in_the_readers_language_or_glossed(monitor, add, examples):
    monitor.add_alert("de", "Izmir", min_outlets=3, reader="German")
    monitor.add_alert("en", "Izmir", reader="en")
    [first] = add("a01")
    assert (first.headline, first.note[:6]) == (examples["a01"]["title"], "Gloss:")
    [second] = add("a02", "a05")
    assert (second.headline, second.note) == (examples["a05"]["title"], None)
    assert monitor.notices("en")[0].bulletin.headline == examples["a02"]["title"]


def test_a_merge_its_undoing_and_a_restart_fire_nothing(monitor, store, add, examples):
    monitor.add_alert("quakes", "earthquake")
    add("a31")
    [event] = add("a02")
    store.merge(event.story, store.member("a31").story)
    assert add(examples["a02"] | {"id": "reprint", "url": None, "source": "Evening Echo"}) == []
    store.undo()
    with Store(store.path) as again:
        assert "alert" not in [event.event for event in again.add([examples["a03"]]).events]
    assert monitor.notices().total == 1


def test_a_merge_by_hand_may_bring_the_last_outlet(monitor, store, add):
    monitor.add_alert("two", "cocoa", min_outlets=2)
    add("a31", "a33")
    store.merge(store.member("a31").story, store.member("a33").story)
    assert [notice.article for notice in monitor.notices()] == ["a31"]


@pytest.mark.parametrize("seed", range(3))
def test_in_any_order_each_story_fires_once(monitor, store, add, examples, seed):
    monitor.add_alert("all", "-xyzzy OR earthquake", min_outlets=2)
    rng, ids, fired = random.Random(seed), list(examples), []
    rng.shuffle(ids)
    while ids:
        size = rng.randint(1, 12)
        fired += add(*ids[:size])
        del ids[:size]
    stories = Counter(store.story(event.story).id for event in fired)
    assert stories == {story.id: 1 for story in store.stories(limit=99) if len(story.sources) > 1}


def test_a_followed_storyline_fires_for_each_new_story(monitor, store, add, trial):
    add("a02", "a31")
    quake = store.member("a02").story
    monitor.add_alert("Izmir", storyline=quake)
    assert add("a05", "a34") == []
    [event] = add(trial)
    assert event.headline == trial["title"]
    assert event.story != quake


def test_removed_articles_leave_no_word_and_no_delivery(monitor, store, add, webhook, tmp_path):
    monitor.add_alert("herons", "heron", notify=webhook.url)
    rows = [{"id": "h", "title": "Heron nests at Zyxwick reservoir", "source": "Qwertz Post"}]
    add(*rows)
    store.remove("h")
    add(*rows)
    store.remove_import(store.imports()[0].id)
    assert (monitor.notices().total, monitor.deliver()) == (0, 0)
    with store.database.reading() as db:
        assert db.execute("SELECT count(*) FROM notices").fetchone() == (0,)
    store.close()
    assert b"Zyxwick" not in store.path.read_bytes()


def test_removing_the_article_that_matched_loses_and_repeats_nothing(monitor, store, add, webhook):
    monitor.add_alert("quakes", "earthquake", notify=webhook.url)
    add("a02")
    add("a06")
    store.remove("a02")
    assert add("a03") == []
    monitor.deliver()
    assert [event["articles"] for event in webhook.received[0]["alerts"]] == [["a06"]]


def test_an_undone_import_takes_back_the_alerts_that_only_it_met(monitor, store, add, webhook):
    add("a31")
    monitor.add_alert("dutch", "lang:nl", notify=webhook.url)
    [event] = add("a32")
    assert event.size == 2
    store.remove_import(store.imports()[0].id)
    assert (monitor.notices().total, monitor.deliver()) == (0, 0)
    assert len(add("a32")) == 1


def test_what_is_unread(monitor, add):
    monitor.add_alert("quakes", "earthquake")
    add("a02")
    [seen] = monitor.notices(unread=True)
    add("a21")
    assert monitor.mark_read(up_to=seen.id) == 1
    assert [notice.article for notice in monitor.notices(unread=True)] == ["a21"]
    assert monitor.alerts()[0].unread == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"name": "x", "query": '"open'}, "not closed"),
        ({"name": "x", "query": "?!"}, "no word"),
        ({"name": "x"}, "either a query or a storyline"),
        ({"name": " ", "query": "fire"}, "needs a name"),
        ({"name": "taken", "query": "flood"}, "Another alert is named"),
        ({"name": "x", "storyline": 9}, "no storyline 9"),
        ({"name": "x", "query": "fire", "reader": "Elvish"}, "not a language"),
        ({"name": "x", "query": "fire", "notify": "nowhere://hunter2"}, "no destination"),
    ],
)
def test_a_bad_alert_is_refused_and_not_kept(monitor, arguments, cause):
    monitor.add_alert("taken", "fire")
    with pytest.raises(InputError, match=cause) as refusal:
        monitor.add_alert(**arguments)
    assert "hunter2" not in str(refusal.value)
    assert len(monitor.alerts()) == 1


def test_the_commands(command, store, webhook, examples_folder):
    command("alerts", "add", "quakes", "earthquake", "--min-outlets", "4", "--notify", webhook.url)
    printed = command("add", examples_folder / "articles.jsonl", "--offline", "--events").stdout
    events = [e for e in map(json.loads, printed.splitlines()) if e["event"] == "alert"]
    stories = {store.member(id_).story for id_ in ("a02", "a21")}
    assert {(event["alert"], event["story"]) for event in events} == {
        ("quakes", s) for s in stories
    }
    assert len(webhook.received) == 1
    listed = command("alerts", "list").output + command("alerts", "list", "--json").output
    assert "2 unread" in listed
    assert "s3cr3t" not in listed
    command("alerts", "remove", "quakes")
    assert Monitor(store).alerts() == Monitor(store).destinations() == []
