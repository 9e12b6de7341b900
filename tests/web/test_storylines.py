"""The storyline pages in a real browser, and their routes in the API."""

import affairs
import pytest
from playwright.sync_api import expect

from samestory import Store


@pytest.fixture
def server(serve, tmp_path):
    with Store(tmp_path / "news.db", strictness=0.99999) as store:
        store.add(affairs.fragmented())
    return serve()


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def line_of(server, id_):
    return server.store.context(server.store.member(id_).story).storyline.id


def test_a_reader_follows_an_affair_from_the_list_to_a_story(page, server):
    page.goto(str(server.base_url))
    click(page, "Storylines", "link")
    expect(page.locator("article")).to_have_count(2)
    click(page, "Veltrano", "link")
    expect(page.get_by_role("img", name="Articles per day")).to_be_visible()
    expect(page.locator(".volume .name")).to_contain_text(["English", "German", "Spanish"])
    expect(page.locator("#turning-1")).to_contain_text("6 Jan 2025")
    click(page, "All stories", "link")
    click(page, "fires 15 engineers", "link")
    expect(page.locator(".context ol").first).to_contain_text("apologises to Congress")
    expect(page.locator(".context ol").last).to_contain_text("fined $900 million")


def test_fragments_are_merged_and_stories_moved_with_undo(page, server):
    ferry, store = line_of(server, "ferry0"), server.store
    page.goto(f"{server.base_url}storylines/{ferry}")
    with page.expect_navigation():
        page.locator(".fragments > li", has_text="faces manslaughter").get_by_role("button").click()
    assert store.member("fragment").story == store.member("ferry3").story
    click(page, "Undo")
    assert store.member("fragment").story != store.member("ferry3").story

    first = store.storyline(ferry).stories[0].story
    click(page, "Move out")
    expect(page.get_by_role("status")).to_contain_text("out of the storyline")
    assert store.context(first).storyline.id != ferry
    click(page, "Undo")
    assert store.context(first).storyline.id == ferry

    school = f"{server.base_url}stories/{store.member('school0').story}"
    page.get_by_label("Its number, or the address").fill(school)
    click(page, "Move it here")
    assert line_of(server, "school0") == ferry
    page.goto(school)
    page.get_by_text("Move this story").click()
    click(page, "Move it out")
    expect(page.locator(".context")).to_contain_text("This story stands alone")


@pytest.mark.parametrize("path", ["", "/{}", "/{}?view=all"])
def test_the_pages_fit_a_phone_and_show_text_as_text(page, server, hostile, path):
    ferry = line_of(server, "ferry0")
    story = server.store.add(hostile).outcomes[0].story
    if server.store.context(story).storyline.id != ferry:
        server.store.move(story, ferry)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{server.base_url}storylines{path.format(ferry)}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("window.hacked") is None


def test_a_mistyped_story_is_refused_in_words(server):
    form = {"story": "the ferry one", "storyline": line_of(server, "ferry0")}
    answer = server.post("/storylines/move-in", data=form)
    assert (answer.status_code, "Give the story by its number" in answer.text) == (400, True)
    assert server.get("/storylines/999").status_code == 404


def test_the_api_lists_shows_and_moves(server):
    listed = server.get("/api/storylines", params={"min_stories": 2}).json()
    recall, story = listed["items"][0]["id"], server.store.member("lettuce0").story
    assert (listed["total"], recall) == (2, line_of(server, "recall0"))
    assert server.post("/api/review/move", json={"story": story}).status_code == 422
    moved = server.post("/api/review/move", json={"story": story, "storyline": recall})
    assert moved.json()["kind"] == "move_in"
    shown = server.get(f"/api/storylines/{story}").json()
    assert (shown["id"], sum(cell["articles"] for cell in shown["volume"])) == (recall, 10)
    around = server.get(f"/api/stories/{story}/context").json()
    assert around["by_hand"] and around["before"] and around["after"]
    server.post("/api/review/undo")
    assert server.get(f"/api/storylines/{story}").json()["story_count"] == 1
