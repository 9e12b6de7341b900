"""Measures the web app: page times at scale, errors under load, and the size of the report.

    python benchmarks/web.py pages DATA [--work FOLDER]
    python benchmarks/web.py load DATA
    python benchmarks/web.py report DATA

DATA holds stream/. Stores found in FOLDER are used again. Every server is offline, on loopback.
"""

import argparse
import gzip
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from threading import Event

import httpx

import samestory
from samestory.web.report import write_report

COMMAND = [sys.executable, "-m", "samestory"]
ROUNDS = 21
CLIENTS = 32
OUTLETS = ("Reuters", "Businessweek", "Bloomberg", "Huffington Post", "Daily Mail")


def headlines(data, size, consecutive=False):
    """A random sample thins every story out. Consecutive days keep their stories whole."""
    with gzip.open(data / "stream/headlines.jsonl.gz", "rt", encoding="utf-8") as file:
        lines = list(file)
    random.Random(0).shuffle(lines)
    if consecutive:
        dated = sorted((json.loads(line)["published"], n) for n, line in enumerate(lines))
        lines = [lines[n] for day, n in dated if day >= "2014-04-01"]
    return lines[:size]


def store_of(data, work, size, consecutive=False):
    path, rows = work / f"{size:,}{' consecutive' * consecutive}.db", work / "rows.jsonl"
    if not path.exists():
        rows.write_text("".join(headlines(data, size, consecutive)), encoding="utf-8")
        subprocess.run([*COMMAND, "add", rows, "--offline", "--db", path], check=True)
    path.read_bytes()  # into the system's cache, like a store that is in use
    return path


