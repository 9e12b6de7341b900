"""Measures the store: accuracy in batches, cost at scale, crashes, and the memory of `watch`.

    python benchmarks/store.py batches DATA
    python benchmarks/store.py scale DATA
    python benchmarks/store.py kills DATA
    python benchmarks/store.py watch DATA

DATA holds stories/ and stream/. Needs Linux.
"""

import argparse
import gzip
import json
import multiprocessing
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

import samestory
from samestory.cli.main import app
from samestory.evaluation.stories import score_stories
from samestory.store.ingest import batches as adding

COMMAND = [sys.executable, "-m", "samestory"]
BATCHES = 20
SHUFFLES = 5


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def run(*arguments):
    """Wall seconds, CPU seconds and peak MB of a whole process."""
    # A child's peak starts from its parent's size, so a small process goes between.
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "r = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(r.ru_utime + r.ru_stime, r.ru_maxrss / 1024)"
    )
    start = time.perf_counter()
    command = [sys.executable, "-c", between, *COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, *map(float, done.stdout.split()[-2:])


def show(name, cost):
    print(f"{name:<34}{cost[0]:7.2f} s  {cost[1]:7.2f} s of CPU  {cost[2]:5.0f} MB", flush=True)


def batches(data, work, split):
    sets = {
        name: read(data / "stories" / f"{name}-{split}.jsonl.gz")
        for name in ("allsides", "allsides-leads", "ecbplus", "ntrex")
    }
    headlines = read(data / "stream/headlines.jsonl.gz")
    sets["headlines"] = [r for r in headlines if "2014-04-07" <= r["published"] <= "2014-04-10"]
    for name, rows in sets.items():
        gold = [row["story"] for row in rows]
        whole = score_stories(samestory.cluster(rows).labels, gold).bcubed.f1
        shuffled = [random.Random(seed).sample(rows, len(rows)) for seed in range(SHUFFLES)]
        by_story = sorted(shuffled[0], key=lambda row: row["story"])
        scores = []
        for number, ordered in enumerate([by_story, *shuffled]):
            with samestory.Store(work / f"{name} {number}.db") as store:
                for n in range(BATCHES):
                    store.add(ordered[n * len(rows) // BATCHES : (n + 1) * len(rows) // BATCHES])
                story = {row["id"]: row["story"] for row in store.rows()}
            scores.append(score_stories([story[row["id"]] for row in rows], gold).bcubed.f1)
        print(
            f"{name:<16}{len(rows):>7,}  cluster {whole:.3f}  by story {scores[0]:.3f}  shuffled",
            *(f"{f1:.3f}" for f1 in sorted(scores[1:])),
            flush=True,
        )


def scale(data, work, _):
    rows = read(data / "stream/headlines.jsonl.gz")
    random.Random(0).shuffle(rows)
    later = [write(work / f"later{n}.jsonl", rows[-1000 * n - 1000 :][:1000]) for n in range(5)]
    run("add", later[0], "--db", work / "warm.db")
    bulk = {
        "telegram": data / "stream/telegram.jsonl.gz",
        "40,000": write(work / "small.jsonl", rows[:40_000]),
        "400,000": write(work / "large.jsonl", rows[:400_000]),
    }
    for name, path in bulk.items():
        show(f"cluster {name}", run("cluster", path, "--offline", "-o", work / "stories.jsonl"))
        show(f"add {name}", run("add", path, "--offline", "--db", work / f"{name}.db"))
        print(f"  the file has {(work / f'{name}.db').stat().st_size / 1e6:.0f} MB")

    sizes = ("40,000", "400,000")
    costs = [[run("add", path, "--db", work / f"{size}.db") for size in sizes] for path in later]
    for size, own in zip(sizes, zip(*costs, strict=True), strict=True):
        show(f"add 1,000 to {size}", [statistics.median(part) for part in zip(*own, strict=True)])

    titles = [row["title"] for row in rows[-5100:-5000]]
    words = [max(re.findall(r"\w+", title), key=len) for title in titles]
    tasks = {
        "search, a headline": lambda store, n: store.search(titles[n]),
        "search, a word": lambda store, n: store.search(words[n]),
        "stories": lambda store, n: store.stories(offset=n),
        "review": lambda store, n: store.review(offset=n),
    }
    stores = [samestory.Store(work / f"{size}.db") for size in sizes]
    for name, task in tasks.items():
        times = [[], []]
        for n in range(len(titles)):
            for store, own in zip(stores, times, strict=True):
                start = time.process_time()
                task(store, n)
                own.append(1000 * (time.process_time() - start))
        small, large = map(statistics.median, times)
        print(f"{name:<20}{small:6.1f} ms and {large:6.1f} ms of CPU: {large / small:.2f} times")


def kills(data, work, _, count=100):
    """Each round kills `add` at a random moment, checks the store, and adds the same rows again."""
    rows, chance = read(data / "stream/headlines.jsonl.gz")[:3000], random.Random(0)
    base, path, log = work / "base.db", work / "news.db", work / "log"
    new = write(work / "new.jsonl", rows[2000:])
    with samestory.Store(base) as store:
        store.add(rows[:1000])
        store.add(rows[1000:2000])
    adding.ARTICLES_IN_A_BATCH = 200  # so that kills also fall between commits

    def add():
        with log.open("w", buffering=1) as sys.stderr:
            app(["add", str(new), "--db", str(path)])

    def start():
        # A fork has its imports behind it, so the kills fall in the work itself.
        shutil.copy(base, path)
        log.write_text("")
        process = multiprocessing.get_context("fork").Process(target=add)
        process.start()
        return process

    began = time.perf_counter()
    start().join()
    duration = time.perf_counter() - began
    with samestory.Store(path) as store:
        expected = list(store.rows())
    held = []
    while len(held) < count:
        process = start()
        process.join(chance.uniform(0, duration))
        process.kill()
        process.join()
        saved = re.findall(r"Saved ([\d,]+) rows", log.read_text())
        with samestory.Store(path) as store:
            with store.database.reading() as db:
                assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            if process.exitcode:
                held.append(len(store) - 2000)
            assert len(store) - 2000 >= (int(saved[-1].replace(",", "")) if saved else 0)
            store.add(rows[2000:])
            assert list(store.rows()) == expected
    midway = sum(0 < articles < 1000 for articles in held)
    print(f"{count} kills, {midway} of them between the first commit and the last: nothing lost,")
    print("and adding again gave the same rows as a run that was not killed.")


def watch(data, work, _, polls=1000):
    """A feed gains an item with each poll, and fails one time in five."""
    rows, chance = read(data / "stream/telegram.jsonl.gz"), random.Random(0)
    rows = [row for row in rows if row.get("title") and row.get("text")]
    memory, finished = [], threading.Event()

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = 404, ""
            if self.path == "/feed":
                status_file = Path(f"/proc/{process.pid}/status").read_text()
                memory.append(int(re.search(r"VmRSS:\s+(\d+)", status_file)[1]) / 1024)
                if len(memory) >= polls:
                    finished.set()
                items = "".join(
                    f"<item><title>{escape(rows[n]['title'])}</title><link>/{n}</link></item>"
                    for n in range(max(0, len(memory) - 20), len(memory))
                )
                body = f'<rss version="2.0"><channel>{items}</channel></rss>'
                failures = [(403, ""), (200, body[:-30]), (200, "<html>Busy</html>"), (0, "")]
                status, body = chance.choice(failures) if chance.random() < 0.2 else (200, body)
            elif self.path[1:].isdigit():
                text = escape(rows[int(self.path[1:])]["text"]).replace("\n", "</p><p>")
                status, body = 200, f"<html><body><article><p>{text}</p></article></body></html>"
            if status:
                with suppress(OSError):
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        feed = f"http://127.0.0.1:{server.server_port}/feed"
        options = ["--db", work / "news.db", "--every", "0", "--delay", "0", "--archive", "off"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | {"no_proxy": "127.0.0.1"}
        process = subprocess.Popen([*COMMAND, "watch", feed, *options], env=environment, **quiet)
        while not finished.wait(1):
            assert process.poll() is None, "watch stopped"
        process.terminate()
        process.wait()
        server.shutdown()
    with samestory.Store(work / "news.db") as store:
        print(f"{polls:,} polls, {len(store):,} articles")
    print(", ".join(f"{memory[n - 1]:.0f} MB at poll {n}" for n in range(100, polls + 1, 100)))


def main():
    parts = {part.__name__: part for part in (batches, scale, kills, watch)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("train", "test"), default="train")
    parser.add_argument("--work", type=Path, help="Keep the stores in this empty folder.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = arguments.work or Path(folder)
        work.mkdir(parents=True, exist_ok=True)
        parts[arguments.part](arguments.data, work, arguments.split)


if __name__ == "__main__":
    main()
