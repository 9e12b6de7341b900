"""Storylines: accuracy on three sets, the share of `cluster`'s time, and the largest, to read.

python benchmarks/storylines.py DATA [--parts accuracy cost largest]
"""

import argparse
import time
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

import samestory
from samestory.cleaning.collection import clean_collection
from samestory.evaluation.stories import score_stories
from samestory.stories.grouping import group
from samestory.stories.storylines.linking import link_stories
from samestory.stories.storylines.profiles import profile_stories
from samestory.training.storylines.datasets import KEYWORDS, UNKNOWN, by_story, majority, matcher
from samestory.training.storylines.run import bcubed


def read(path):
    return list(samestory.read(path, offline=True))


def placed(articles):
    placements = samestory.cluster(articles).placements
    return [p.story for p in placements], [p.storyline for p in placements]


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
    ones = np.ones(len(gold), np.int64)
    levels = [np.array([n or -1 - row for row, n in enumerate(f)]) for f in placed(articles)]
    show(
        f"ten affairs: {(gold != UNKNOWN).sum():,} headlines among {len(gold):,}",
        *(bcubed(np.unique(found, return_inverse=True)[1], gold, ones) for found in levels),
    )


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
        encoded = model.encode(a for a in clean_collection(articles) if not a.problem)
        rows = np.random.default_rng(0).permutation(len(encoded.days))
        story = np.unique(group(encoded, rows).story, return_inverse=True)[1]
        grouped = time.process_time()
        link_stories(profile_stories(encoded, rows, story))
        linking = time.process_time() - grouped
        print(
            f"| {len(articles):,} {name} | {story.max() + 1:,} "
            f"| {1e6 * linking / len(articles):.0f} | {linking / (grouped - start):.0%} |",
            flush=True,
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
    parts = {part.__name__: part for part in (accuracy, cost, largest)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["accuracy", "cost"])
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.data)
