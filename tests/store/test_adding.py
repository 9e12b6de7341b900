import random
from datetime import UTC, datetime, timedelta

import pytest

import samestory
from samestory import InputError, Store
from samestory.errors import NotFoundError
from samestory.store.ingest import batches
from samestory.store.search import vectors

WALL = "We use cookies to improve your experience. By continuing you accept all cookies."
BODIES = [
    "A lorry shed its load of apples on the bypass on Monday, closing it for six hours.",
    "The choir won a national prize in Cardiff, beating eleven others from across the land.",
    "Councillors voted to close the swimming pool, which has lost money for nine years.",
    "A rare heron has nested by the reservoir, drawing birdwatchers from three counties.",
]


def test_one_batch_gives_the_rows_of_cluster(filled, examples, groups):
    expected = list(samestory.cluster(examples.values()).rows())
    assert groups(filled.rows()) == groups(expected)
    numbered = dict.fromkeys(("story", "storyline", "lead"))
    for row, other in zip(filled.rows(), expected, strict=True):
        assert row | numbered == other | numbered


@pytest.mark.parametrize("seed", range(3))
def test_stories_keep_their_ids_in_any_order_of_arrival(store, examples, groups, check, seed):
    rows = random.Random(seed).sample(list(examples.values()), len(examples))
    given_out = {}
    for start in range(0, len(rows), 4):
        given_out |= {o.id: o.story for o in store.add(rows[start : start + 4]).outcomes}
    check(store)
    assert all(store.story(story).id == store.member(id_).story for id_, story in given_out.items())
    whole = groups(samestory.cluster(rows).rows())
    assert sum(group in whole for group in groups(store.rows())) >= len(whole) - 2
    assert store.member("a34").copy_of == "a31"


