"""The stories that the linker learns from, each with its affair."""

import re
import tomllib
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import numpy as np

from samestory.article import Article
from samestory.cleaning.collection import clean_collection
from samestory.models.protocol import Model, Rows
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles
from samestory.stories.details import Details
from samestory.stories.grouping import group
from samestory.stories.storylines.profiles import Profiles, profile_stories
from samestory.training.examples.corpora import labelled_stream

UNKNOWN = -1
KEYWORDS = tomllib.loads(files(__package__).joinpath("affairs.toml").read_text(encoding="utf-8"))

_THEME_HEADING = re.compile(
    r"relations|season|^(Econom|Presidency|Politics|Discover|Terrorism|Crime|Human rights"
    r"|LGBT|Capital punishment|Gun |Mass shootings|List of|Corruption|Foreign policy|Immigration"
    r"|Illegal|Abortion|Same-sex|Climate|Space|Aviation|Cannabis|Second presidency|Islamic terr)"
    r"|^Censorship|in (spaceflight|science|sport)|[;,] .* .* |COVID|oronavirus"
    r"|^[\w -]+ in (the )?[A-Z][\w ]+$"
)
_WAR = re.compile(r"\bwar\b|conflict|insurgenc|invasion|crisis|intervention|campaign", re.I)
_CONFLICT = re.compile(_WAR.pattern + "|offensive|battle|siege|attack|strike|bombing|clash", re.I)
_NOT_A_NAME = {"Civil", "War", "Battle", "Siege", "Insur", "Unite", "State", "North", "South"}


@dataclass(frozen=True)
class Dataset:
    profiles: Profiles
    affair: Rows
    """Each story's affair, or `UNKNOWN` for one that is in none of the affairs, and may or may not
    belong with another such."""
    names: list[str]
    topics: list[list[str]]
    """For each affair, the wider affairs that it may be a part of."""


Labelled = tuple[list[Article], list[str | None]]


def build(model: Model, articles: list[Article], labels: list[str | None]) -> Dataset:
    """Group the articles into stories, each with the label of most of its articles. A theme's
    label starts with `~`, and gives each story an affair of its own."""
    encoded = model.encode(articles)
    rows = np.random.default_rng(0).permutation(len(articles))
    story = np.unique(
        group(encoded.fast, rows, details=Details.of(articles)).story, return_inverse=True
    )[1]
    votes: defaultdict[int, Counter[str | None]] = defaultdict(Counter)
    topics: defaultdict[str, set[str]] = defaultdict(set)
    for row, number in zip(rows.tolist(), story.tolist(), strict=True):
        votes[number][label := labels[row]] += 1
        if label:
            topics[label].update(articles[row].extra.get("topics", ()))
    winners = [votes[number].most_common(1)[0][0] for number in range(len(votes))]
    names = sorted(set(filter(None, winners)))
    numbers = {name: number for number, name in enumerate(names)}
    return Dataset(
        profile_stories(encoded, rows, story),
        np.array([numbers[name] if name else UNKNOWN for name in winners]),
        names,
        [sorted(topics[name]) for name in names],
    )


def current_events(data: Path) -> Labelled:
    """Wikipedia's entries, without those under a heading that is a theme."""
    entries = [
        entry
        for entry in _read(data / "storylines" / "current-events-train.jsonl.gz")
        if (heading := entry.extra.get("storyline"))
        and (not _THEME_HEADING.search(heading) or re.match(r"War in|Insurgency in", heading))
    ]
    return _cleaned(entries, [entry.extra["storyline"] for entry in entries])


def chronologies(data: Path) -> Labelled:
    """The long affairs again. A chronology often leaves its subject unsaid, so a third of the
    entries lose the words of their heading."""
    entries, headings = current_events(data)
    sizes, kept = Counter(headings), []
    for entry, heading in zip(entries, headings, strict=True):
        if heading and sizes[heading] >= 8:
            stems = {word[:4] for word in heading.split() if len(word) > 3}
            unsaid = " ".join(word for word in entry.title.split() if word[:4] not in stems)
            kept.append(entry if _hash(entry.title) % 3 else replace(entry, title=unsaid))
    return kept, [entry.extra["storyline"] for entry in kept]


