"""Measure cleaning: false problems, block pages caught, language detection and CPU time."""

import argparse
import gzip
import json
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import ftfy

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.cleaning.collection import clean_collection
from samestory.cleaning.detector import known_languages
from samestory.cleaning.language import detect_language

REAL = [
    "semeval/train_articles",
    "stories/allsides-train",
    "stories/allsides-leads-train",
    "stories/ecbplus-train",
    "stories/ntrex-train",
    "stream/telegram",
    "stream/feeds-2026",
    "stream/headlines",
]
HEADLINE = "Ferry sinks off the northern coast with 40 aboard"
# The same language under the code that the detector uses.
CODES = {"nb": "no", "prs": "fa", "fil": "tl", "ckb": "ku"}


def load(folder: Path, name: str) -> list[Article]:
    fields = ("title", "description", "text", "lang", "url", "source")
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [Article(**{key: row[key] for key in fields if row.get(key)}) for row in rows]


def cpu_seconds(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure_problems(folder: Path) -> None:
    """Every flagged row counts against us, though some do hold a block page or a site's name."""
    for name in REAL:
        articles = [a for a in load(folder, name) if a.title or a.description or a.text]
        cleaned = list(map(clean, articles))
        problems = Counter(a.problem for a in cleaned if a.problem)
        emptied = sum(
            bool(old.text or old.description) and not (new.text or new.description or new.problem)
            for old, new in zip(articles, cleaned, strict=True)
        )
        print(f"{name}: of {len(articles)}, {problems.total()} flagged and {emptied} emptied")
        for problem, count in problems.most_common():
            print(f"    {count} {problem}")


def measure_block_pages(name: str) -> None:
    """They are model-written, worded to avoid the usual phrases, and not trained on."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    pages = [line.split("\t") for line in lines]
    flagged = sum(bool(clean(Article(title=title, text=text)).problem) for _, title, text in pages)
    emptied = sum(not clean(Article(title=HEADLINE, text=text)).text for _, _, text in pages)
    print(f"{name}: {len(pages)} pages in {len({page[0] for page in pages})} languages:")
    print(f"    {flagged} flagged under their own title, {emptied} removed under a real headline")


def measure_language(folder: Path) -> None:
    known = known_languages()
    articles = [a for a in load(folder, "stories/ntrex-train") if a.lang]
    gold = [CODES.get(a.lang, a.lang) for a in articles]
    print(f"ntrex-train: the detector knows {len(known & set(gold))} of {len(set(gold))} languages")
    shapes = {
        "texts": lambda a: replace(a, lang=None),
        "headlines": lambda a: Article(title=a.title),
        "upper-cased headlines": lambda a: Article(title=a.title.upper()),
    }
    for name, shape in shapes.items():
        cases = [(shape(a), code) for a, code in zip(articles, gold, strict=True) if code in known]
        ours = sum(detect_language(a) == code for a, code in cases)
        print(f"    {name}: {ours / len(cases):.1%} in those, {ours / len(articles):.1%} of all")


def measure_speed(folder: Path) -> None:
    for name in ("stream/telegram", "stream/headlines"):
        articles = load(folder, name)
        sample = articles[:: len(articles) // 500]
        ours = cpu_seconds(lambda articles=articles: sum(1 for _ in clean_collection(articles)))
        peer = cpu_seconds(
            lambda sample=sample: [ftfy.fix_text(f"{a.title}\n{a.text}") for a in sample]
        )
        print(
            f"{name}: {ours:.2f} s, {ours / len(articles) * 1e6:.1f} µs an article; "
            f"ftfy.fix_text alone {peer / len(sample) * 1e6:.0f} µs"
        )
    huge = Article(text="The river rose again overnight, and the bridge was closed.\n" * 170_000)
    print(f"a 10 MB text: {cpu_seconds(lambda: list(clean_collection([huge]))):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with semeval/, stories/ and stream/")
    folder = parser.parse_args().data
    measure_speed(folder)
    measure_problems(folder)
    measure_block_pages("block_pages.tsv")
    measure_block_pages("longer_block_pages.tsv")
    measure_language(folder)


if __name__ == "__main__":
    main()
