"""The accuracy measures that the benchmark and the gate share."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

import samestory
from samestory.evaluation.stories import score_stories
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles


def read(path: Path) -> list[samestory.Article]:
    return list(read_articles([path], ReadOptions(offline=True)))


def undated(articles: Iterable[samestory.Article]) -> list[samestory.Article]:
    """In most story sets the dates give the answer away."""
    return [replace(article, published=None) for article in articles]


def scores_of(pairs: Iterable[tuple[object, object]], model) -> np.ndarray:
    """A pair that cannot be scored gets the model's mean, as under `score --fill`."""
    results = samestory.score(pairs, model=model)
    return np.array([result.score or model.mean_score for result in results])


def bcubed_f1(articles: Sequence[samestory.Article], gold: Sequence[object], model) -> float:
    return score_stories(samestory.cluster(articles, model=model).labels, gold).bcubed.f1


def look_alikes_merged(articles: Sequence[samestory.Article], model) -> tuple[float, float]:
    """Of ECB+'s pairs within a topic, the shares below 2.5: of two events, and of one."""
    stories = [article.extra["story"] for article in articles]
    topics = [story.partition("ecb")[0] for story in stories]
    rows = [(a, b) for a, b in combinations(range(len(articles)), 2) if topics[a] == topics[b]]
    near = scores_of([(articles[a], articles[b]) for a, b in rows], model) < 2.5
    same = np.array([stories[a] == stories[b] for a, b in rows])
    return near[~same].mean(), near[same].mean()


def partly_overlapping(
    translations: Sequence[samestory.Article], variant: str
) -> tuple[list[tuple[samestory.Article, samestory.Article]], np.ndarray]:
    """Every English passage against every passage in the variant, and which are one document.

    A passage is the first or the last 60% of a document's lines. A first passage meets only last
    ones, so the two sides of a true pair have a third of their lines in common.
    """

    def passages(wanted: str) -> list[tuple[str, int, samestory.Article]]:
        found = []
        for article in translations:
            if article.extra["variant"] == wanted:
                lines = [article.title, *article.text.split("\n")]
                size = round(0.6 * len(lines))
                for end, part in enumerate((lines[:size], lines[-size:])):
                    passage = samestory.Article(title=part[0], text="\n".join(part[1:]))
                    found.append((article.extra["story"], end, passage))
        return found

    others = passages(variant)
    met = [(a, b) for a in passages("eng") for b in others if a[1] != b[1]]
    return [(a[2], b[2]) for a, b in met], np.array([a[0] == b[0] for a, b in met])


def hard_cases(path: Path, model) -> tuple[int, list[str], list[str]]:
    """The number of cases, the kinds that `compare` gets wrong, and those that `cluster` does."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    results = samestory.score([(case["a"], case["b"]) for case in cases], model=model)
    story = samestory.cluster([case[side] for case in cases for side in "ab"], model=model).labels
    scored, grouped = [], []
    for case, result, a, b in zip(cases, results, story[::2], story[1::2], strict=True):
        verdict = "unusable" if result.problem else "same" if result.score < 2.5 else "different"
        placed = "unusable" if None in (a, b) else "same" if a == b else "different"
        scored += [case["kind"]] * (verdict != case["expect"])
        grouped += [case["kind"]] * (placed != case["expect"])
    return len(cases), scored, grouped
