import pytest

from samestory import InputError, Store
from samestory.errors import ConflictError, NotFoundError


def story_of(store, *ids):
    return [store.member(id_).story for id_ in ids]


def copy(row, id_):
    return row | {"id": id_, "source": "Another outlet"}


def test_a_merge_survives_adds_and_updates_and_can_be_undone(filled, examples, check):
    izmir, bees = story_of(filled, "a02", "a14")
    decision = filled.merge(bees, izmir)
    assert (decision.story, decision.other, filled.story(bees).id) == (izmir, bees, izmir)
    filled.add([examples["a14"] | {"text": examples["a14"]["text"] + " Μέλι."}])
    assert story_of(filled, "a14") == [izmir]
    assert {pair["Overall"] for pair in filled.labelled_pairs()} == {1}
    assert filled.undo() == decision
    assert story_of(filled, "a02", "a14") == [izmir, bees]
    assert filled.labelled_pairs() == filled.decisions() == []
    check(filled)


def test_a_split_survives_articles_that_fit_both_parts(filled, examples, check):
    [story] = story_of(filled, "a02")
    decision = filled.split(story, ["a01", "a05"])
    filled.add([copy(examples[id_], f"new {id_}") for id_ in ("a01", "a02", "a05", "a06")])
    filled.add(
        ["Three people died in Izmir when an earthquake of magnitude 5.9 felled a block in Buca."]
    )
    assert story_of(filled, "a02", "a01", "a05") == [story, decision.other, decision.other]
    assert story_of(filled, "new a02", "new a01") == [story, decision.other]
    assert (story, decision.other) not in [
        (d.story.id, d.other.id) for d in filled.review(kind="merge")
    ]
    assert {pair["Overall"] for pair in filled.labelled_pairs()} == {4}
    check(filled)
    filled.undo(decision.id)
    assert set(story_of(filled, "a01", "a02", "new a01")) == {story}
    check(filled)


def test_labelled_pairs_leave_out_what_a_later_decision_overturned(filled):
    filled.merge(*story_of(filled, "a02", "a14"))
    paired = filled.labelled_pairs()[0]["id1"]
    filled.detach(paired)
    pairs = filled.labelled_pairs()
    assert {p["Overall"] for p in pairs if paired in (p["id1"], p["id2"])} == {4}
    assert {p["Overall"] for p in pairs} == {1, 4}


def test_detaching_takes_the_reprints_along(filled):
    decision = filled.detach("a31")
    assert story_of(filled, "a31", "a34", "a32") == [decision.other] * 2 + [decision.story]
    assert filled.member("a31").by_hand


def test_decisions_that_make_no_sense_are_refused(filled):
    [story] = story_of(filled, "a02")
    everyone = [member.article.id for member in filled.story(story).members]
    for refused in (
        lambda: filled.merge(story, story),
        lambda: filled.merge(story, 10**30),
        lambda: filled.split(story, everyone),
        lambda: filled.split(story, ["a31"]),
        lambda: filled.detach("a14"),
        lambda: filled.confirm(-1),
        filled.undo,
    ):
        with pytest.raises(InputError):
            refused()
    assert filled.decisions() == []


def test_near_misses_are_queued_and_settled(tmp_path, examples, check):
    with Store(tmp_path / "news.db", strictness=0.99) as store:
        store.add(examples.values())
        queue = store.review(limit=100)
        assert [d.doubt for d in queue] == sorted((d.doubt for d in queue), reverse=True)
        first, second, *_ = store.review(kind="merge")
        assert first.a.extra["story"] == first.b.extra["story"]

        store.confirm(first.id)
        assert store.review().total == queue.total - 1
        assert [pair["Overall"] for pair in store.labelled_pairs()] == [4]
        with pytest.raises(NotFoundError):
            store.confirm(first.id)
        store.merge(second.story.id, second.other.id)
        assert second.id not in [doubt.id for doubt in store.review(limit=100)]
        store.undo()
        store.undo()
        assert [doubt.id for doubt in store.review(limit=100)] == [doubt.id for doubt in queue]
        check(store)


