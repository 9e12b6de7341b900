"""Review, splitting and merging in a real browser."""

import random
import string

import pytest
from browsing import click, settled, visit
from playwright.sync_api import expect

TEXT = (
    "The Skarvoy ferry sailed again on Tuesday, nine days after its rudder jammed off Holm Point. "
    "Divers from Kirkwall replaced a bearing, and the harbour master cleared the ship at dawn."
)


def press(page, key):
    page.wait_for_function("() => document.activeElement.matches('.item')")
    settled(page)
    with page.expect_navigation():
        page.keyboard.press(key)


def focused_item(page):
    return int(page.locator(".item:focus [name=item]").input_value())


@pytest.fixture
def crowded(serve):
    """One story of 25 reports, all doubted but its lead, the latest the most."""
    chance = random.Random(1)

    def words():
        return " ".join("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(9))

    client = serve(
        {"id": f"r{n}", "title": words().title(), "published": f"2025-06-03T08:{n:02}Z"}
        for n in range(26)
    )
    store = client.store
    for n in range(1, 25):
        if (own := store.member(f"r{n}").story) != (story := store.member("r0").story):
            store.merge(story, own)
    with store.database.writing() as db:
        db.execute("DELETE FROM review_items")
        db.execute("DELETE FROM placements")
        db.execute(
            "INSERT INTO review_items (kind, a, link, doubt, story, is_open) "
            "SELECT 'member', key, 0.4, key / 100.0, story, 1 FROM articles "
            "WHERE story = ?1 AND key != (SELECT lead FROM stories WHERE id = ?1)",
            (store.member("r0").story,),
        )
    return client


def test_review_from_the_keyboard(page, doubtful):
    store = doubtful.store
    before, second = store.totals().stories, store.review(kind="merge")[1]
    visit(page, doubtful, "review?kind=merge")
    expect(page.locator(".item").first).to_be_focused()
    expect(page.locator(".item .excerpt").first).to_be_visible()
    expect(page.locator(".item .evidence .chip").first).to_be_visible()
    page.keyboard.press("j")
    press(page, "m")
    assert store.totals().stories == before - 1
    expect(page.locator(".decision")).to_contain_text(second.a.title)
    press(page, "u")
    expect(page.get_by_role("status")).to_contain_text("undone")
    assert (store.totals().stories, focused_item(page)) == (before, second.id)
    press(page, "r")
    assert [decision.kind for decision in store.decisions()] == ["confirm"]


def test_a_second_tab_is_told_what_happened_and_led_back(page, doubtful):
    store, other = doubtful.store, page.context.new_page()
    for tab in (page, other):
        visit(tab, doubtful, "review?kind=merge")
    click(page, "Keep apart")
    click(other, "Merge")
    expect(other.get_by_role("alert")).to_contain_text("in the meantime someone kept “")
    assert [decision.kind for decision in store.decisions()] == ["confirm"]
    click(other, "Back to where you were", "link")
    assert focused_item(other) == focused_item(page)


def test_a_request_that_comes_twice_applies_once_and_a_stale_one_gets_409(doubtful):
    queue = doubtful.get("/api/review?kind=merge").json()
    item, seen = queue["items"][0], queue["revision"]
    asked = {"story": item["story"]["id"], "other": item["other"]["id"], "seen": seen}
    for _ in range(2):
        text = doubtful.post("/review/merge", data=asked, follow_redirects=True).text
    assert "You merged" in text
    assert "done already" in text
    assert doubtful.post("/api/review/merge", json=asked).json()["repeated"]
    stale = doubtful.post("/api/review/confirm", json={"item": item["id"], "seen": seen})
    assert (stale.status_code, len(doubtful.store.decisions())) == (409, 1)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_double_click_or_a_held_key_does_not_decide_the_next_item(browser, crowded, scripts):
    with browser.new_context(java_script_enabled=scripts) as context:
        page = context.new_page()
        # The page's pause is stopped at its start, so that a slow machine changes nothing.
        session = context.new_cdp_session(page)
        session.send("Animation.enable")
        session.send("Animation.setPlaybackRate", {"playbackRate": 0})
        visit(page, crowded, "review")
        before = len(crowded.store.decisions(limit=99))
        with page.expect_navigation():
            page.get_by_role("button", name="Keep together").first.click(force=True)
        box = page.locator("#here").get_by_role("button", name="Keep together").bounding_box()
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        page.locator("#here").focus()
        page.keyboard.down("r")
        session.send("Animation.setPlaybackRate", {"playbackRate": 1})
        page.wait_for_timeout(700)
        page.keyboard.down("r")
        page.wait_for_timeout(200)
    assert len(crowded.store.decisions(limit=99)) == before + 1


def test_the_place_is_kept_by_item_with_the_undo_beside_it(page, crowded):
    page.set_viewport_size({"width": 360, "height": 640})
    items = crowded.store.review(limit=30)
    visit(page, crowded, "review?page=2")
    crowded.store.remove([ahead.a.id for ahead in items[:3]])
    page.keyboard.press("j")
    press(page, "r")
    assert focused_item(page) == items[22].id
    expect(page.get_by_role("status").get_by_role("button", name="Undo")).to_be_in_viewport()
    click(page, "Undo")
    assert focused_item(page) == items[21].id


def test_a_split_ticks_the_doubted_article_keeps_ticks_and_returns(page, crowded):
    store = crowded.store
    doubted, following = store.review()[1], store.review()[2]
    visit(page, crowded, "review")
    page.keyboard.press("j")
    press(page, "s")
    ticked = page.locator("[type=checkbox]:checked")
    expect(ticked).to_have_value(doubted.a.id)
    expect(ticked).to_be_in_viewport()
    click(page, "Previous")
    page.locator("[value=r3]").check()
    click(page, "Next")
    expect(ticked).to_have_value(doubted.a.id)
    click(page, "Move to a new story")
    moved = store.story(store.decisions()[0].other).members
    assert {member.article.id for member in moved} == {"r3", doubted.a.id}
    assert focused_item(page) == following.id
    expect(page.get_by_role("status")).to_contain_text("You moved “")


def test_a_reprint_is_read_and_split_off_though_ids_repeat(page, serve):
    client = serve()
    ferry = {"title": "Ferry to Skarvoy resumes after rudder repair", "text": TEXT}
    german = {"title": "Fähre nach Skarvoy fährt wieder", "source": "Blatt"}
    client.store.add([ferry | {"id": 1, "source": "Alpha", "published": "2025-06-03T08:00Z"}])
    client.store.add([ferry | {"id": 2, "source": "Beta", "published": "2025-06-03T09:00Z"}])
    client.store.add([german | {"id": 1, "published": "2025-06-03T10:00Z"}])
    story = client.store.member(2).story
    if (other := client.store.member("1@3").story) != story:
        client.store.merge(story, other)
    visit(page, client, f"stories/{story}")
    report = page.locator("#articles > ol > li", has_text="1 reprint")
    expect(report.locator(".byline").first).to_contain_text("Alpha")
    report.get_by_text("1 reprint").click()
    click(page, "Read", "link", report.locator("details"))
    expect(page.locator("article")).to_contain_text("Beta")
    visit(page, client, f"stories/{story}?mode=split")
    click(page, "Move to a new story")
    assert "400" in page.errors.pop()
    click(page, "Back to where you were", "link")
    click(page, "Split…", "link")
    page.get_by_text("1 reprint").click()
    page.get_by_role("checkbox", name="Beta").check()
    click(page, "Move to a new story")
    assert client.store.story(client.store.member(2).story).size == 1
    click(page, "Undo")
    expect(page.locator(".counts")).to_contain_text("3 articles")


def test_a_story_is_merged_with_any_other(page, serve, examples):
    client = serve(examples)
    story, [hit] = client.store.member("a01").story, client.store.search("Rotterdam", limit=1)
    for wanted in ("Rotterdam", f"{client.base_url}stories/{hit.story.id}?page=1"):
        visit(page, client, f"stories/{story}")
        click(page, "Merge…", "link")
        page.get_by_role("searchbox").fill(wanted)
        click(page, "Find")
        click(page, f"Merge with story {hit.story.id}")
        assert client.store.story(hit.story.id).id == client.store.story(story).id
        click(page, "Undo")
    assert client.store.decisions() == []
