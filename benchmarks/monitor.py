"""Measures alerts, and replays a stream through feeds for its briefs.

    python benchmarks/monitor.py alerts DATA
    python benchmarks/monitor.py replay DATA --work FOLDER

DATA holds stream/. Nothing leaves this machine. Needs Linux.
"""

import argparse
import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

import samestory
from samestory.sources.web.options import ArchiveMode, DownloadOptions

ALERTS = 1000
HOUR = timedelta(hours=1)


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def queries(rows, only_names):
    """From title words that occur twice or more. A name is never written in small letters."""
    titles = " ".join(row.get("title", "") for row in rows)
    counts = Counter(re.findall(r"\b[A-Za-z]{4,}\b", titles))
    bodies = " ".join(row.get("description", "") + row.get("text", "") for row in rows)
    common = set(re.findall(r"\b[a-z]{4,}\b", f"{titles} {bodies}")) if only_names else ()
    words = sorted(word for word, n in counts.items() if n > 1 and word.lower() not in common)
    forms, chance = ["{}", "{}", "{} {}", "{} OR {}", "{} -{}", '"{} {}"'], random.Random(0)
    return [chance.choice(forms).format(*chance.sample(words, 2)) for _ in range(ALERTS)]


def seconds_to_add(store, rows, work):
    """The CPU time of the whole command on a copy of the store, and how many alerts fire."""
    (work / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    arguments = ["add", work / "rows.jsonl", "--db", shutil.copy(store, work / "copy.db")]
    before = sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-m", "samestory", *arguments, "--offline", "--events"],
        capture_output=True,
        check=True,
    )
    return sum(os.times()[2:4]) - before, done.stdout.count(b'"event": "alert"')


def alerts(data, work):
    """Half of a stream is stored. Then 100 more rows are added, or 4,000."""
    for name in ("feeds-2026", "telegram"):
        rows = read(data / f"stream/{name}.jsonl.gz")
        stored, new = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        plain = work / f"{name}.db"
        with samestory.Store(plain) as store:
            store.add(stored)
        for kind in ("names", "words"):
            with samestory.Store(shutil.copy(plain, work / f"{kind}.db")) as store:
                for number, query in enumerate(queries(stored, kind == "names")):
                    samestory.Monitor(store).add_alert(f"alert {number}", query)
        for batch, repeats in ((new[:100], 3), (new[:4000], 1)):
            stores = plain, work / "names.db", work / "words.db"
            runs = [[seconds_to_add(each, batch, work) for each in stores] for _ in range(repeats)]
            (without, _), *others = map(min, zip(*runs, strict=True))
            costs = (f"{seconds / without:.2f} times, {fired:,} fire" for seconds, fired in others)
            print(f"{name}, {len(batch):,} rows, {without:.1f} s. Names, words:", "; ".join(costs))


class Feeds(BaseHTTPRequestHandler):
    """A feed for each language, with the items of the last two hours and links to loopback."""

    def do_GET(self):
        tags = ("title", "description", "source")
        items = (
            f"<item><link>/{row['id']}</link><pubDate>{row['published']}</pubDate>"
            + "".join(f"<{tag}>{escape(row.get(tag, ''))}</{tag}>" for tag in tags)
            + "</item>"
            for hour in (self.server.now - 2 * HOUR, self.server.now - HOUR)
            for row in self.server.by_hour[hour]
            if f"/{row['lang']}" == self.path
        )
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>'.encode())

    def log_message(self, *_):
        pass


def replay(data, work):
    """Polls once for each hour of the stream, and writes the briefs of each morning."""
    os.environ["no_proxy"] = "127.0.0.1"
    rows, by_hour = read(data / "stream/feeds-2026.jsonl.gz"), defaultdict(list)
    for row in rows:
        by_hour[datetime.fromisoformat(row["published"]).replace(minute=0, second=0)].append(row)
    first, last = min(by_hour), max(by_hour)
    with ThreadingHTTPServer(("127.0.0.1", 0), Feeds) as server:
        server.by_hour, server.now = by_hour, first
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with samestory.Store(work / "news.db") as store:
            monitor = samestory.Monitor(store, DownloadOptions(ArchiveMode.OFF, delay=0))
            for lang in {row["lang"] for row in rows}:
                monitor.add_feeds(f"http://127.0.0.1:{server.server_port}/{lang}")
            for query in ("Nvidia", "typhoon", "Trump tariffs"):
                monitor.add_alert(query, query, min_outlets=2, reader="en")
            events = Counter()
            while server.now <= last:
                server.now += HOUR
                events.update(event.event for event in monitor.poll(fetch=False).added.events)
                for reader in ("en", "zh") if server.now.hour == 0 else ():
                    brief = monitor.brief(until=server.now, reader=reader)
                    for ending, text in ((".md", brief.markdown()), (".html", brief.html())):
                        (work / f"{server.now.date()}-{reader}{ending}").write_text(text, "utf-8")
            print(f"{len(store):,} articles; events: {dict(events)}")
        server.shutdown()


def main():
    parts = {part.__name__: part for part in (alerts, replay)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--work", type=Path, help="Keep the stores and briefs in this empty folder."
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = arguments.work or Path(folder)
        work.mkdir(parents=True, exist_ok=True)
        parts[arguments.part](arguments.data, work)


if __name__ == "__main__":
    main()
