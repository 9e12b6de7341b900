"""Cleaning that depends on the rest of the collection: what an outlet repeats on its articles."""

import itertools
import marshal
import re
import tempfile
import zlib
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.cleaning.cues import size
from samestory.cleaning.titles import (
    first_sentence,
    looks_like_outlet,
    shared_share,
    speaks_of,
    split_title,
)
from samestory.cleaning.wording import has_cue

_REPEATS = 3
"""Text is boilerplate once one outlet has put it on this many articles with different leads."""
_REPEATS_OF_A_SENTENCE = 8
_REPEATS_OF_A_LABEL = 5
_LONGEST_LABEL = 45
_LABELS_AT_THE_END = 3
# "[Video]" or "快訊》". Before a colon or a dash, and in 《》, there is too often a name.
_OPENING_LABEL = re.compile(r"(?:\[[^\[\]]{1,20}\]|【?[^《【》】 ，]{1,12}[》】／]) ?(?=.{8})")
_SHORTEST_SENTENCE = 30
_TAIL_LINES = 6
_HEAD_LINES = 2
_LEAD_BITS = 16
_KEY_MASK = (1 << 64) - (1 << _LEAD_BITS)
_CHARACTERS_IN_MEMORY = 24_000_000


class Boilerplate:
    """What an outlet repeats on different articles.

    It keeps `hash` values, so processes that pool their sightings need the same PYTHONHASHSEED.
    Each sighting takes eight bytes: a hash of the outlet and the line, and one of the article's
    lead. Reprints and identical articles have one lead, so they count once.
    """

    def __init__(self) -> None:
        self.sightings = array("Q")
        self._counts: dict[int, int] | None = None

    def observe(self, articles: Iterable[Article]) -> None:
        """Take note of cleaned articles, in any order and any number of calls."""
        self._counts = None
        for article in articles:
            if article.problem:
                continue
            source = article.source or ""
            if source:
                for label, rest in _labels(article.title):
                    self.sightings.append(_key(source, f"|{label}") | _short_hash(rest))
            if body := article.text or article.description:
                lines = _lines(body)
                lead, seen = _short_hash(_lead(lines)), [article.title, article.description]
                if len(lines) > 1:
                    seen += lines[:_HEAD_LINES] + lines[_HEAD_LINES:][-_TAIL_LINES:]
                self.sightings.extend([_key(source, line) | lead for line in seen if line])

    def finish(self) -> None:
        """Keep only what `strip` needs, which is little. Nothing more can be observed."""
        self._counts, self.sightings = _count_repeats(self.sightings), array("Q")

    def strip(self, article: Article) -> Article:
        """The article without its outlet's labels, constant title or description, header and
        footer. Where it has none of them, the very same object."""
        if self._counts is None:
            self._counts = _count_repeats(self.sightings)
        if article.problem or not self._counts:
            return article
        counts, source = self._counts, article.source or ""

        def repeats(line: str) -> int:
            return counts.get(_key(source, line), 0)

        title, description, text = article.title, article.description, article.text
        constant = False
        if body := text or description:
            constant = bool(count := repeats(title)) and _is_constant(title, count, body)
            if "\n" not in text or repeats(text[: text.find("\n")]) or repeats(_last_line(text)):
                text = _without_repeats(text, repeats, "" if constant else title)
            if text and repeats(description) and not speaks_of(text, description):
                description = ""
        title = (
            first_sentence(description or text)
            if constant
            else _without_labels(title, body, repeats)
        )
        if text is article.text and title is article.title and description is article.description:
            return article
        return replace(article, title=title, description=description, text=text)


def _key(source: str, line: str) -> int:
    return hash((source, line)) & _KEY_MASK


def _short_hash(text: str) -> int:
    return zlib.crc32(text.encode()) & ((1 << _LEAD_BITS) - 1)


def may_have_a_label(article: Article) -> bool:
    return bool(article.source) and any(_labels(article.title))


def _labels(title: str) -> Iterator[tuple[str, str]]:
    """What may be a section or an author at the title's ends, and the title without it."""
    if match := _OPENING_LABEL.match(title):
        yield match[0], title[match.end() :]
    pieces = split_title(title)
    for place in range(len(pieces) - 1, 0, -2)[:_LABELS_AT_THE_END]:
        if size(pieces[place]) <= _LONGEST_LABEL:
            yield pieces[place], "".join(pieces[: place - 1])


def _without_labels(title: str, body: str, repeats: Callable[[str], int]) -> str:
    for label, rest in _labels(title):
        # Beside a short rest it may be half of the news, as in "Leeds - Chelsea".
        least = _REPEATS_OF_A_LABEL * (1 if size(rest) > 2 * size(label) else 3)
        if repeats(f"|{label}") < least or not any(map(str.isalpha, rest)):
            continue
        # After a dash there may be the speaker, whom the body would name too.
        dashed = title.endswith(tuple(f" {dash} {label}" for dash in "-–—")) and label < "\u2e80"
        if dashed and (not body or speaks_of(body, label)):
            break
        if title.startswith(label) or title.endswith(label):
            return _without_labels(rest, body, repeats)
    return title


