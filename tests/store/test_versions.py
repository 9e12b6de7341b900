"""Which rows are versions of a stored article, and what an update keeps."""

from datetime import UTC, date, datetime

import pytest

import samestory
from samestory import InputError

QUAKE = "Earthquake near Izmir kills three people and injures 120"
FERRY = "Ferry runs aground off Gotland with 180 people on board"
LEOPARD = "Snow leopard cubs are born at Helsinki zoo"
EXPORT = [
    QUAKE,
    "Fire destroys cocoa warehouse in Rotterdam port",
    "Leeds library recovers stolen medieval manuscript",
]
REWORDED = [
    "Three killed and 120 injured in earthquake near Izmir",
    "Cocoa warehouse in Rotterdam port destroyed by fire",
    "Stolen medieval manuscript returned to Leeds library",
]
LINK = "https://vale.example/news/1"
TEXT = "A block of flats fell in Buca on Monday, and the schools of Izmir stay shut for two days."


def feed(folder, *items):
    body = "".join(
        "<item>" + "".join(f"<{tag}>{text}</{tag}>" for tag, text in item.items()) + "</item>"
        for item in items
    )
    path = folder / "feed.rss"
    path.write_text(f'<rss version="2.0"><channel>{body}</channel></rss>', encoding="utf-8")
    return samestory.read(path, offline=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"title": QUAKE}, {"title": QUAKE.replace("three", "five")}),
        ({"title": QUAKE}, {"title": QUAKE, "text": TEXT}),
        ({"title": QUAKE, "text": TEXT}, {"title": QUAKE, "text": "It was felt on Samos."}),
        ({"title": QUAKE, "text": TEXT}, {"title": "Quake shakes Izmir", "text": TEXT + " More."}),
        ({"title": QUAKE, "url": LINK}, {"title": "Three dead in Izmir quake", "url": LINK}),
        (
            {"title": QUAKE, "url": LINK, "source": "A"},
            {"title": QUAKE, "url": LINK, "source": "B"},
        ),
    ],
)
def test_a_changed_report_is_a_version(store, old, new):
    [first], [second] = (store.add([row | {"id": 1}]).outcomes for row in (old, new))
    assert (second.status, second.story, len(store)) == ("updated", first.story, 1)
    assert [version.title for version in store.versions(1)] == [old["title"], new["title"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"title": QUAKE}, {"title": LEOPARD}),
        ({"title": QUAKE, "url": LINK}, {"title": LEOPARD, "url": LINK}),
        ({"title": QUAKE}, {"text": "Two snow leopards were born at Helsinki zoo on Friday."}),
        ({"title": QUAKE, "source": "A"}, {"title": QUAKE, "source": "B"}),
        ({"title": QUAKE, "url": LINK}, {"title": QUAKE, "url": "https://hill.example/1"}),
        ({"title": QUAKE, "date": "2022-01-05"}, {"title": QUAKE, "date": "2025-05-12"}),
        (
            {"title": QUAKE, "text": TEXT},
            {"title": "Izmir earthquake", "text": "Three died there."},
        ),
    ],
)
def test_another_article_with_the_same_id_is_kept_beside_it(store, check, old, new):
    store.add([old | {"id": 1}])
    [second] = store.add([new | {"id": "1"}]).outcomes
    assert (second.status, second.id) == ("added", "1")
    assert [row["id"] for row in store.rows()] == [1, "1"]
    assert store.add([old | {"id": 1}, new | {"id": "1"}]).counts == {"unchanged": 2}
    check(store)


def numbered(titles, **cells):
    return [{"id": n, "title": title, **cells} for n, title in enumerate(titles, 1)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (numbered(EXPORT), numbered(REWORDED)),
        (numbered(EXPORT[:1]), numbered(REWORDED[:1])),
        (numbered(EXPORT, source="Vale"), numbered(REWORDED)),
        (numbered(EXPORT, date="2025-05-12T08:00"), numbered(REWORDED, date="2025-05-12T08:00")),
        (numbered(EXPORT), numbered([f"{QUAKE} as rescuers dig through flats", *REWORDED[1:]])),
        (numbered(["", *EXPORT[1:]], source="Vale"), numbered(REWORDED)),
        (numbered(EXPORT), numbered(["", *REWORDED[1:]])),
        (numbered(["Briefing"], text=TEXT), numbered(["Briefing"], text=f"{LEOPARD} on Friday.")),
    ],
)
def test_exports_on_the_same_stories_that_both_number_from_1_are_both_kept(store, old, new):
    store.add(old)
    store.add(new)
    assert [row["title"] or "" for row in store.rows()] == [row["title"] for row in old + new]
    store.remove_import(1)
    store.remove_import(2)
    store.add(old + new)
    assert len(store) == len(old + new)


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Five dead after quake near Izmir"},
        {"source": "Vale Post"},
        {"date": "2025-12-05"},
        {"url": "https://hill.example/1"},
    ],
)
def test_an_id_that_finds_the_same_articles_again_is_trusted(store, change):
    rows = numbered(EXPORT, source="Vale", date="2025-05-12")
    rows[0]["url"] = LINK
    store.add(rows)
    store.add(numbered([LEOPARD, FERRY, "Heron nests by the reservoir"]))
    assert store.add([rows[0] | change, *rows[1:]]).counts == {"updated": 1, "unchanged": 2}
    other = rows[0] | {"title": "Omaha nurses end their strike"}
    assert store.add([other, *rows[1:]]).counts == {"added": 1, "unchanged": 2}


