import gzip
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from datetime import date, datetime
from pathlib import Path

import affairs
import pytest
from typer.testing import CliRunner

from samestory import Store
from samestory.cli.main import app
from samestory.errors import ConflictError, InputError, NotFoundError
from samestory.store.storylines.packing import unpack
from samestory.stories.storylines.network import Network

ARTICLES = affairs.articles()


@pytest.fixture
def told(store):
    store.add(ARTICLES)
    return store


def story_of(store, id_):
    return store.member(id_).story


def line_of(store, id_):
    return store.context(story_of(store, id_)).storyline.id


def state(store):
    lines = [store.storyline(each.id) for each in store.storylines(limit=10**6)]
    return {line.id: (line.label, [entry.story for entry in line.stories]) for line in lines}


def consistent(store):
    sizes = {story.id: story.size for story in store.stories(limit=10**6)}
    lines = [store.storyline(each.id) for each in store.storylines(limit=10**6)]
    assert sorted(entry.story for line in lines for entry in line.stories) == sorted(sizes)
    for line in lines:
        own = [sizes[entry.story] for entry in line.stories]
        assert (line.story_count, line.size, line.largest.size) == (len(own), sum(own), max(own))
    with closing(sqlite3.connect(store.path)) as db:
        profiles = unpack([row[0] for row in db.execute("SELECT profile FROM story_profiles")])
        terms = Counter(int(id_) for each in profiles for id_ in each["ids"][: each["terms"]])
        assert dict(db.execute("SELECT * FROM term_frequencies")) == terms
        indexed = {row[0] for row in db.execute("SELECT storyline FROM storyline_keys")}
        assert indexed == {line.id for line in lines}


def test_storylines_grow_day_by_day_keep_their_ids_and_are_announced(store):
    events, given_out = [], {}
    for article in ARTICLES:
        events += [event for event in store.add([article]).events if event.storyline]
        given_out[article["id"]] = line_of(store, article["id"])
    consistent(store)
    found = [{"id": id_, "storyline": line_of(store, id_)} for id_ in given_out]
    assert affairs.groups(found, "storyline") == affairs.groups(ARTICLES, "affair")
    assert all(store.storyline(old).id == line_of(store, id_) for id_, old in given_out.items())
    own = [event for event in events if event.storyline == given_out["ferry0"]]
    assert [event.event for event in own] == ["new_storyline", "storyline_grew", "storyline_grew"]
    assert (own[-1].new_stories, own[-1].story_count) == ([story_of(store, "ferry4")], 4)
    assert "Skarvoy" in own[-1].label


def test_a_storyline_has_its_span_volume_and_stories_in_order(told):
    line = told.storyline(told.storylines()[0].id)
    assert "Veltrano" in line.label
    assert (line.size, line.days) == (9, "2025-01-06 to 2025-06-02")
    assert [entry.first for entry in line.stories] == sorted(e.first for e in line.stories)
    assert line.turning_points[0] == line.stories[0]
    volume = {(cell.day, cell.lang): cell.articles for cell in line.volume}
    assert (volume[date(2025, 1, 6), "en"], volume[date(2025, 1, 6), "de"]) == (2, 1)
    around = told.context(story_of(told, "ferry3"))
    assert [e.story for e in around.before] == [story_of(told, f"ferry{n}") for n in (0, 2)]
    assert [e.story for e in around.after] == [story_of(told, "ferry4")]


def test_a_reader_gets_headlines_in_their_language(store):
    store.add(row for row in ARTICLES if row["affair"] == "recall")
    [line] = store.storylines(reader="de")
    assert line.largest.headline.startswith("Veltrano Motors ruft")
    assert store.storylines(reader="es")[0].label != store.storylines()[0].label
    around = store.context(story_of(store, "recall3"), reader="de")
    assert [entry.headline for entry in around.before] == [line.largest.headline]
    for entry in store.storyline(line.id, reader="de").stories:
        story = store.story(entry.story, reader="de")
        assert (entry.headline, entry.note) == (story.headline, story.note)


def test_the_list_is_filtered(told):
    recall, ferry = line_of(told, "recall0"), line_of(told, "ferry0")
    assert [line.id for line in told.storylines(min_stories=2)] == [recall, ferry]
    assert [line.id for line in told.storylines(lang="es")] == [recall]
    assert [line.id for line in told.storylines(since=datetime(2025, 5, 25))] == [recall]
    week = told.storylines(since=datetime(2025, 2, 1), until=datetime(2025, 2, 12))
    assert [(line.id, line.size) for line in week][:2] == [(ferry, 3), (recall, 2)]
    assert (week.total, week[1].days) == (3, "2025-02-11")
    assert "apologises" in week[1].largest.headline
    assert not told.storylines(since=datetime(2031, 1, 1)).total
    with pytest.raises(NotFoundError, match="no storyline 999"):
        told.storyline(999)


def test_a_story_that_was_moved_out_stays_out_until_that_is_undone(store):
    store.add(row for row in ARTICLES if row["id"] not in ("ferry1", "ferry4"))
    ferry = line_of(store, "ferry0")
    decision = store.move(story_of(store, "ferry0"), None)
    store.add(ARTICLES)
    assert line_of(store, "ferry2") == ferry != line_of(store, "ferry0")
    assert store.context(story_of(store, "ferry0")).by_hand
    store.undo(decision.id)
    assert line_of(store, "ferry0") == ferry
    consistent(store)


