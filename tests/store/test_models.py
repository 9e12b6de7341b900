from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from threading import Event

import pytest

from samestory import Store, load_model
from samestory.errors import MissingExtraError, StoreError
from samestory.models.cascade import CascadeModel
from samestory.store import engine
from samestory.store.database.sql import setting


@dataclass
class AgreeingReranker:
    pairs: list = field(default_factory=list)
    mean_score = 2.5

    def read(self, articles):
        return articles

    def rerank(self, pairs, first):
        self.pairs += pairs
        return first


def test_a_slow_reranker_is_asked_little_after_adding(tmp_path, examples, check):
    reranker = AgreeingReranker()
    model = CascadeModel(load_model(), reranker, doubtful=(0, 1))
    with Store(tmp_path / "judged.db", model=model) as store:
        store.add({**examples["a31"], "id": n} for n in range(30))
        store.add(examples.values())
        assert reranker.pairs
        reranker.pairs.clear()
        store.story(store.detach("a05").story)
        store.undo()
        store.remove("a32")
        assert store.search("Erdbeben") and not reranker.pairs
        assert store.search(examples["a31"])[0].match == "same"
        assert len(reranker.pairs) == 8
        check(store)


class HeldReranker(AgreeingReranker):
    """As slow as the test wants."""

    def __init__(self):
        super().__init__()
        self.asked, self.released = Event(), Event()

    def rerank(self, pairs, first):
        self.asked.set()
        self.released.wait()
        return first


def test_behind_a_slow_first_add_writers_wait_and_readers_go_on(
    tmp_path, examples, check, monkeypatch
):
    reranker, path, rows = HeldReranker(), tmp_path / "news.db", list(examples.values())
    slow = CascadeModel(load_model(), reranker, doubtful=(0, 1))
    monkeypatch.setattr(engine, "load_model", {"accurate": slow, "fast": load_model()}.get)
    with (
        Store(path, model="accurate") as first,
        Store(path) as second,
        Store(path) as reader,
        ThreadPoolExecutor(3) as pool,
    ):
        assert second.model is not slow  # the store has no model yet
        try:
            adding = pool.submit(first.add, rows[:30])
            assert reranker.asked.wait(120)
            waiting = pool.submit(second.add, rows[30:])
            assert pool.submit(reader.search, "Erdbeben").result(60) == []
            assert len(reader.stories()) == len(reader.review()) == 0
            with pytest.raises(TimeoutError):
                waiting.result(1)
        finally:
            reranker.released.set()
        assert len(adding.result().outcomes + waiting.result().outcomes) == len(reader) == len(rows)
        assert second.model is reader.model is slow
        assert first.search("Erdbeben")
        check(reader)


@pytest.mark.parametrize("name", ["fast", "accurate", "mine"])
def test_the_model_is_remembered_by_its_name_or_its_whole_path(tmp_path, monkeypatch, name):
    asked = []
    monkeypatch.setattr(engine, "load_model", lambda chosen: asked.append(chosen) or load_model())
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    for model in (name, None):
        with Store("news.db", model=model) as store:
            store.add(["Storm closes the port of Bergen"])
    assert asked == [name, str(tmp_path / name) if name == "mine" else name]


def test_a_store_whose_model_lacks_its_extra_says_how_to_go_on(tmp_path, examples, monkeypatch):
    with Store(tmp_path / "news.db", model="fast") as store:
        store.add(examples.values())

    def without_the_extra(name):
        raise MissingExtraError("The model needs an extra.")

    monkeypatch.setattr(engine, "load_model", without_the_extra)
    with Store(tmp_path / "news.db") as store, pytest.raises(StoreError, match=r"extra.*--model"):
        store.search("Erdbeben")


class RefusingReranker(AgreeingReranker):
    def rerank(self, pairs, first):
        return replace(first, links=0 * first.links)


@pytest.fixture
def refusing(monkeypatch):
    """It goes by the name `accurate`, and links nothing."""
    model = CascadeModel(load_model(), RefusingReranker(), doubtful=(0, 1))
    monkeypatch.setattr(engine, "load_model", {"accurate": model, "fast": load_model()}.get)
    return model


def remembered(store):
    with store.database.reading() as db:
        return [setting(db, name) for name in ("model", "fingerprint", "strictness")]


@pytest.mark.parametrize("damage", ["SELECT 1", "DROP TABLE cells"])
def test_only_adding_changes_the_model_and_the_strictness(filled, examples, refusing, damage):
    with filled.database.writing() as db:
        db.execute(damage)
    with Store(filled.path, model="accurate", strictness=0.7) as guest:
        best = guest.search(examples["a31"])[0]
        assert (best.story.id, best.match) == (filled.member("a31").story, "related")
        assert guest.search("Erdbeben") == filled.search("Erdbeben")
        assert guest.story(1) and guest.detach("a05") and guest.remove("a32") == 1
        assert remembered(filled) == ["fast", load_model().fingerprint, 0.5]
        assert filled.search(examples["a31"])[0].match == "same"
        guest.add([examples["a32"]])
    assert remembered(filled) == ["accurate", refusing.fingerprint, 0.7]


def test_an_open_store_follows_a_change_of_model(store, examples, refusing):
    assert store.search("Erdbeben") == []
    with Store(store.path, model="accurate") as other:
        other.add(examples.values())
    assert store.search("Erdbeben")
    assert store.model is refusing