def test_an_id_that_is_no_row_number_is_trusted_until_it_names_two_articles(store):
    titles = [QUAKE, REWORDED[0], LEOPARD, "Izmir hit by deadly tremor; 120 hurt, three dead"]
    found = [store.add([{"id": "afp-77123", "title": title}]).outcomes[0] for title in titles]
    assert [each.status for each in found] == ["added", "updated", "added", "added"]


@pytest.mark.parametrize("field", ["id", "source", "published", "url"])
def test_the_same_rows_with_another_column_named_are_not_doubled(store, tmp_path, field):
    path = tmp_path / "rows.csv"
    path.write_text(
        "title,id,source,published,url,z_id,z_source,z_published,z_url\n"
        f"{QUAKE},1,Factiva,2025-06-01,https://db.example/1,d7,Vale,2025-05-12,{LINK}\n"
    )
    store.add(samestory.read(path, offline=True))
    before = store.article(1)
    again = store.add(samestory.read(path, columns={field: f"z_{field}"}, offline=True))
    assert (again.counts, len(store)) == ({"updated": 1}, 1)
    assert getattr(store.article(again.outcomes[0].id), field) != getattr(before, field)
    store.remove_import(again.import_id)
    assert store.article(1) == before


def test_either_of_two_articles_with_one_id_can_be_named(store):
    store.add([{"id": 1, "title": QUAKE}])
    [leopard] = store.add([{"id": 1, "title": LEOPARD}]).outcomes
    with pytest.raises(InputError, match=f"{leopard.ref} .Snow leopard"):
        store.remove(1)
    assert [store.article(row["ref"]).title for row in store.rows()] == [QUAKE, LEOPARD]
    store.remove(leopard.ref)
    assert store.article(1).title == QUAKE


def test_an_update_keeps_what_it_does_not_supply(store, tmp_path):
    row = {"id": "x", "title": QUAKE, "text": TEXT, "url": LINK, "source": "Vale", "desk": "Asia"}
    store.add([row | {"published": "2025-05-12T06:10"}])
    item = {"title": QUAKE, "link": LINK, "description": "Three died.", "source": "vale.example"}
    assert store.add(feed(tmp_path, item)).counts == {"updated": 1}
    assert store.add([{"id": "x", "title": QUAKE, "date": "2025-05-12", "desk": ""}]).counts == {
        "unchanged": 1
    }
    article = store.article("x")
    assert (article.text, article.description) == (TEXT, "Three died.")
    assert (article.source, article.extra) == ("Vale", {"desk": "Asia"})
    assert article.published == datetime(2025, 5, 12, 6, 10, tzinfo=UTC)


@pytest.mark.parametrize("field", ["id", "source", "published", "url", "description"])
def test_the_same_rows_with_one_more_column_named_are_not_doubled(store, tmp_path, field):
    cells = {
        "id": ("n1", "n2"),
        "source": ("Vale", "Hill"),
        "published": ("2025-05-12", "2025-05-13"),
        "url": (LINK, LINK + "0"),
        "description": ("Three died.", "All are safe."),
    }[field]
    path = tmp_path / "rows.csv"
    path.write_text(f"title,zzz\n{QUAKE},{cells[0]}\n{FERRY},{cells[1]}\n")
    store.add(samestory.read(path, offline=True))
    again = store.add(samestory.read(path, columns={field: "zzz"}, offline=True))
    assert (again.counts, len(store)) == ({"updated": 2}, 2)
    assert tuple(row["zzz"] for row in store.import_rows(1)) == cells


@pytest.mark.filterwarnings("ignore:Note")
def test_items_that_share_a_link_are_all_kept(store, tmp_path):
    titles = [QUAKE, QUAKE.replace("three", "five"), FERRY, LEOPARD]
    items = [{"title": title, "link": f"{LINK}#{n}", "guid": "1"} for n, title in enumerate(titles)]
    assert store.add(feed(tmp_path, *items[:3])).counts == {"added": 3}
    assert store.add(feed(tmp_path, *items[::-1])).counts == {"added": 1, "unchanged": 3}
    assert len({row["id"] for row in store.rows()}) == 4


def test_the_posts_of_a_live_blog_are_kept_when_they_come_one_by_one(store, tmp_path):
    for post, title in enumerate((QUAKE, REWORDED[0])):
        store.add(feed(tmp_path, {"title": title, "link": f"{LINK}#post-{post}"}))
    assert len(store) == 2


def test_one_url_under_two_outlets_is_two_articles(store):
    for source in ("Vale Post", "Vale Shipping Blog", "The Vale Post"):
        store.add([{"title": FERRY, "url": LINK, "source": source}])
    assert [row["source"] for row in store.rows()] == ["The Vale Post", "Vale Shipping Blog"]


def test_an_item_whose_link_changes_is_stored_once(store, tmp_path):
    item = {"title": QUAKE, "pubDate": "Mon, 12 May 2025 06:10:00 GMT"}
    for poll in range(3):
        store.add(feed(tmp_path, item | {"link": f"{LINK}?poll={poll}"}))
    assert [row["url"] for row in store.rows()] == [f"{LINK}?poll=0"]


def test_what_cleaning_leaves_out_is_still_there(store):
    text = "We use cookies to improve your experience. By continuing you accept all cookies."
    store.add([{"id": 1, "title": QUAKE, "text": text, "published": date(2025, 5, 12)}])
    [version] = store.versions(1)
    assert (store.article(1).text, version.text) == ("", text)
    assert next(store.rows())["published"] == "2025-05-12"