def test_a_copy_that_was_cut_short_is_a_reprint(store, examples):
    whole = examples["a31"]
    cut = {"id": "cut", "title": whole["title"], "text": whole["text"][: len(whole["text"]) // 3]}
    store.add([whole, cut])
    assert store.member("cut").copy_of == "a31"


def test_events(store, examples):
    def events(id_):
        return [(e.event, e.size, e.articles, e.lang) for e in store.add([examples[id_]]).events]

    assert events("a31") == [("new_story", 1, ["a31"], None)]
    assert events("a34") == [("story_grew", 2, ["a34"], None)]
    assert events("a32") == [("story_grew", 3, ["a32"], None), ("new_language", 3, ["a32"], "nl")]
    assert events("a32") == []


def test_when_stories_merge_the_older_id_survives(tmp_path, examples, check):
    with Store(tmp_path / "news.db", strictness=0.9999) as store:
        first, second = (store.add([examples[i]]).outcomes[0].story for i in ("a05", "a06"))
    assert first < second
    with Store(tmp_path / "news.db", strictness=0.5) as store:
        merged, *_ = store.add([examples["a02"]]).events
        assert (merged.event, merged.story, merged.merged) == ("stories_merged", first, [second])
        assert (store.story(second).id, store.story(second).size) == (first, 3)
        check(store)


def test_adding_again_changes_nothing(filled, examples):
    before = list(filled.rows())
    added = filled.add(examples.values())
    assert (added.counts, added.events) == ({"unchanged": 40}, [])
    assert list(filled.rows()) == before


def test_tracking_parameters_make_no_new_article(store):
    row = {"title": "Heron nests by the reservoir", "url": "https://vale.example/heron?page=2"}
    store.add([row])
    assert store.add([row | {"url": row["url"] + "&utm_source=mail"}]).counts == {"unchanged": 1}
    assert store.add([row | {"url": row["url"] + "1"}]).counts == {"added": 1}


def test_an_update_stays_in_its_story_and_another_report_is_no_update(filled, examples, check):
    for id_ in ("a02", "a14"):
        story, text = filled.member(id_).story, examples[id_]["text"] + " 2025."
        [outcome] = filled.add([examples[id_] | {"text": text}]).outcomes
        assert (outcome.status, outcome.story, filled.article(id_).text) == ("updated", story, text)
    headline = filled.story(story).headline
    [outcome] = filled.add([examples["a31"] | {"id": "a14"}]).outcomes
    assert (outcome.status, outcome.story) == ("added", filled.member("a32").story)
    assert (filled.story(story).headline, len(filled)) == (headline, 41)
    check(filled)


def test_a_wall_or_a_bare_headline_does_not_replace_an_article(filled, examples):
    rows = [{"id": "a02", "text": WALL}, {"id": "a05", "title": examples["a05"]["title"]}]
    assert [o.status for o in filled.add(rows).outcomes] == ["problem", "unchanged"]
    assert all(filled.article(id_).text == examples[id_]["text"] for id_ in ("a02", "a05"))


def test_each_row_has_an_outcome(store, check):
    rows = [
        {"id": "007", "text": BODIES[0]},
        {"id": 7, "text": WALL},
        {"id": "007", "text": BODIES[0] + " Nobody was hurt."},
    ]
    assert [(o.id, o.status) for o in store.add(rows).outcomes] == [
        ("007", "superseded"),
        (7, "problem"),
        ("007", "added"),
    ]
    assert [(row["id"], row["story"]) for row in store.rows()] == [("007", 1), (7, None)]
    assert store.add([{"id": "7", "text": BODIES[2]}]).counts == {"added": 1}
    assert (store.add([]).outcomes, len(store)) == ([], 2)
    check(store)


def test_odd_values_are_kept(store):
    row = {"id": "a\ud83d", "title": BODIES[0], "source": "V\ud83d", "tags": ["=1", {"n": None}]}
    store.add(
        [
            row | {"published": datetime.now(UTC) + timedelta(days=400)},
            {"id": 10**30, "title": BODIES[1]},
        ]
    )
    first, second = store.rows()
    assert (first["tags"], bool(first["published"]), second["id"]) == (row["tags"], True, 10**30)
    assert store.totals().last <= datetime.now(UTC)


def test_boilerplate_is_stripped_when_articles_come_one_by_one(store, check):
    footer = "\nPrinted in the valley since 1902 by the Ashby family."
    for n, body in enumerate(BODIES):
        store.add([{"id": n, "title": "Voice of the Valley", "text": body + footer, "source": "V"}])
    assert [(a.title, a.text) for a in map(store.article, range(4))] == [(b, b) for b in BODIES]
    assert store.stories().total == 4
    assert not store.search("Ashby")
    check(store)


def test_many_articles_in_small_cells_and_batches(store, headlines, check, monkeypatch):
    monkeypatch.setattr(batches, "ARTICLES_IN_A_BATCH", 150)
    monkeypatch.setattr(vectors, "_CELL_SIZE", 40)
    monkeypatch.setattr(vectors, "_LARGEST_CELL", 80)
    rows, saved = headlines(400), []
    same = [{"id": f"s{n}", "title": BODIES[0]} for n in range(200)]
    added = store.add(rows[::2] + same + rows[1::2], on_saved=saved.append)
    assert [len(batch.outcomes) for batch in saved] == [150] * 4
    story = {outcome.id: outcome.story for outcome in added.outcomes}
    assert all(story[n] == story[n + 1] for n in range(0, 400, 2))
    largest = store.stories()[0]
    assert (largest.size, largest.independent_reports) == (200, 1)
    check(store)


def test_removing(filled, check):
    story, alone = filled.member("a31").story, filled.member("a14").story
    assert filled.remove(["a31", "a14"]) == 2
    assert (filled.story(story).size, filled.member("a34").copy_of) == (3, None)
    with pytest.raises(NotFoundError):
        filled.story(alone)
    with pytest.raises(NotFoundError, match="a31"):
        filled.remove(["a02", "a31"])
    with pytest.raises(InputError, match="datetime"):
        filled.remove(["a02"], before="2025-05-13")
    assert filled.remove(before=datetime(2025, 5, 13)) == 8
    assert not filled.search("Izmir")
    check(filled)
    highest = max(story.id for story in filled.stories())
    assert filled.remove(before=datetime.now(UTC)) == 30
    assert filled.add(BODIES[:1]).outcomes[0].story > highest
