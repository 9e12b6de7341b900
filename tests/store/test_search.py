"""The query language, through a real store."""

import random
from datetime import date, datetime

import pytest

from samestory import InputError, Store
from samestory.store.search.matching import Matcher
from samestory.store.search.query import parse

ARTICLES = {
    "oculus": ("Facebook buys Oculus for two billion dollars", "Reuters", "en"),
    "drones": ("Facebook plans solar drones for remote regions", "BBC News", "en"),
    "citi": ("Regulators say Citi failed its stress test", "Reuters", "en"),
    "other": ("Another bank cuts jobs as the other lenders wait", "The Guardian", "en"),
    "target": ("Hackers stole card numbers from Target shoppers", "The Guardian", "en"),
    "aims": ("Norway aims to end the sale of petrol cars in the north", "BBC News", "en"),
    "apple": ("Jury says Apple copied a patent for wireless chargers", "Reuters", "en"),
    "beats": ("Microsoft close to buying a headphone maker -sources", "Reuters", "en"),
    "quote": ('Lviv mayor: "The trams will run" - even in winter', "BBC News", "en"),
    "fruit": ("El precio de la manzana sube tras las heladas en los huertos", "El Faro", "es"),
    "strike": ("Die Polizei räumt nach dem Streik den Hafen von Bremen", "Tagesbogen", "de"),
}


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    # Strict, so that each article is a story and these tests depend on the search alone.
    with Store(tmp_path_factory.mktemp("search") / "news.db", strictness=0.8) as store:
        store.add(
            {"id": id_, "title": title, "source": source, "lang": lang}
            | {"published": f"2025-05-{day:02}T08:00Z", "url": f"https://{id_}.example/{day}"}
            for day, (id_, (title, source, lang)) in enumerate(ARTICLES.items(), 1)
        )
        yield store


def found(store, query, **options):
    return {hit.article.id for hit in store.search(query, loose=False, **options)}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("facebook", {"oculus", "drones"}),
        ("Facebook -Oculus", {"drones"}),
        ("Facebook NOT Oculus", {"drones"}),
        ('Facebook -"buys Oculus"', {"drones"}),
        ('"Facebook plans"', {"drones"}),
        ("“Facebook plans”", {"drones"}),
        ('"plans Facebook"', set()),
        ("Oculus OR Citi", {"oculus", "citi"}),
        ("Oculus OR Citi stress", {"citi"}),
        ("(Facebook AND drones) OR (Citi -drones)", {"drones", "citi"}),
        ("Facebook -(Oculus OR drones)", set()),
        ("Facebook source:bbc", {"drones"}),
        ('source:"The Guardian"', {"other", "target"}),
        ("Facebook -source:reuters", {"drones"}),
        ("lang:(German OR es)", {"fruit", "strike"}),
        ("title:(Citi OR Oculus)", {"oculus", "citi"}),
        ("Citi", {"citi"}),
        ("Target", {"target"}),
        ("Apple", {"apple"}),
        ("Apple's", {"apple"}),
        ("drone", {"drones"}),
        ("police strike", {"strike"}),
        ("police in Bremen", {"strike"}),
        ("Germany", {"strike"}),
        ("apples", {"apple", "fruit"}),
        ("Police Bremen", {"strike"}),
        ("Cameroon", set()),
        ("* ?", set()),
    ],
)
def test_a_query_finds_just_what_it_asks_for(news, query, expected):
    assert found(news, query) == expected


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ('"stress test', "quotation mark at character 1 is not closed"),
        ("(Citi OR Oculus", "a bracket is not closed"),
        ("Citi)", "bracket at character 5 was not opened"),
        ("Citi OR", "missing after 'OR'"),
        ("OR Citi", "missing before 'OR'"),
        ("title:", "missing after 'title:'"),
        ("source:(a b -c)", "one name"),
        ("NOT " * 30 + "a OR b", "levels deep"),
    ],
)
def test_a_broken_query_says_where(news, query, cause):
    with pytest.raises(InputError, match=cause):
        news.search(query)


@pytest.mark.parametrize("id_", ["beats", "quote"])
def test_a_headline_has_no_syntax(news, id_):
    title = ARTICLES[id_][0]
    for pasted in (title, f"Report says {title}", title.replace('run"', "run")):
        assert news.search(pasted)[0].article.id == id_


def test_many_words_still_exclude(news):
    assert found(news, "Facebook buys for two billion dollars -drones") == {"oculus"}
    assert found(news, "Facebook buys for two billion dollars -Oculus") == set()
    assert news.search("Citi source:nobody OR lang:en").unknown == ["source:nobody"]


