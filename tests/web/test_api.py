import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import samestory
from samestory.web.settings import MAX_BATCH, MAX_BODY_BYTES


def test_compare_answers_as_the_command_does(shared_server, examples, tmp_path):
    files = [tmp_path / "a.json", tmp_path / "b.json"]
    for file, article in zip(files, examples, strict=False):
        file.write_text(json.dumps(article))
    command = [sys.executable, "-m", "samestory", "compare", *files, "--json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    answer = shared_server.post("/api/compare", json={"a": examples[0], "b": examples[1]})
    assert answer.json() == printed
    assert printed["score"] < 2.5


def test_a_side_with_no_article_is_a_problem_and_no_refusal(shared_server, examples):
    answer = shared_server.post("/api/compare", json={"a": examples[0], "b": {}})
    assert answer.status_code == 200
    assert answer.json()["score"] is None
    assert answer.json()["problem"].startswith("second article")


def test_a_batch_scores_each_pair_as_it_would_alone(shared_server, examples):
    pairs = [(examples[0], other) for other in (*examples[1:9], examples[1]["title"], "", {})]
    body = {"pairs": [{"a": a, "b": b} for a, b in pairs]}
    results = shared_server.post("/api/score", json=body).json()
    alone = [samestory.compare(a, b) for a, b in pairs]
    assert [(r["score"], r["problem"]) for r in results] == [(r.score, r.problem) for r in alone]
    assert shared_server.post("/api/score", json={"pairs": []}).json() == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"a": "Ferry resumes"}', "body.b: Field required"),
        (b'{"a": 7, "b": "x"}', "body.a"),
        (b"{", "JSON"),
        (b"[" * 100_000, "body"),
        (b'{"a": {"headlein": "Ferry resumes"}, "b": "x"}', "headlein"),
        (b'{"a": {"title": "x", "published": "01/02/2024"}, "b": "x"}', "more than one order"),
    ],
    ids=range(6),
)
def test_bad_input_gets_its_cause(shared_server, body, cause):
    headers = {"Content-Type": "application/json"}
    answer = shared_server.post("/api/compare", content=body, headers=headers)
    assert answer.status_code in (400, 422)
    assert cause in answer.json()["detail"]


def test_slips_are_named_and_never_ignored(shared_server):
    get, post = shared_server.get, shared_server.post
    pairs = [{"a": "x", "b": "y"}, {"a": "x", "b": {"headlein": "y"}}]
    for answer, cause in (
        (get("/api/stories?language=de"), "language: there is no such parameter"),
        (get("/api/search?q=Izmir&until=2025"), "until: write a date as"),
        (post("/api/review/undo", json={"id": 3}), "id: there is no such parameter"),
        (post("/api/score", json={"pairs": pairs}), "article b of pair 2"),
        (post("/api/compare", data={"a": "x", "b": "y"}), "Content-Type: application/json"),
    ):
        assert answer.is_client_error
        assert cause in answer.json()["detail"]


def test_half_an_emoji_breaks_nothing(serve):
    client, cut = serve(), "Ferry to Skarvoy resumes after repair \ud83d"
    article = {
        "id": cut,
        "title": cut,
        "source": cut[-8:],
        "url": f"http://x.example/{cut}",
        cut: cut,
    }
    for path, body in {
        "compare": {"a": article, "b": cut},
        "articles": {"articles": [article, {"id": cut + "2"}]},
        "search": {"query": article},
    }.items():
        headers = {"Content-Type": "application/json"}
        answer = client.post(f"/api/{path}", content=json.dumps(body), headers=headers)
        assert answer.status_code == 200, path
    assert client.get("/api/stories").json()["total"] == 1


