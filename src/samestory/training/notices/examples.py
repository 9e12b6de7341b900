"""Notices and real news to learn from.

block_pages.tsv and briefs.tsv are model-written. The briefs are news in the words of notices.
semeval_block_pages.txt names the SemEval training articles, model-labelled, whose body is a notice.
"""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from samestory.article import Article
from samestory.cleaning.bodies import ends
from samestory.cleaning.characters import repair, repair_line
from samestory.cleaning.notices import may_be_a_page, stock_title_problem
from samestory.cleaning.titles import trim_title
from samestory.cleaning.wording import has_cue, has_promo, wording
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles

FOLDS = 5
_REAL_FILES = (
    "stream/feeds-2026.jsonl.gz",
    "stream/telegram.jsonl.gz",
    "stories/allsides-leads-train.jsonl.gz",
    "stories/allsides-train.jsonl.gz",
    "stories/ntrex-train.jsonl.gz",
    "stories/shootings-train.jsonl.gz",
    "storylines/current-events-train.jsonl.gz",
)
_SENTENCE_END = re.compile(r"(?<=[.!?।؟]) |(?<=[。！？])")
_WORD = re.compile(r"[\u0e00-\u0e7f]{1,8}|[\u3040-\u9fff]{1,4}|[^\s.,!?。，]{4,}")
_UNKNOWN_WORDS = 0.4
_REWORDINGS = 4
_PARAGRAPHS_OF_AN_ARTICLE = 4
_WEIGHT_OF_A_BRIEF = 8.0
_SHORTEST_HEADLINE = 20


class Example(NamedTuple):
    title: str
    passage: str
    is_whole: bool
    is_notice: bool
    fold: int
    origin: str
    """`page` or `brief` for a model-written row as it stands, `site`, `real` or `derived`."""
    weight: float = 1.0


def table(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines]


def real_articles(data: Path) -> list[Article]:
    files = [data / name for name in _REAL_FILES]
    articles = list(read_articles(files, ReadOptions(offline=True)))
    for a in articles:
        a.title = trim_title(repair_line(a.title), a.source, a.url)
        a.description, a.text = repair(a.description), repair(a.text)
    return articles


def real_block_pages(data: Path) -> Iterator[Example]:
    ids = {id_ for [id_] in table("semeval_block_pages.txt")}
    for a in read_articles([data / "semeval/train_articles.jsonl.gz"], ReadOptions(offline=True)):
        if str(a.id) in ids:
            title = repair_line(a.title)
            text = repair(a.text).removeprefix(title).strip()
            yield Example(title, text, True, True, _fold(text), "site", 3.0)
            for paragraph in text.split("\n"):
                if may_be_a_page(paragraph):
                    yield Example(title, paragraph, True, True, _fold(text), "derived")


def titles(real: list[Article]) -> Iterator[Example]:
    """`is_notice` marks a title of the site's own. Only the title of these examples is set."""
    for _, title, text in table("block_pages.tsv"):
        if title:
            yield Example(title, "", True, True, _fold(text), "page", 8.0)
    for title, text in table("briefs.tsv"):
        if title:
            yield Example(title, "", True, False, _fold(text), "brief", _WEIGHT_OF_A_BRIEF)
    for title in _headlines(real):
        yield Example(title, "", True, False, _fold(title), "real", 0.015)


def passages(real: list[Article]) -> Iterator[Example]:
    chance, by_language = random.Random(0), defaultdict(list)
    for article in real:
        if len(article.title.encode()) >= _SHORTEST_HEADLINE and article.text:
            by_language[article.lang].append(article)
    for language, title, text in table("block_pages.tsv"):
        others = chance.choices(by_language[language] or by_language["en"], k=3)
        yield from _of_block_page(title, text, others)
        # The cues were chosen with these pages in view. Other sites use words that are not listed.
        for other in others * _REWORDINGS:
            reworded = _reworded(text, chance)
            if may_be_a_page(reworded):
                for own in (title, other.title):
                    yield Example(own, reworded, True, True, _fold(text), "derived", 0.3)
                yield Example(other.title, reworded, False, True, _fold(text), "derived", 0.05)
    for title, text in table("briefs.tsv"):
        if text:
            yield from _of_news(title, text, _fold(text), "brief", _WEIGHT_OF_A_BRIEF)
            for _ in range(_REWORDINGS):
                yield from _of_news(title, _reworded(text, chance), _fold(text), "derived")
    for a in real:
        fold = _fold(a.source or a.title)
        # The ends of a long body may well hold a real notice, so its middle stands in for them.
        middle = [line for line in a.text.split("\n") if line][1:-2]
        for text in filter(None, [a.description, "" if middle else a.text]):
            yield from _of_news(a.title, text, fold, "real")
        # Python callers pass a bare headline as a text.
        if has_cue(a.title) and not stock_title_problem(a.title):
            yield from _of_news("", a.title, fold, "derived")
        for text in middle[:_PARAGRAPHS_OF_AN_ARTICLE]:
            if not wording(text).kinds["formula"]:
                yield from _of_news(a.title, text, fold, "derived", 0.3)
                yield from _of_news("", text, fold, "derived", 0.1)


def _of_block_page(title: str, text: str, others: list[Article]) -> Iterator[Example]:
    fold = _fold(text)
    yield Example(title, text, True, True, fold, "page")
    yield Example("", text, True, True, fold, "derived", 0.5)
    sentences = list(filter(None, _SENTENCE_END.split(text)))
    for place, other in enumerate(others):
        yield Example(other.title, text, True, True, fold, "derived", 0.7)
        yield Example(other.title, text, False, True, fold, "derived", 0.3)
        shorter = " ".join(sentences[:place] + sentences[place + 1 :])
        if len(sentences) > 2 and may_be_a_page(shorter):
            yield Example(
                title if place else other.title, shorter, True, True, fold, "derived", 0.3
            )
        # A notice beside a report is peeled off, and takes the report with it neither way.
        report = other.text.partition("\n")[0]
        if len(report) > 100 and may_be_a_page(both := f"{text}\n{report}"):
            yield Example(other.title, both, True, False, fold, "derived", 0.3)


def _reworded(text: str, chance: random.Random) -> str:
    def perhaps_unknown(word: re.Match[str]) -> str:
        letter = "丫" if word[0] >= "\u2e80" else "q"
        return letter * len(word[0]) if chance.random() < _UNKNOWN_WORDS else word[0]

    return _WORD.sub(perhaps_unknown, text)


def _of_news(title: str, text: str, fold: int, origin: str, weight: float = 1) -> Iterator[Example]:
    """Only what passes the gates, since the classifier sees nothing else."""
    if has_promo(text) and origin != "brief":
        return
    if may_be_a_page(text):
        yield Example(title, text, True, False, fold, origin, weight)
        if title and origin == "real":
            yield Example("", text, True, False, fold, "derived", 0.3 * weight)
    for end in sorted({*ends(text, False), *ends(text, True)}):
        yield Example(title, end, False, False, fold, "derived", 0.3 * weight)


def _headlines(real: list[Article]) -> list[str]:
    """Those above a body, since a bare short title is too often a section's."""
    found = {a.title for a in real if a.title and (a.text or a.description)}
    return sorted(title for title in found if not stock_title_problem(title))


def _fold(key: str) -> int:
    return zlib.crc32(key.encode()) % FOLDS
