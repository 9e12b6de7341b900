"""The public corpora that the fast model learns from, and the slice that it never sees."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from samestory.article import Article
from samestory.cleaning.collection import clean_collection
from samestory.sources.reading import ReadOptions, read_articles
from samestory.training.examples.pairs import Example
from samestory.training.rated_pairs import FOLDS, RatedPair

HELD_OUT = 4
"""The fold that the built-in model leaves to the accuracy gate."""

SOURCES = """\
| SemEval-2022 Task 8 (Chen et al., 2022) | its annotators' ratings | Zenodo record 6507872 |
| AllSides, through NeuS (Lee et al., 2022) and Baly et al., 2020 | stories | see those releases |
| ECB+ (Cybulska and Vossen, 2014) | look-alike events | CC BY 3.0 |
| NTREX (Federmann et al., 2022) | translations | CC BY-SA 4.0 |
| UCI News Aggregator (Gasparetti, 2016) | headlines | see the UCI repository |
| Telegram's 2019 Data Clustering Contest | texts; model-labelled stories | see the contest |
"""
"""Rows for a model card: each source, its use and its licence."""

_HEADLINES_A_STORY = 4

Pair = TypeVar("Pair", RatedPair, Example)


@dataclass(frozen=True)
class Story:
    articles: list[Article]
    fold: int
    family: str
    """Stories of one family are related: an event, and a reaction to it."""


@dataclass(frozen=True)
class Corpora:
    allsides: list[Story]
    allsides_leads: list[Story]
    ecbplus: list[Story]
    ntrex: list[Story]
    headlines: list[Story]
    telegram: list[Story]
    """The part of the stream that has model-labelled stories."""
    stream: list[Article]


def read_corpora(data: Path) -> Corpora:
    """Dates are dropped: in these sets they give the answer away."""
    stream = read_file(data / "stream" / "telegram.jsonl.gz")
    headlines = by_story(read_file(data / "stream" / "headlines.jsonl.gz"))
    return Corpora(
        allsides=by_story(read_file(data / "stories" / "allsides-train.jsonl.gz")),
        allsides_leads=by_story(read_file(data / "stories" / "allsides-leads-train.jsonl.gz")),
        # The two look-alike events of a topic are `24ecb` and `24ecbplus`.
        ecbplus=by_story(
            read_file(data / "stories" / "ecbplus-train.jsonl.gz"),
            fold_of=lambda story: int(story.partition("ecb")[0]) // 2 % FOLDS,
        ),
        ntrex=by_story(read_file(data / "stories" / "ntrex-train.jsonl.gz")),
        headlines=[replace(story, articles=_a_few(story.articles)) for story in headlines[::2]],
        telegram=labelled_stream(stream),
        stream=stream,
    )


def gate_pairs(rated: Sequence[Pair]) -> list[Pair]:
    """Half of the held-out fold: ratings are too scarce to spare all of it."""
    return [
        pair
        for pair in rated
        if pair.fold == HELD_OUT and zlib.crc32(str(pair.a.id).encode()) % 2 == 0
    ]


def read_file(path: Path) -> list[Article]:
    articles = clean_collection(read_articles([path], ReadOptions(offline=True)))
    return [replace(article, published=None) for article in articles if not article.problem]


def fold_by_hash(name: str) -> int:
    return zlib.crc32(name.encode()) % FOLDS


def by_story(
    articles: Iterable[Article], fold_of: Callable[[str], int] = fold_by_hash
) -> list[Story]:
    stories: defaultdict[str, list[Article]] = defaultdict(list)
    for article in articles:
        stories[article.extra["story"]].append(article)
    return [Story(members, fold_of(name), name) for name, members in stories.items()]


def labelled_stream(stream: Iterable[Article]) -> list[Story]:
    """The Telegram stories. A fold is whole parts, since labels hold only within a part."""
    known = {article.id: article for article in stream}
    stories: dict[str, Story] = {}
    labels = files(__package__).joinpath("telegram_stories.csv").read_text(encoding="utf-8")
    for row in csv.DictReader(labels.splitlines()):
        if row["id"] in known:
            story = Story([], int(row["part"]) % FOLDS, row["family"])
            stories.setdefault(row["story"], story).articles.append(known[row["id"]])
    return list(stories.values())


def _a_few(articles: list[Article]) -> list[Article]:
    return articles[:: max(1, len(articles) // _HEADLINES_A_STORY)][:_HEADLINES_A_STORY]
