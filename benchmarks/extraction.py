"""Measure extraction followed by cleaning against trafilatura alone.

python benchmarks/extraction.py DATA
"""

import argparse
import gzip
import json
import re
import time
import unicodedata
import warnings
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from samestory.cleaning.articles import clean
from samestory.sources.pages.extraction import Page, extract_page
from samestory.sources.pages.parallel import extract_pages

with warnings.catch_warnings(action="ignore"):
    import trafilatura

# Scripts without spaces are scored by characters.
TOKEN = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def ours(html, url):
    article = clean(extract_page(html, url))
    day = article.published.date().isoformat() if article.published else None
    return article.title, "" if article.problem else article.text, day


def peer(html, url, **settings):
    found = trafilatura.bare_extraction(html, url=url, include_comments=False, **settings)
    return (found.title or "", found.text, found.date) if found else ("", "", None)


SYSTEMS = {
    "samestory": ours,
    "trafilatura": lambda html, url: peer(html, url, with_metadata=True),
    "  precise": lambda html, url: peer(html, url, with_metadata=True, favor_precision=True),
    "  body only": peer,
}


def tokens(text):
    return TOKEN.findall(unicodedata.normalize("NFKC", text).replace("\xad", "").casefold())


def f1(found, gold):
    found, gold = Counter(tokens(found)), Counter(tokens(gold))
    return 2 * (found & gold).total() / max(found.total() + gold.total(), 1)


def right_day(day, gold):
    """The day may be that of the publisher's time zone or of UTC."""
    moment = datetime.fromisoformat(gold)
    utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return day in (moment.date().isoformat(), utc.date().isoformat())


def load(folder, part):
    with gzip.open(folder / "gold.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = sorted(map(json.loads, lines), key=lambda row: row["file"])
    rows = {"all": rows, "even": rows[::2], "odd": rows[1::2]}[part]
    return [row | {"html": gzip.decompress((folder / row["file"]).read_bytes())} for row in rows]


def measure(name, rows):
    results = {system: [] for system in SYSTEMS}
    seconds = Counter()
    for extract in SYSTEMS.values():
        extract(rows[0]["html"], rows[0]["url"])
    for row in rows:
        for system, extract in SYSTEMS.items():
            start = time.process_time()
            results[system].append(extract(row["html"], row["url"]))
            seconds[system] += time.process_time() - start
    print(f"{name}: {len(rows)} pages")
    for system, found in results.items():
        both = list(zip(found, rows, strict=True))
        line = f"  {system:12} body F1 {mean(f1(text, r['text']) for (_, text, _), r in both):.4f}"
        line += f"  {1000 * seconds[system] / len(rows):5.1f} ms a page"
        if name == "fundus" and system != "  body only":
            titles = sum(tokens(t) != tokens(r["title"]) for (t, _, _), r in both if r["title"])
            days = sum(not right_day(d, r["published"]) for (*_, d), r in both if r["published"])
            line += f"  title errors {titles}  date errors {days}"
        print(line)


def measure_cores(rows):
    pages = [Page(row["html"], row["url"]) for row in rows]
    start = time.perf_counter()
    for page in pages:
        extract_page(page.html, page.url)
    middle = time.perf_counter()
    list(extract_pages(pages))
    end = time.perf_counter()
    print(f"{len(pages)} pages: {middle - start:.1f} s on one core, {end - middle:.1f} s on all")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/")
    parser.add_argument("--sets", nargs="*", default=["zyte", "daniel", "fundus"])
    parser.add_argument("--part", choices=["all", "even", "odd"], default="all")
    parser.add_argument("--cores", action="store_true", help="only time one core against all")
    args = parser.parse_args()
    sets = {name: load(args.data / "pages" / name, args.part) for name in args.sets}
    if args.cores:
        measure_cores([row for rows in sets.values() for row in rows])
        return
    for name, rows in sets.items():
        measure(name, rows)


if __name__ == "__main__":
    main()
