"""Times each main command through the CLI, Python and HTTP, and prints a Markdown table.

    python benchmarks/interfaces.py DATA    # the examples, then large inputs
    python benchmarks/interfaces.py         # the examples alone

DATA holds stream/ and semeval/. Every server is offline, on loopback.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from web import COMMAND, serving

import samestory
from samestory.sources.tables.rows import read_rows

EXAMPLES = Path(__file__).parents[1] / "examples"
QUERY = "Police arrest protesters in Hong Kong"
SECONDS_OF_REPEATS = 1.5


def rows_of(path):
    return [row for _, row in read_rows(path)]


def best_time(job, once):
    times = []
    while not times or (not once and sum(times) < SECONDS_OF_REPEATS):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments):
    return lambda: subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)


def request(client, path, body=None):
    """The body is made before the clock starts, as the files and the Python objects are."""
    content = body and json.dumps(body).encode()
    method, headers = "POST" if body else "GET", {"Content-Type": "application/json"}
    return lambda: client.request(method, path, content=content, headers=headers).raise_for_status()


def measure(stream, pairs_file, paired_file, work):
    articles, paired = rows_of(stream), {str(row["id"]): row for row in rows_of(paired_file)}
    ids = [(r.get("pair_id") or f"{r['id1']}_{r['id2']}").split("_") for r in rows_of(pairs_file)]
    pairs = [(paired[a], paired[b]) for a, b in ids]
    a, b = sorted(articles, key=lambda row: len(row.get("text") or ""))[-2:]
    two = [work / "a.json", work / "b.json"]
    for path, row in zip(two, (a, b), strict=True):
        path.write_text(json.dumps(row), encoding="utf-8")
    many, db, out = f"{len(articles):,} articles", work / "cli.db", work / "out.jsonl"
    with samestory.Store(work / "python.db") as store, serving(work / "http.db") as client:
        jobs = {
            ("compare", f"the longest two of {len(articles):,}"): (
                command("compare", *two, "--offline"),
                lambda: samestory.compare(a, b),
                request(client, "/api/compare", {"a": a, "b": b}),
            ),
            ("score", f"{len(pairs):,} pairs"): (
                command("score", pairs_file, "--articles", paired_file, "-o", out, "--offline"),
                lambda: samestory.score(pairs),
                request(client, "/api/score", {"pairs": [{"a": x, "b": y} for x, y in pairs]}),
            ),
            ("cluster", many): (
                command("cluster", stream, "-o", out, "--offline"),
                lambda: samestory.cluster(articles),
                None,
            ),
            ("add", many): (
                command("add", stream, "--db", db, "--offline"),
                lambda: store.add(articles),
                request(client, "/api/articles", {"articles": articles}),
            ),
            ("search", f"a store of {len(articles):,}"): (
                command("search", QUERY, "--db", db, "--top", "20"),
                lambda: store.search(QUERY, limit=20),
                request(client, f"/api/search?q={QUERY}"),
            ),
            ("stories", f"a store of {len(articles):,}"): (
                command("stories", "--db", db, "--top", "20"),
                lambda: store.stories(limit=20),
                request(client, "/api/stories"),
            ),
        }
        # Loads what a program or a server that has been running has loaded.
        store.add([QUERY])
        request(client, "/api/articles", {"articles": [QUERY]})()
        for (name, size), ways in jobs.items():
            once = name == "add"  # a second `add` would find nothing new
            cells = [f"{1000 * best_time(way, once):,.1f}" if way else "" for way in ways]
            print(f"| `{name}` | {size} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="?")
    data = parser.parse_args().data
    inputs = [[EXAMPLES / name for name in ("articles.jsonl", "pairs.csv", "articles.jsonl")]]
    if data:
        semeval = [data / "semeval/train_pairs.csv", data / "semeval/train_articles.jsonl.gz"]
        inputs.append([data / "stream/telegram.jsonl.gz", *semeval])
    print("| command | input | CLI, ms | Python, ms | HTTP, ms |")
    print("| --- | --- | ---: | ---: | ---: |")
    for files in inputs:
        with tempfile.TemporaryDirectory() as work:
            measure(*files, Path(work))


if __name__ == "__main__":
    main()