def _count_repeats(seen: "array[int]") -> dict[int, int]:
    """The keys of the repeated lines, and how many leads each was seen with."""
    sightings = np.sort(np.frombuffer(seen, np.uint64))
    distinct = np.ones(len(sightings), dtype=bool)
    distinct[1:] = sightings[1:] != sightings[:-1]
    keys = sightings[distinct]
    keys &= np.uint64(_KEY_MASK)
    later = keys[_REPEATS - 1 :]
    repeated, extra = np.unique(later[later == keys[: len(later)]], return_counts=True)
    return dict(zip(repeated.tolist(), (extra + _REPEATS - 1).tolist(), strict=True))


def _lines(text: str) -> list[str]:
    """The paragraphs; or the sentences, where an export has put them all on one line."""
    if "\n" not in text:
        text = text.replace(". ", ".\n").replace("。", "。\n")
    return list(filter(None, text.split("\n")))


def _lead(lines: list[str]) -> str:
    """The ends of two early lines: reprints differ in how they begin, and one may be a header."""
    return lines[0][-40:] + lines[min(_HEAD_LINES, (len(lines) - 1) // 2)][-40:]


def _last_line(text: str) -> str:
    return text[text.rfind("\n") + 1 :]


def _without_repeats(text: str, repeats: Callable[[str], int], title: str) -> str:
    lines = _lines(text)
    if len(lines) < 2 or not (repeats(lines[0]) or repeats(lines[-1])):
        return text
    shortest = 0 if "\n" in text else _SHORTEST_SENTENCE
    for step, window in ((-1, _TAIL_LINES), (1, _HEAD_LINES)):
        inwards = lines[::step]
        removed = _removable(inwards, [*map(repeats, inwards[:window])], title, shortest)
        lines = inwards[removed:][::step]
    return text[text.find(lines[0]) : text.rfind(lines[-1]) + len(lines[-1])]


def _removable(lines: list[str], repeats: list[int], title: str, shortest: int) -> int:
    """How many of the first lines are boilerplate. Lines that repeat together go together."""
    removed = 0
    for count, group in itertools.groupby(repeats):
        end = removed + len(list(group))
        block = " ".join(lines[removed:end])
        # A block that goes on past the lines observed may be a body under another first line.
        if not count or end == len(repeats) or len(block) < shortest or speaks_of(block, title):
            break
        # So may one that outweighs the rest, unless it sounds like a website or the title is
        # more about the rest.
        rest = " ".join(lines[end:])
        about_the_rest = shared_share(rest, title) > shared_share(block, title)
        if len(block) > len(rest) and not (about_the_rest or has_cue(block)):
            break
        removed = end
    return removed


def _is_constant(title: str, count: int, body: str) -> bool:
    """Whether a repeated title is the site's, and not one headline on several rewrites."""
    if looks_like_outlet(title):
        return True
    wordy = size(title) > 40 and not any(mark in title for mark in ("|", " - ", " – "))
    # The last line may be a footer that names the site, as its title does.
    report = body.rpartition("\n")[0] or body
    return (count >= _REPEATS_OF_A_SENTENCE or not wordy) and not speaks_of(report, title)


def clean_collection(articles: Iterable[Article]) -> Iterator[Article]:
    """Clean each article, then strip what the collection shows to be boilerplate. Keeps order."""
    return (article for stage, article in _stages(articles) if stage is not _Stage.DRAFT)


def drafts_and_revisions(articles: Iterable[Article]) -> Iterator[tuple[int, Article]]:
    """Each article's position and its draft, cleaned alone; then those that lose boilerplate.

    Few drafts are revised, so work on them can begin while the rest are still being read.
    """
    drafts, finals = itertools.count(), itertools.count()
    for stage, article in _stages(articles):
        position = next(drafts if stage is _Stage.DRAFT else finals)
        if stage is not _Stage.CONFIRMED:
            yield position, article


class _Stage(Enum):
    DRAFT = auto()
    CONFIRMED = auto()
    REVISED = auto()


def _stages(articles: Iterable[Article]) -> Iterator[tuple[_Stage, Article]]:
    """Every article twice: all as drafts, then all without their boilerplate."""
    boilerplate = Boilerplate()
    spooled: deque[tuple[list[Article], int]] = deque()
    batch: list[Article] = []
    held = 0

    def final(draft: Article) -> tuple[_Stage, Article]:
        stripped = boilerplate.strip(draft)
        return _Stage.CONFIRMED if stripped is draft else _Stage.REVISED, stripped

    with tempfile.SpooledTemporaryFile(max_size=1) as spool:
        for article in map(clean, articles):
            yield _Stage.DRAFT, article
            boilerplate.observe([article])
            batch.append(article)
            held += len(article.text) + len(article.description)
            if held > _CHARACTERS_IN_MEMORY:
                written = spool.write(marshal.dumps([(a.description, a.text) for a in batch]))
                spooled.append(([replace(a, description="", text="") for a in batch], written))
                batch, held = [], 0
        boilerplate.finish()
        spool.seek(0)
        while spooled:
            emptied, written = spooled.popleft()
            for article, texts in zip(emptied, marshal.loads(spool.read(written)), strict=True):
                article.description, article.text = texts
                yield final(article)
    yield from map(final, batch)
