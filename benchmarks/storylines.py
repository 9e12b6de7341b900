"""Storylines: accuracy on three sets, their cost, and the largest, to read.

python benchmarks/storylines.py DATA [--parts accuracy cost store largest]
"""

import argparse
import time
import zlib
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from fastapi.testclient import TestClient

import samestory
from samestory.cleaning.collection import clean_collection
from samestory.evaluation.stories import score_stories
from samestory.sources.options import ReadOptions
from samestory.store.storylines import updating
from samestory.stories.details import Details
from samestory.stories.grouping import group
from samestory.stories.storylines.linking import link_stories
from samestory.stories.storylines.profiles import profile_stories
from samestory.training.storylines.datasets import KEYWORDS, UNKNOWN, by_story, majority, matcher
from samestory.training.storylines.run import bcubed
from samestory.web.app import create_app
from samestory.web.settings import Settings
from samestory.web.site import Site


def read(path):
    return list(samestory.read(path, offline=True))


def placed(articles):
    placements = samestory.cluster(articles).placements
    return [p.story for p in placements], [p.storyline for p in placements]


def by_day(articles):
    in_order = sorted(articles, key=lambda article: article.published)
    return [list(day) for _, day in groupby(in_order, lambda article: article.published.date())]


def stored(articles):
    with TemporaryDirectory() as folder, samestory.Store(Path(folder, "news.db")) as store:
        for day in by_day(articles):
            store.add(day)
        rows = {row["id"]: row for row in store.rows()}
    return [[rows[a.id][level] for a in articles] for level in ("story", "storyline")]


def show(name, stories, storylines):
    print(
        f"| {name} | {stories.f1:.3f} | {storylines.precision:.3f} | {storylines.recall:.3f} "
        f"| {storylines.f1:.3f} |",
        flush=True,
    )


def ten_affairs(data):
    """The aggregator's stories whose majority names a held-out affair, and a tenth of the rest."""
    affairs = KEYWORDS["headlines"]["held_out"]
    label_of, articles, labels = matcher(affairs), [], []
    for name, members in by_story(read(data / "stream" / "headlines.jsonl.gz")).items():
        label = majority([label_of(member.title) for member in members])
        if label or zlib.crc32(name.encode()) % 10 == 0:
            articles += members
            labels += [affairs.index(label) if label else UNKNOWN] * len(members)
    return articles, np.array(labels)


def accuracy(data):
    print("| B-cubed | F1 of the stories | precision | recall | F1 |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for folder, name, column in (
        ("storylines", "timelines-test", "storyline"),
        ("stories", "shootings-test", "story"),
    ):
        articles = read(data / folder / f"{name}.jsonl.gz")
        gold = [article.extra[column] for article in articles]
        show(name, *(score_stories(found, gold).bcubed for found in placed(articles)))

    articles, gold = ten_affairs(data)
    name, ones = f"{(gold != UNKNOWN).sum():,} of {len(gold):,} headlines", np.ones(len(gold), int)
    for how, levels in (("", placed(articles)), (", added day by day", stored(articles))):
        numbers = (np.array([n or -1 - row for row, n in enumerate(found)]) for found in levels)
        dense = (np.unique(found, return_inverse=True)[1] for found in numbers)
        show(f"ten affairs, {name}{how}", *(bcubed(found, gold, ones) for found in dense))


def cost(data):
    print("| articles | stories | storylines, µs of CPU an article | share of the rest |")
    print("| --- | ---: | ---: | ---: |")
    model = samestory.load_model("fast")
    headlines = sorted(read(data / "stream" / "headlines.jsonl.gz"), key=lambda a: a.published)
    samestory.cluster(headlines[:500])
    for name, articles in (
        ("Telegram", read(data / "stream" / "telegram.jsonl.gz")),
        ("feed items", read(data / "stream" / "feeds-2026.jsonl.gz")),
        ("headlines", headlines[: len(headlines) // 10]),
        ("headlines", headlines),
    ):
        start = time.process_time()
        kept = [article for article in clean_collection(articles) if not article.problem]
        encoded = model.encode(kept)
        rows = np.random.default_rng(0).permutation(len(encoded.days))
        story = np.unique(
            group(encoded, rows, details=Details.of(kept)).story, return_inverse=True
        )[1]
        grouped = time.process_time()
        link_stories(profile_stories(encoded, rows, story))
        linking = time.process_time() - grouped
        print(
            f"| {len(articles):,} {name} | {story.max() + 1:,} "
            f"| {1e6 * linking / len(articles):.0f} | {linking / (grouped - start):.0%} |",
            flush=True,
        )


def store(data):
    """The share of `add`, and the time of the slowest pages in a store of all the headlines."""
    spent, update = [], updating.update

    def timed(*arguments, **options):
        start = time.process_time()
        events = update(*arguments, **options)
        spent.append(time.process_time() - start)
        return events

    def add(name, target, batches):
        start, count = time.process_time(), sum(map(len, batches))
        spent.clear()
        for batch in batches:
            target.add(batch)
        share = sum(spent) / (time.process_time() - start - sum(spent))
        print(f"| {count:,} {name} | {1e6 * sum(spent) / count:.0f} | {share:.0%} |", flush=True)

    print("| added | storylines, µs of CPU an article | share of the rest |")
    print("| --- | ---: | ---: |")
    days = by_day(read(data / "stream" / "headlines.jsonl.gz"))
    with TemporaryDirectory() as folder, patch.object(updating, "update", timed):
        with samestory.Store(Path(folder, "warm.db")) as target:
            target.add(days[0][:200])
            target.add(days[0][200:400])
        with samestory.Store(Path(folder, "telegram.db")) as target:
            add("Telegram, at once", target, [read(data / "stream" / "telegram.jsonl.gz")])
        with samestory.Store(Path(folder, "news.db")) as target:
            tenth = len(days) // 10
            add("headlines by day, the first", target, days[:tenth])
            add("headlines by day, the next", target, days[tenth:-tenth])
            add("headlines by day, the last", target, days[-tenth:])
            time_pages(target)


def time_pages(target):
    site = Site(target, Settings(reading=ReadOptions(offline=True)))
    client = TestClient(create_app(site), base_url="http://127.0.0.1")
    for storyline in target.storylines(limit=5):
        times = []
        for _ in range(5):
            start = time.perf_counter()
            client.get(f"/storylines/{storyline.id}").raise_for_status()
            times.append(time.perf_counter() - start)
        print(
            f"The page of {storyline.story_count:,} stories and {storyline.size:,} articles "
            f"({storyline.label}): {1000 * np.median(times):.0f} ms"
        )


def largest(data):
    for name in ("feeds-2026", "telegram"):
        storylines = defaultdict(list)
        for story in samestory.cluster(read(data / "stream" / f"{name}.jsonl.gz")):
            storylines[story.placements[0].storyline].append(story)
        for number in range(1, 31):
            stories = storylines[number]
            print(f"\n{name} {number}: {sum(map(len, stories))} articles, {len(stories)} stories")
            for story in stories[:: 1 + len(stories) // 8]:
                print(f"{len(story):5}  {story.headline[:90]}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, cost, store, largest)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["accuracy", "cost"])
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.data)