def test_a_story_that_was_moved_in_takes_its_id_along(told):
    before, ferry, school = state(told), line_of(told, "ferry0"), line_of(told, "school0")
    decision = told.move(story_of(told, "school0"), ferry)
    assert told.storyline(school).id == ferry
    assert "into the storyline of “Ferry Skarvoy" in decision.in_words()
    told.undo()
    assert state(told) == before


def test_a_move_applies_once_and_never_overrules_an_unseen_one(told):
    story, seen = story_of(told, "ferry3"), told.revision
    told.move(story, None, seen=seen)
    assert told.move(story, None, seen=seen).repeated
    with pytest.raises(ConflictError, match="out of the storyline"):
        told.move(story, line_of(told, "recall0"), seen=seen)
    with pytest.raises(InputError, match="shares no storyline"):
        told.move(story, None)
    with pytest.raises(InputError, match="already"):
        told.move(story, line_of(told, "ferry3"))


def test_fragments_are_offered_unless_a_person_parted_them(store):
    with Store(store.path, strictness=0.99999) as strict:
        strict.add(affairs.fragmented())
    ferry = line_of(store, "ferry0")

    def offered():
        pairs = store.storyline(ferry).fragments
        return [pair for pair in pairs if story_of(store, "fragment") in pair]

    [pair] = offered()
    store.merge(*pair)
    assert offered() == []
    store.detach("fragment")
    assert (line_of(store, "fragment"), offered()) == (ferry, [])


def test_undoing_an_import_parts_the_storylines_that_it_joined(store, monkeypatch):
    store.add(ARTICLES)
    before = state(store)
    monkeypatch.setattr(Network, "predict", lambda _, rows: rows[:, 0] * 0 + 1)
    bridge = {"title": "Skarvoy ferry carried Veltrano cars", "published": "2025-03-05"}
    added = store.add([bridge])
    assert line_of(store, "ferry0") == line_of(store, "recall0")
    [event] = [event for event in added.events if event.event == "storylines_merged"]
    assert {store.storyline(old).id for old in event.merged_storylines} == {event.storyline}
    store.remove_import(added.import_id)
    assert state(store) == before
    consistent(store)


@pytest.mark.parametrize("seed", range(4))
def test_moves_undone_in_any_order_leave_no_trace(told, seed):
    chance, before, made = random.Random(seed), state(told), []
    stories = [story_of(told, id_) for id_ in ("ferry0", "ferry3", "recall3", "school0", "comet0")]
    for _ in range(10):
        with suppress(InputError):
            target = chance.choice([None, told.context(chance.choice(stories)).storyline.id])
            made.append(told.move(chance.choice(stories), target).id)
    for decision in chance.sample(made, len(made)):
        told.undo(decision)
        consistent(told)
    assert state(told) == before


@pytest.mark.parametrize("seed", range(4))
def test_every_story_has_one_storyline_whatever_happens(store, seed):
    chance, ids = random.Random(seed), set()

    def story():
        return chance.choice(store.stories(limit=99).items).id

    steps = [
        lambda: store.add(chance.sample(ARTICLES, 5)),
        lambda: store.merge(story(), story()),
        lambda: store.detach(chance.choice(ARTICLES)["id"]),
        lambda: store.move(story(), chance.choice([None, store.context(story()).storyline.id])),
        lambda: store.undo(chance.choice(store.decisions()).id),
    ]
    removals = [
        lambda: store.remove(chance.choice(ARTICLES)["id"]),
        lambda: store.remove_import(chance.choice(store.imports()).id),
    ]
    store.add(chance.sample(ARTICLES, 12))
    for turn in range(40):
        with suppress(InputError, NotFoundError, IndexError):
            chance.choice(steps if turn < 25 else steps + removals)()
        consistent(store)
        if turn < 25:
            ids.update(state(store))
            assert all(store.storyline(id_) for id_ in ids)


def test_a_migrated_store_gets_its_storylines(tmp_path):
    path = tmp_path / "old.db"
    path.write_bytes(gzip.decompress(Path(__file__).with_name("format2.db.gz").read_bytes()))
    with Store(path) as store:
        assert store.storylines().total
        consistent(store)


def test_the_command_lists_shows_and_moves(told):
    def run(*arguments):
        given = ["storylines", *map(str, arguments), "--db", str(told.path)]
        return CliRunner().invoke(app, given, catch_exceptions=False)

    recall, story = line_of(told, "recall0"), story_of(told, "lettuce0")
    assert "9 articles · 2025-01-06 to 2025-06-02" in run().stdout
    assert json.loads(run("--json").stdout)[0]["storyline"] == recall
    assert "fined $900 million" in run(recall, "--all").stdout
    assert run("--move-in", story).exit_code == 2
    run(recall, "--move-in", story)
    shown = json.loads(run(recall, "--json").stdout)
    assert [entry["story"] for entry in shown["stories"] if entry["by_hand"]] == [story]
    run("--move-out", story)
    assert line_of(told, "lettuce0") != recall
