"""Write any number of distinct articles in planted stories, made from real articles' sentences.

docs/speed.md states the method. Each row's `story` is its planted story.
"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec

from samestory.cleaning.articles import clean
from samestory.cleaning.language import detect_language
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles

REAL_FILES = (
    "stream/telegram.jsonl.gz",
    "semeval/train_articles.jsonl.gz",
    "stories/allsides-train.jsonl.gz",
    "stories/ecbplus-train.jsonl.gz",
)
_SENTENCE_END = re.compile(r"(?<=[.!?।؟])\s+|\n+")
_WORD = re.compile(r"(?<= )[^\W\d_]{3,}")
_NUMBER = re.compile(r"\d+")
_LEAST_SHARE_OF_A_LANGUAGE = 0.01
_NAMES, _NUMBERS = 6, 4
_FACTS, _FACTS_TOLD, _OWN_SENTENCES = 30, (10, 20), (2, 6)
_LARGEST_STORY, _SKEW = 1000, 2.2
_REPRINTS = 0.1
_OUTLETS = 2000
_START = datetime(2024, 3, 1, tzinfo=UTC)


@dataclass
class Language:
    """Real sentences, with `{0}`, `{1}`... in place of some of their names and numbers."""

    sentences: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Plot:
    number: int
    language: Language
    facts: list[str]
    cast: list[str]
    begins: float
    wire_copy: int
    """The seed of the one report that other outlets reprint."""


def read_languages(files: Iterable[Path]) -> list[Language]:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for article in map(clean, read_articles(list(files), ReadOptions(offline=True))):
        if article.text and not article.problem:
            sentences = _SENTENCE_END.split(article.text.replace("{", "(").replace("}", ")"))
            usable = (s for s in sentences if len(s) < 400 and s.count(" ") >= 7)
            found[detect_language(article) or ""].update(dict.fromkeys(usable))
    least = _LEAST_SHARE_OF_A_LANGUAGE * sum(map(len, found.values()))
    return [_with_slots(each) for code, each in found.items() if code and len(each) >= least]


def _with_slots(sentences: Iterable[str]) -> Language:
    chance, language, names = random.Random(0), Language(), {}
    for sentence in sentences:
        sentence = _NUMBER.sub(lambda _: f"{{{_NAMES + chance.randrange(_NUMBERS)}}}", sentence)
        for name in [word for word in _WORD.findall(sentence) if word.istitle()][:2]:
            names[name] = None
            sentence = sentence.replace(name, f"{{{chance.randrange(_NAMES)}}}", 1)
        language.sentences.append(sentence)
    # A script without capitals shows no names, so its longer words play their part.
    if len(names) < len(language.sentences) / 20:
        names = dict.fromkeys(w for s in language.sentences for w in s.split() if w[5:].isalpha())
    language.names = [name for name in names if "{" not in name]
    return language


def planted_stories(
    languages: list[Language], count: int, seed: int = 0, days: float = 1
) -> Iterator[dict[str, Any]]:
    """Shuffled articles over `days` days, or without dates where that is 0."""
    chance = random.Random(seed)
    sizes = range(1, _LARGEST_STORY + 1)
    by_size = list(accumulate(size**-_SKEW for size in sizes))
    by_language = list(accumulate(len(language.sentences) for language in languages))
    plots: list[Plot] = []
    while len(plots) < count:
        [language] = chance.choices(languages, cum_weights=by_language)
        [size] = chance.choices(sizes, cum_weights=by_size)
        plots += [_plot(len(plots), language, chance, days)] * min(size, count - len(plots))
    chance.shuffle(plots)
    for number, plot in enumerate(plots):
        writer = random.Random(plot.wire_copy) if chance.random() < _REPRINTS else chance
        yield _article(number, plot, *_report(plot, writer), chance, days)


def near_copies(languages: list[Language], count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """One report, each time with one sentence dropped and one of another's put in."""
    chance = random.Random(seed)
    plot = _plot(0, max(languages, key=lambda language: len(language.sentences)), chance, 1)
    title, sentences = _report(plot, chance)
    for number in range(count):
        edited = sentences.copy()
        del edited[chance.randrange(1, len(edited))]
        edited.insert(chance.randrange(1, len(edited)), chance.choice(plot.language.sentences))
        yield _article(number, plot, title, edited, chance, 1)


def reworded(languages: list[Language], count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """One story, each time with its own choice and order of sentences."""
    chance = random.Random(seed)
    plot = _plot(0, max(languages, key=lambda language: len(language.sentences)), chance, 1)
    return (_article(number, plot, *_report(plot, chance), chance, 1) for number in range(count))


def _plot(number: int, language: Language, chance: random.Random, days: float) -> Plot:
    facts = chance.choices(language.sentences, k=_FACTS)
    cast = chance.choices(language.names, k=_NAMES)
    cast += [str(int(10 ** chance.uniform(0.3, 4))) for _ in range(_NUMBERS)]
    return Plot(number, language, facts, cast, chance.random() * days, chance.getrandbits(48))


def _report(plot: Plot, chance: random.Random) -> tuple[str, list[str]]:
    """A headline and sentences: one of two leads, some of the story's facts, some asides."""
    words = " ".join(plot.facts[:2]).split()[:20]
    kept = sorted(chance.sample(range(len(words)), 9))
    title = "{0} " + " ".join(words[at].strip(".,") for at in kept)
    told = chance.sample(plot.facts[2:], chance.randint(*_FACTS_TOLD))
    own = chance.choices(plot.language.sentences, k=chance.randint(*_OWN_SENTENCES))
    return title, [plot.facts[chance.getrandbits(1)], *told, *own]


def _article(
    number: int, plot: Plot, title: str, sentences: list[str], chance: random.Random, days: float
) -> dict[str, Any]:
    paragraphs = (" ".join(sentences[at : at + 2]) for at in range(0, len(sentences), 2))
    outlet = int(_OUTLETS ** chance.random())
    published = _START + timedelta(days=plot.begins, seconds=int(chance.expovariate(1 / 14_400)))
    return {
        "id": f"a{number}",
        "title": title.format(*plot.cast),
        # The last line keeps even reprints from being identical.
        "text": "\n".join(paragraphs).format(*plot.cast) + f" ({number})",
        "published": published.isoformat(timespec="seconds") if days else None,
        "source": f"outlet{outlet}.example",
        "story": plot.number,
    }


def write(rows: Iterable[dict[str, Any]], path: Path) -> None:
    draft = path.with_suffix(".part")
    with draft.open("wb") as file:
        file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
    draft.replace(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The data folder, or one file of real articles.")
    parser.add_argument("count", type=int)
    parser.add_argument("output", type=Path, help="A .jsonl file.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--days", type=float, default=1, help="0 leaves the dates out.")
    parser.add_argument("--near-copies", action="store_true", help="One story of near-copies.")
    parser.add_argument("--reworded", action="store_true", help="One story of reworded reports.")
    given = parser.parse_args()
    real = read_languages(
        [given.data / name for name in REAL_FILES] if given.data.is_dir() else [given.data]
    )
    if given.near_copies or given.reworded:
        one_story = near_copies if given.near_copies else reworded
        write(one_story(real, given.count, given.seed), given.output)
    else:
        write(planted_stories(real, given.count, given.seed, given.days), given.output)