@pytest.fixture
def mixed(tmp_path, examples):
    """Two reports of an earthquake in Mexico are in the story of the one near Izmir."""
    with Store(tmp_path / "news.db", strictness=1e-12) as store:
        store.add([examples[id_] for id_ in ("a01", "a02", "a05", "a06", "a21", "a22")])
        assert store.stories().total == 1
    with Store(tmp_path / "news.db", strictness=0.5) as store:
        store.add([examples["a03"]])
        yield store


def test_members_that_do_not_fit_are_doubted_first(mixed, examples):
    first, second = mixed.review(limit=2)
    assert {(d.kind, d.a.id) for d in (first, second)} == {("member", "a21"), ("member", "a22")}
    mixed.confirm(first.id)
    mixed.add([copy(examples["a02"], "new")])
    assert first.a.id not in [doubt.a.id for doubt in mixed.review()]


def test_a_confirmed_member_stands_in_the_way_only_of_its_removal(mixed):
    seen, doubts = mixed.revision, mixed.review(limit=2)
    for doubt in doubts:
        mixed.confirm(doubt.id, seen=seen)
    with pytest.raises(ConflictError, match="meantime"):
        mixed.detach("a21", seen=seen)
    mixed.detach("a03", seen=seen)


def test_decisions_change_no_headline_and_mark_only_what_they_move(filled):
    izmir, bees = story_of(filled, "a02", "a14")
    headline = filled.story(izmir).headline
    filled.merge(bees, izmir)
    other = next(m.article.id for m in filled.story(izmir).members if m.article.title != headline)
    filled.detach(other)
    story = filled.story(izmir)
    assert story.headline == headline
    assert [m.article.id for m in story.members if m.by_hand] == ["a14"]
    assert headline in filled.decisions()[0].in_words()


def test_a_merge_that_is_undone_first_leaves_a_later_detach_in_force(filled, check):
    izmir, fire = story_of(filled, "a02", "a32")
    merge = filled.merge(izmir, fire)
    detach = filled.detach("a32")
    filled.undo(merge.id)
    assert story_of(filled, "a02", "a31", "a32") == [izmir, fire, detach.other]
    filled.undo(detach.id)
    assert story_of(filled, "a02", "a31", "a32") == [izmir, fire, fire]
    check(filled)


def test_a_merge_holds_when_the_detach_before_it_is_undone(filled, check):
    izmir, fire = story_of(filled, "a02", "a32")
    detach = filled.detach("a32")
    merge = filled.merge(detach.other, izmir)
    filled.undo(detach.id)
    assert story_of(filled, "a32", "a31") == [izmir, fire]
    filled.undo(merge.id)
    assert story_of(filled, "a32", "a31") == [fire, fire]
    check(filled)


def test_articles_added_after_a_merge_go_to_their_own_side_when_it_is_undone(
    store, examples, check
):
    store.add(examples[id_] for id_ in ("a01", "a02", "a03", "a31", "a33"))
    izmir, fire = story_of(store, "a02", "a31")
    store.merge(izmir, fire)
    store.add([copy(examples["a31"], "fire"), copy(examples["a02"], "quake")])
    assert story_of(store, "fire", "quake") == [izmir, izmir]
    store.undo()
    assert story_of(store, "fire", "quake") == [fire, izmir]
    check(store)


def test_stories_confirmed_as_two_stand_in_the_way_only_of_their_merge(tmp_path, examples):
    with Store(tmp_path / "strict.db", strictness=0.97) as store:
        store.add(examples.values())
        pair = store.review(kind="merge")[0]
        seen = store.revision
        for item in store.review(limit=100):
            store.confirm(item.id, seen=seen)
        with pytest.raises(ConflictError, match="meantime"):
            store.merge(pair.story.id, pair.other.id, seen=seen)
        store.merge(pair.story.id, store.member("a14").story, seen=seen)


def test_a_decision_names_what_it_saw_and_applies_once(filled):
    izmir, fire, bees = story_of(filled, "a02", "a32", "a14")
    seen = filled.revision
    first, again = (filled.detach("a05", seen=seen) for _ in range(2))
    assert (again, first.repeated, again.repeated) == (first, False, True)
    with pytest.raises(ConflictError, match="someone moved"):
        filled.merge(izmir, fire, seen=seen)
    filled.merge(bees, fire, seen=seen)

    seen = filled.revision
    assert [filled.undo(seen=seen).repeated for _ in range(2)] == [False, True]
    assert filled.decisions() == [first]