def test_only_one_story_is_the_same(filled):
    apart = filled.detach("a05").other
    hits = filled.search(filled.article("a05").url)
    assert (hits.total, hits[0].story.id, hits[1].match) == (1, apart, "related")


def test_a_long_query_is_no_article(news):
    assert found(news, " OR ".join([*(f'"firm {n}"' for n in range(100)), "Citi"])) == {"citi"}


def test_a_stored_url_finds_its_story(news):
    assert news.search("https://citi.example/3?utm_source=mail")[0].article.id == "citi"


def test_hits_are_counted_paged_and_sorted(news):
    query = "lang:en"
    pages = [news.search(query, order="recent", limit=4, offset=at) for at in (0, 4, 8, 12)]
    assert [(len(page), page.total) for page in pages] == [(4, 9), (4, 9), (1, 9), (0, 9)]
    assert [hit.article.id for page in pages for hit in page] == [*ARTICLES][8::-1]
    assert news.mentions("Facebook") == {date(2025, 5, 1): 1, date(2025, 5, 2): 1}
    assert found(news, "Facebook", since=datetime(2025, 5, 2)) == {"drones"}


def test_a_hit_stands_on_its_matching_articles(store):
    title = "Ferry to Skarvoy resumes after rudder repair"
    text = "The ferry sailed again on Tuesday. The shipyard in Hamnvik had done the work."
    rows = [{"id": n, "title": f"{title}, says Nordlinje", "source": f"Post {n}"} for n in range(3)]
    store.add([*rows, {"id": "plain", "title": title, "text": text}])
    [hit] = store.search("Skarvoy -Nordlinje")
    assert (hit.story.headline, hit.story.size, hit.matching) == (title, 4, 1)
    [row] = store.rows("Skarvoy -Nordlinje", per="story")
    assert (row["headline"], row["articles"]) == (title, 4)
    [hit] = store.search("skarvoy hamnvik")
    assert hit.words == ["Skarvoy", "Hamnvik"]
    assert "in Hamnvik had" in hit.passage
    assert not store.search("title:Hamnvik")


def test_looser_matches_come_last_and_are_never_written(filled):
    hits = filled.search("earthquake Izmir")
    assert [hit.match for hit in hits] == ["words"] + ["related"] * (len(hits) - 1)
    hits = filled.search("Izmir earthquake tennis")
    assert (hits.total, hits[0].match) == (0, "related")
    assert not list(filled.rows("Izmir earthquake tennis"))


def test_operators_are_set_operations_also_among_some_articles(news):
    rng = random.Random(0)
    words = ["Facebook", "says", "the", "Oculus", "bank", "lang:en", "source:reuters", '"for two"']
    everything = set(ARTICLES)
    having = {word: found(news, word, limit=99) for word in words}

    def query(depth):
        if not depth:
            return (word := rng.choice(words)), having[word]
        (a, left), (b, right) = query(depth - 1), query(rng.randrange(depth))
        return rng.choice(
            [
                (f"({a} OR {b})", left | right),
                (f"({a} -{b})", left - right),
                (f"(-{a} OR {b})", (everything - left) | right),
            ]
        )

    texts, expected = zip(*(query(3) for _ in range(40)), strict=True)
    ids = {news.article(id_).key: id_ for id_ in rng.sample(sorted(ARTICLES), 6)}
    matches = news.engine.read(lambda session: Matcher(session, ids).find([*map(parse, texts)]))
    for text, own, among in zip(texts, expected, matches, strict=True):
        assert found(news, text, limit=99) == own, text
        assert {ids[key] for key in among.keys} == own & {*ids.values()}, text


def test_any_text_gets_hits_or_a_sentence(news):
    rng = random.Random(1)
    pieces = [
        *"\"()-:*^'\\\0\ud800\u200b_地ß ",
        " OR ",
        " NOT ",
        "title:",
        "source:",
        "lang:",
        "Citi",
    ]
    for _ in range(150):
        try:
            hits = news.search("".join(rng.choices(pieces, k=rng.randrange(8))))
        except InputError as error:
            assert str(error).endswith(".")
        else:
            assert hits.total <= len(ARTICLES)


def test_removed_and_updated_words_are_not_found(store):
    store.add([{"id": 1, "title": "Police close the port of Bergen", "source": "Fjord Post"}])
    store.add([{"id": 1, "title": "Police close the harbour of Bergen"}])
    assert (len(store.search('"port"')), len(store.search("harbour"))) == (0, 1)
    store.remove(1)
    assert not store.search("Polizei")
    store.close()
    assert b"Fjord" not in store.path.read_bytes()