@contextmanager
def serving(store):
    command = [*COMMAND, "serve", "--offline", "--db", store, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = next(line for line in server.stderr if line.startswith("Serving"))
            address = re.search(r"http://\S+", said)[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=300) as client:
                yield client
        finally:
            server.terminate()
            print(server.stderr.read(), end="")


def pages(data, work):
    titles = [json.loads(line)["title"] for line in headlines(data, ROUNDS)]
    # Each round asks for something else where it can, since the store keeps the latest periods.
    paths = {
        "stories, largest": lambda n, top: f"/?page={n % 7 + 1}",
        "stories, fastest-growing": lambda n, top: f"/?order=growth&page={n + 1}",
        "stories, one outlet": lambda n, top: f"/?source={OUTLETS[n % 5]}",
        "stories, one day": lambda n, top: (
            f"/?since=2014-04-0{n % 4 + 1}&until=2014-04-0{n % 4 + 1}"
        ),
        "search, a word": lambda n, top: httpx.URL(
            "/", params={"q": max(titles[n].split(), key=len)}
        ),
        "search, a headline": lambda n, top: httpx.URL("/", params={"q": titles[n]}),
        "one of the largest stories": lambda n, top: f"/stories/{top[n]['id']}",
        "compare": lambda n, top: f"/compare?a={top[n]['lead']['id']}&b={top[0]['lead']['id']}",
        "review": lambda n, top: f"/review?page={n + 1}",
        "coverage": lambda n, top: "/coverage",
        "coverage, one week": lambda n, top: (
            f"/coverage?since=2014-04-01&until=2014-04-07T23:{n:02}"
        ),
        "coverage, a cell": lambda n, top: f"/coverage/stories?a=Reuters&b={OUTLETS[1 + n % 4]}",
        "add": lambda n, top: "/add",
    }
    stores = [store_of(data, work, *kind) for kind in ((40_000, True), (40_000,), (400_000,))]
    with ExitStack() as stack:
        clients = [stack.enter_context(serving(store)) for store in stores]
        tops = [client.get(f"/api/stories?limit={ROUNDS}").json()["items"] for client in clients]
        print("40,000 consecutive, 40,000 sampled and 400,000 articles. Their largest stories:")
        print(*(top[0]["size"] for top in tops))
        for name, path in paths.items():
            times = [[] for _ in clients]
            for n in range(ROUNDS):
                for client, top, own in zip(clients, tops, times, strict=True):
                    answer = client.get(path(n, top)).raise_for_status()
                    own.append(1000 * answer.elapsed.total_seconds())
            *small, large = map(statistics.median, times)
            cells = (f"{own:6.1f} ms ({large / own:.1f} times)" for own in small)
            print(f"{name:<28}", *cells, f"{large:6.1f} ms")


def upload(client, path):
    """The seconds from sending a file to its last page, and that page's heading."""
    start = time.perf_counter()
    files = {"files": (path.name, path.read_bytes())}
    page = client.post("/add", files=files, follow_redirects=True)
    while (choosing := "Check the columns" in page.text) or "data-running" in page.text:
        time.sleep(0 if choosing else 0.5)
        page = client.request("POST" if choosing else "GET", page.url, follow_redirects=True)
    return time.perf_counter() - start, re.search(r"<h2>(.+?)</h2>", page.text)[1]


def load(data, work):
    """The Telegram stream is uploaded alone, and then while clients read and compare."""
    stream, ended = data / "stream/telegram.jsonl.gz", Event()
    with gzip.open(stream, "rt", encoding="utf-8") as file:
        articles = [json.loads(line) for line in file]
    reads = ["/", "/?q=Apple", "/stories/1", "/review", "/coverage", "/api/stories", "/api/review"]
    with serving(shutil.copy(store_of(data, work, 40_000), work / "alone.db")) as client:
        alone, state = upload(client, stream)
    print(f"Alone: {state} after {alone:.1f} s.")
    with serving(shutil.copy(store_of(data, work, 40_000), work / "load.db")) as client:
        for path in reads:
            client.get(path).raise_for_status()

        def visit(number):
            # httpx would take as much of the machine as the server does.
            connection = HTTPConnection(client.base_url.host, client.base_url.port)
            chance, answers = random.Random(number), []
            while not ended.is_set():
                pair = json.dumps(dict(zip("ab", chance.sample(articles, 2), strict=True)))
                path, start = chance.choice(reads), time.perf_counter()
                if len(answers) % 2:
                    path = "/api/compare"
                    connection.request("POST", path, pair, {"Content-Type": "application/json"})
                else:
                    connection.request("GET", path)
                answer = connection.getresponse()
                answer.read()
                answers.append((time.perf_counter() - start, answer.status, path))
            connection.close()
            return answers

        with ThreadPoolExecutor(CLIENTS) as pool:
            visits = pool.map(visit, range(CLIENTS))
            try:
                loaded, state = upload(client, stream)
            finally:
                ended.set()
            times, statuses, paths = zip(*sorted(a for own in visits for a in own), strict=True)
    print(f"Under load: {state} after {loaded:.1f} s, {loaded / alone:.1f} times as long.")
    print(f"Statuses: {dict(Counter(statuses))}")
    print(f"Median wait {statistics.median(times):.2f} s, longest {times[-1]:.2f} s ({paths[-1]})")


def report(data, work):
    from playwright.sync_api import sync_playwright

    stories = samestory.cluster(map(json.loads, headlines(data, 100_000)))
    path, start = work / "report.html", time.process_time()
    write_report(stories, path)
    print(f"{time.process_time() - start:.1f} s of CPU, {path.stat().st_size / 1e6:.1f} MB")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page()
        steps = {
            "open": lambda: page.goto(path.resolve().as_uri()),
            "first search": lambda: page.fill("#search", "apple"),
            "second search": lambda: page.fill("#search", "google"),
        }
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            page.evaluate("new Promise(requestAnimationFrame)")
            print(f"{name:<16}{time.perf_counter() - start:.2f} s")
        print(page.inner_text(".note"))


def main():
    tasks = {task.__name__: task for task in (pages, load, report)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("task", choices=tasks)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, help="A folder in which the stores are kept.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = arguments.work or Path(folder)
        work.mkdir(parents=True, exist_ok=True)
        tasks[arguments.task](arguments.data, work)


if __name__ == "__main__":
    main()
