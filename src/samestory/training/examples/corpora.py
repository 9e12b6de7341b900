"""The public corpora that the fast model learns from, and the slice that it never sees."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from samestory.article import Article
from samestory.cleaning.collection import clean_collection
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles
from samestory.training.examples.pairs import Example
from samestory.training.rated_pairs import FOLDS, RatedPair

HELD_OUT = 4
"""The fold that the built-in model leaves to the accuracy gate."""

SOURCES = """\
| SemEval-2022 Task 8 (Chen et al., 2022) | its annotators' ratings | Zenodo record 6507872 |
| AllSides, through NeuS (Lee et al., 2022) and Baly et al., 2020 | stories | see those releases |
| ECB+ (Cybulska and Vossen, 2014) | look-alike events | CC BY 3.0 |
| NTREX (Federmann et al., 2022) | translations | CC BY-SA 4.0 |
| Gun Violence Archive, through Postma et al., 2018 | dated look-alike events | none stated |
| Wikipedia's Current Events Portal | dated look-alike events | CC BY-SA 4.0 |
| WMT20 and WMT22 to 24 | translations | see those releases |
| Universal Dependencies PUD; ktoetotam/NewFeeds | translations | CC BY-SA 3.0; MIT |
| Nine days of Chinese and English feeds | recurring items | their publishers' |
| This project's `events.txt` | model-written, model-labelled look-alikes | Apache-2.0 |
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
    folder: Path
    allsides: list[Story]
    allsides_leads: list[Story]
    ecbplus: list[Story]
    ntrex: list[Story]
    headlines: list[Story]
    telegram: list[Story]
    """The part of the stream that has model-labelled stories."""
    stream: list[Article]
    shootings: list[Story]
    current_events: list[Story]
    """Each entry is a story, and each heading a family."""
    feeds: list[Article]
    translations: list[Story]


def read_corpora(data: Path) -> Corpora:
    stream = read_file(data / "stream" / "telegram.jsonl.gz")
    events = read_file(data / "storylines" / "current-events-train.jsonl.gz")
    families = [(event, event.extra.get("storyline", event.id)) for event in events]
    return Corpora(
        data,
        allsides=by_story(read_file(data / "stories" / "allsides-train.jsonl.gz")),
        allsides_leads=by_story(read_file(data / "stories" / "allsides-leads-train.jsonl.gz")),
        # The two look-alike events of a topic are `24ecb` and `24ecbplus`.
        ecbplus=by_story(
            read_file(data / "stories" / "ecbplus-train.jsonl.gz"),
            fold_of=lambda story: int(story.partition("ecb")[0]) // 2 % FOLDS,
        ),
        ntrex=by_story(read_file(data / "stories" / "ntrex-train.jsonl.gz")),
        headlines=_some_headlines(data / "stream" / "headlines.jsonl.gz"),
        telegram=labelled_stream(stream),
        stream=stream,
        shootings=by_story(read_file(data / "stories" / "shootings-train.jsonl.gz")),
        current_events=[Story([e], fold_by_hash(family), family) for e, family in families],
        feeds=read_file(data / "stream" / "feeds-2026.jsonl.gz"),
        translations=[
            story
            for path in sorted((data / "translations").glob("*-train.jsonl.gz"))
            for story in by_story(read_file(path))
        ],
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
    return [article for article in articles if not article.problem]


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


def _some_headlines(path: Path) -> list[Story]:
    """A few of each story. Only those are cleaned."""
    stories = by_story(read_articles([path], ReadOptions(offline=True)))
    few = (s.articles[:: max(1, len(s.articles) // _HEADLINES_A_STORY)] for s in stories)
    cleaned = clean_collection(a for articles in few for a in articles[:_HEADLINES_A_STORY])
    return by_story(article for article in cleaned if not article.problem)