def ambiguity(name: str, topics: Sequence[str]) -> tuple[set[str], set[str]]:
    """What a heading claims and what it touches. Editors rename affairs and file their parts
    apart, so two headings are safely different only if neither claims what the other touches."""
    words = frozenset(re.findall(r"[^\W\d]{3,}", name.casefold())) - {"the", "and", "present"}
    years = re.findall(r"\d{4}", name)
    claims = {topic.casefold() for topic in (name, *topics) if not _THEME_HEADING.search(topic)}
    claims |= {" ".join([*sorted(words), *years[:1]]), name.casefold()}
    stems = {word[:5] for word in re.findall(r"\b[A-Z][a-z]{2,}", " ".join([name, *topics]))}
    stems = {stem[:4] for stem in stems - _NOT_A_NAME}
    return (
        claims | (stems if _WAR.search(name) else set()),
        claims | (stems if _CONFLICT.search(name) else set()),
    )


def shootings(data: Path) -> Labelled:
    """An incident is an affair, and all of them together are a theme."""
    articles = _read(data / "stories" / "shootings-train.jsonl.gz")
    return _cleaned(articles, [article.extra["story"] for article in articles])


def headlines(data: Path) -> Labelled:
    """A third of the headlines, of the affairs and of a sixth of the other stories."""
    keywords, articles, labels = KEYWORDS["headlines"], [], []
    label_of = matcher(keywords["held_out"] + keywords["affairs"], keywords["themes"])
    for name, members in by_story(_read(data / "stream" / "headlines.jsonl.gz")).items():
        found = [label_of(member.title) for member in members[:: 1 + len(members) // 12]]
        label = majority(found)
        in_affair = label in keywords["affairs"]
        if set(found).isdisjoint(keywords["held_out"]) and (in_affair or _hash(name) % 6 == 0):
            kept = members[:: 1 + _hash(name) // 6 % 5]
            articles += kept
            labels += [label if in_affair or not label else f"~{name}"] * len(kept)
    return _cleaned(articles, labels)


def allsides(data: Path) -> Labelled:
    label_of = matcher(**KEYWORDS["allsides"])
    articles, labels = [], []
    for name, members in by_story(_read(data / "stories" / "allsides-train.jsonl.gz")).items():
        label = majority([label_of(f"{member.title} {member.text[:200]}") for member in members])
        articles += members
        labels += [f"~{name}" if label == "~" else label] * len(members)
    return _cleaned(articles, labels)


def feeds(data: Path) -> Labelled:
    label_of = matcher(**KEYWORDS["feeds"])
    of_affair = matcher(KEYWORDS["feeds"]["affairs"])
    articles = _read(data / "stream" / "feeds-2026.jsonl.gz")
    labels = [
        of_affair(f"{article.title} {article.description[:60]}") or label_of(article.title)
        for article in articles
    ]
    return _cleaned(
        articles, [f"~{row}" if label == "~" else label for row, label in enumerate(labels)]
    )


def telegram(data: Path) -> Labelled:
    """The model-labelled families of stories: an event, and the reactions to it."""
    articles = _read(data / "stream" / "telegram.jsonl.gz")
    stories = labelled_stream(articles)
    family = {article.id: story.family for story in stories for article in story.articles}
    return _cleaned(articles, [family.get(article.id) for article in articles])


SOURCES = {
    source.__name__: source
    for source in (current_events, chronologies, shootings, headlines, allsides, feeds, telegram)
}


def matcher(affairs: Sequence[str], themes: Sequence[str] = ()) -> Callable[[str], str | None]:
    """Gives a text the first affair that it matches, or `~` for a theme."""
    patterns = [
        (label, [re.compile(part, re.IGNORECASE).search for part in keywords.split(" & ")])
        for label, keywords in [*zip(affairs, affairs, strict=True), *(("~", t) for t in themes)]
    ]

    def label_of(text: str) -> str | None:
        for label, parts in patterns:
            if parts[0](text) and all(part(text) for part in parts[1:]):
                return label
        return None

    return label_of


def majority(labels: Sequence[str | None]) -> str | None:
    label, count = Counter(labels).most_common(1)[0]
    return label if 2 * count > len(labels) else None


def by_story(articles: Iterable[Article]) -> dict[str, list[Article]]:
    stories: defaultdict[str, list[Article]] = defaultdict(list)
    for article in articles:
        stories[article.extra["story"]].append(article)
    return stories


def _read(path: Path) -> list[Article]:
    return list(read_articles([path], ReadOptions(offline=True)))


def _cleaned(articles: list[Article], labels: Sequence[str | None]) -> Labelled:
    cleaned = zip(clean_collection(articles), labels, strict=True)
    pairs = [(article, label) for article, label in cleaned if not article.problem]
    return [article for article, _ in pairs], [label for _, label in pairs]


def _hash(name: str) -> int:
    return zlib.crc32(name.encode())