def test_batches_and_bodies_past_the_limits_get_413(shared_server):
    for path, body in {
        "score": {"pairs": [{"a": "x", "b": "y"}] * (MAX_BATCH + 1)},
        "articles": {"articles": ["x"] * (MAX_BATCH + 1)},
    }.items():
        answer = shared_server.post(f"/api/{path}", json=body)
        assert (answer.status_code, "10,000" in answer.json()["detail"]) == (413, True)
    megabytes = [b" " * 10**6] * (MAX_BODY_BYTES // 10**6 + 1)
    for content in (b"".join(megabytes), iter(megabytes)):
        answer = shared_server.post("/api/compare", content=content)
        assert (answer.status_code, "64 MB" in answer.json()["detail"]) == (413, True)


def test_adding_is_acknowledged_row_by_row_and_may_be_repeated(serve, examples):
    client = serve()
    body = {"articles": [*examples[:3], {"id": "007"}, {"id": 8, "title": examples[9]["title"]}]}
    outcomes = client.post("/api/articles", json=body).json()["outcomes"]
    assert [o["id"] for o in outcomes] == ["a01", "a02", "a03", "007", 8]
    assert [o["status"] for o in outcomes] == ["added", "added", "added", "problem", "added"]
    again = client.post("/api/articles", json={"articles": examples[:3]}).json()
    assert {o["status"] for o in again["outcomes"]} == {"unchanged"}
    assert client.get("/api/article?id=a02").json()["text"] == examples[1]["text"]


def test_paging_gives_each_story_once(shared_server):
    pages = [shared_server.get(f"/api/stories?limit=5&offset={n}").json() for n in range(0, 40, 5)]
    stories = [story for page in pages for story in page["items"]]
    assert len({story["id"] for story in stories}) == len(stories) == pages[0]["total"]
    assert sum(story["size"] for story in stories) == 40
    assert [s["size"] for s in stories] == sorted((s["size"] for s in stories), reverse=True)


def test_filters(shared_server):
    def found(query):
        return shared_server.get(f"/api/stories?{query}").json()["items"]

    assert all("ar" in story["languages"] for story in found("lang=ar"))
    assert 0 < len(found("lang=ar&lang=tr")) < len(found("lang=ar"))
    assert {story["first"][:10] for story in found("until=2025-05-12")} == {"2025-05-12"}
    assert found("until=20250512") == found("until=2025-05-13T01:59:59+02:00") != []
    assert found("since=2030-01-01") == found("source=Nobody") == []
    assert shared_server.get("/api/stories?since=soon").status_code == 422


def test_search_by_words_and_by_article(shared_server, examples):
    story = shared_server.store.member("a01").story
    by_words = shared_server.get("/api/search", params={"q": "Измир", "limit": 1}).json()
    by_article = shared_server.post("/api/search", json={"query": examples[1]}).json()
    assert by_words["items"][0]["story"]["id"] == by_article["items"][0]["story"]["id"] == story
    detail = shared_server.get(f"/api/stories/{story}?limit=2").json()
    assert detail["first_report"]["article"]["id"] == "a01"
    assert len(detail["members"]) == 2 < detail["size"]
    assert shared_server.get("/api/stories/999").status_code == 404


def test_review_decisions_and_their_undoing(doubtful):
    def decide(action, **body):
        return doubtful.post(f"/api/review/{action}", json=body).raise_for_status().json()

    def count():
        return doubtful.get("/api/stories").json()["total"]

    before = count()
    first, second = doubtful.get("/api/review?kind=merge&limit=2").json()["items"]
    decide("confirm", item=second["id"])
    merged = decide("merge", story=first["story"]["id"], other=first["other"]["id"])
    assert count() == before - 1
    decide("detach", article=first["a"]["id"])
    assert count() == before
    assert decide("undo")["kind"] == "detach"
    decide("split", story=merged["story"], articles=[first["b"]["id"]])
    assert count() == before
    assert [decide("undo")["kind"] for _ in range(3)] == ["split", "merge", "confirm"]
    assert doubtful.post("/api/review/undo", json={}).is_client_error


def test_the_schema_names_every_route(shared_server):
    paths = shared_server.get("/openapi.json").json()["paths"]
    routes = ("health", "compare", "score", "articles", "search", "stories", "review")
    assert {f"/api/{route}" for route in routes} <= paths.keys()
    assert shared_server.get("/api/health").json() == {"status": "ok"}


def test_32_clients_get_no_error_while_articles_are_added(serve, examples):
    client = serve(examples[:10])
    pair = {"a": examples[0], "b": examples[1]}
    expected = client.post("/api/compare", json=pair).json()

    def visit(number):
        if number % 8 == 0:
            batch = [{**article, "id": f"{article['id']}-{number}"} for article in examples]
            client.post("/api/articles", json={"articles": batch}).raise_for_status()
        for path in ("/", "/?q=Izmir", "/coverage", "/review"):
            client.get(path).raise_for_status()
        return client.post("/api/compare", json=pair).json()

    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(visit, range(32))) == [expected] * 32
    assert len(client.store) == 10 + 4 * 40


def test_an_empty_search_finds_nothing(shared_server):
    nothing = {"items": [], "total": 0, "exact": True}
    assert shared_server.get("/api/search?q=&since=").json() == nothing
    assert shared_server.post("/api/search", json={"query": ""}).json() == nothing


def test_the_schema_allows_a_date_without_a_time(shared_server):
    parameters = shared_server.get("/openapi.json").json()["paths"]["/api/stories"]["get"][
        "parameters"
    ]
    assert {"format": "date"} in next(p for p in parameters if p["name"] == "until")["schema"][
        "anyOf"
    ]


def test_the_time_of_adding_is_not_shown_as_a_date(serve):
    client = serve([{"id": n, "title": "Heron nests by the Vale reservoir"} for n in (1, 2)])
    assert client.get("/api/stories/1").json()["dated"] is False
    assert "<time" not in client.get("/stories/1").text
    assert "First seen in the 24 hours up to" in client.get("/?order=growth").text
