"""Every address here is one of the tests' own servers on loopback."""

import pytest
from starlette.requests import Request

from samestory.errors import InputError
from samestory.sources.web import addresses
from samestory.web.guard import Guard
from samestory.web.settings import Settings

TOKEN = "correct-horse-battery"


@pytest.mark.parametrize("settings", [{"host": "0.0.0.0"}, {"other_names": ("news.example",)}])
def test_any_address_but_loopback_needs_a_token(settings):
    with pytest.raises(InputError, match="needs a token"):
        Settings(**settings)
    with pytest.raises(InputError, match="at least 16"):
        Settings(**settings, token="short")
    assert Settings(**settings, token=TOKEN).token == TOKEN


def test_the_token_is_checked(serve):
    client = serve(token=TOKEN)
    for path in ("/", "/api/stories", "/openapi.json", "/download/stories.csv", "/static/%2e%2e/"):
        assert client.get(path).status_code == 401
        assert client.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/api/stories", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
    assert client.get("/api/health").is_success
    schema = client.get("/openapi.json", headers={"Authorization": f"Bearer {TOKEN}"}).json()
    assert schema["paths"]["/api/compare"]["post"]["security"]
    assert client.post("/login", data={"token": "wrong ü"}).status_code == 401
    assert not client.cookies

    answer = client.post("/login", data={"token": TOKEN, "then": "//elsewhere.example/"})
    assert answer.headers["Location"] == "/"
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert TOKEN not in answer.headers["Set-Cookie"]
    assert client.get("/api/stories").is_success


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example"},
        {"Host": "elsewhere.example@localhost"},
        {"Host": "192.0.2.1"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(shared_server, headers):
    assert shared_server.get("/", headers=headers).status_code == 403
    answer = shared_server.post("/api/compare", json={"a": "x", "b": "y"}, headers=headers)
    assert answer.status_code == 403
    assert answer.json()["detail"]


def test_its_own_names_and_links_from_elsewhere_are_let_in(shared_server):
    for headers in (
        {"Host": "localhost:8000", "Origin": "http://localhost:8000"},
        {"Host": "[::1]:8000"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ):
        assert shared_server.get("/", headers=headers).is_success


@pytest.mark.parametrize(
    ("host", "let_in"), [("192.0.2.1:8000", True), ("news.example", True), ("other.example", False)]
)
def test_a_server_on_every_address_answers_to_numbers_and_named_hosts(host, let_in):
    guard = Guard(None, Settings("0.0.0.0", TOKEN, ("News.example",)))
    headers = [(b"host", host.encode()), (b"authorization", f"Bearer {TOKEN}".encode())]
    request = Request({"type": "http", "method": "GET", "path": "/api/x", "headers": headers})
    assert (guard.refusal_of(request) is None) == let_in


@pytest.mark.parametrize("path", ["/", "/nowhere", "/api/stories", "/static/app.js"])
def test_every_answer_has_the_strict_policy(shared_server, path):
    headers = shared_server.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_a_path_in_a_request_is_never_read(serve, outlet, tmp_path, finished):
    secret = tmp_path / "secret.txt"
    secret.write_text("The harbour master of Skarvoy keeps the key under the third buoy.")
    client = serve(reading=outlet.reading, allow_private=True)
    for named in (str(secret), secret.as_uri()):
        answers = [
            client.post("/api/compare", json={"a": named, "b": named}),
            client.post("/api/compare", json={"a": {"url": named}, "b": "Skarvoy buoy"}),
            client.post("/api/articles", json={"articles": [{"url": named}]}),
            client.post("/compare", data={"a": named, "b": named}),
            client.post("/add", data={"urls": named}),
        ]
        assert [answer.status_code for answer in answers] == [200, 400, 200, 200, 400]
        assert not any("harbour" in answer.text for answer in answers)
        finished(client, client.post("/add", files={"files": ("list.csv", f"url\n{named}\n")}))
    assert client.store.totals().articles == 0
    assert client.get("/static/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize("name", ["../../kept.txt", "{folder}/kept.txt", "..", "é" * 400 + ".txt"])
def test_an_uploads_name_is_only_a_label(serve, tmp_path, name, finished):
    (tmp_path / "kept.txt").write_text("kept")
    client, upload = serve(), (name.format(folder=tmp_path), "Ferry to Skarvoy resumes today")
    assert "Done" in finished(client, client.post("/add", files={"files": upload}))
    assert (tmp_path / "kept.txt").read_text() == "kept"
    assert len(client.store) == 1


def test_nothing_is_downloaded_from_a_private_address(serve, outlet, finished):
    client = serve(reading=outlet.reading)
    for url in (f"{outlet.url}/0", f"http://localhost:{outlet.server_port}/0"):
        answer = client.post("/api/compare", json={"a": {"url": url}, "b": "Izmir"})
        assert (answer.status_code, "private address" in answer.json()["detail"]) == (403, True)
        for answer in (
            client.post("/compare", data={"a": url, "b": "Izmir"}),
            client.post("/api/compare", json={"a": url, "b": "Izmir"}),
            client.post("/api/search", json={"query": {"url": url}}),
            client.post("/api/score", json={"pairs": [{"a": {"url": url}, "b": "Izmir"}]}),
            client.post("/api/articles", json={"articles": [{"url": url}]}),
        ):
            assert "private address" in answer.text
        assert "private address" in finished(client, client.post("/add", data={"urls": url}))
        upload = {"files": ("rows.csv", f"title,url\nFerry to Skarvoy resumes,{url}\n")}
        started = client.post("/add", files=upload, data={"fetch": "on"})
        assert "private address" in finished(client, started)
    assert outlet.asked == []


def test_nor_after_a_redirect_or_through_a_name(serve, outlet, monkeypatch):
    class Public(str):
        """The mock's own address, which the guard is told is public."""

    async def resolve(host):
        return [Public("127.0.0.1") if host == "news.test" else "127.0.0.1"]

    monkeypatch.setattr(addresses, "resolve", resolve)
    monkeypatch.setattr(addresses, "is_private", lambda found: not isinstance(found, Public))
    client, port = serve(reading=outlet.reading), outlet.server_port
    outlet.routes["/moved"] = (302, {"Location": f"{outlet.url}/1"}, b"")

    def status(url):
        return client.post("/api/compare", json={"a": {"url": url}, "b": "Izmir"}).status_code

    assert status(f"http://news.test:{port}/0") == 200
    assert status(f"http://news.test:{port}/moved") == 403
    assert status(f"http://rebound.test:{port}/1") == 403
    assert "/0" in outlet.asked
    assert "/1" not in outlet.asked


def test_whoever_starts_the_server_may_allow_private_addresses(serve, outlet):
    client = serve(reading=outlet.reading, allow_private=True)
    pair = {"a": {"url": f"{outlet.url}/0"}, "b": {"url": f"{outlet.url}/1"}}
    assert client.post("/api/compare", json=pair).json()["score"] < 2.5
    as_strings = {side: article["url"] for side, article in pair.items()}
    answers = [client.post("/api/compare", json=body).json() for body in (pair, as_strings)]
    assert answers[0] == answers[1]
    dead = client.post("/api/compare", json=pair | {"b": {"url": f"{outlet.url}/gone"}})
    assert "404" in dead.json()["problem"]


def test_a_link_from_another_site_downloads_nothing(serve, outlet, examples):
    client = serve(examples, reading=outlet.reading, allow_private=True)
    linked = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    search = {"q": f"{outlet.url}/0"}
    # Over plain HTTP to another machine, a browser sends no Sec-Fetch headers.
    for headers in (linked, {"Referer": f"{outlet.url}/"}, {}):
        assert "Press Search" in client.get("/", params=search, headers=headers).text
        assert client.get("/download/stories.csv", params=search, headers=headers).is_client_error
    assert outlet.asked == []
    own = {"Referer": f"{client.base_url}"}
    assert "Izmir" in client.get("/", params=search, headers=own).text


def test_offline_says_so(serve, outlet):
    pair = {"a": {"url": f"{outlet.url}/0"}, "b": "Izmir"}
    answer = serve(allow_private=True).post("/api/compare", json=pair)
    assert (answer.status_code, "--offline" in answer.json()["detail"]) == (403, True)
    assert outlet.asked == []
