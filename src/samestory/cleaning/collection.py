"""Cleaning that depends on the rest of the collection: constant titles and repeated footers."""

import marshal
import tempfile
import zlib
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.cleaning.titles import first_sentence

_REPEATS = 3
"""Text is boilerplate once one outlet has put it on this many articles with different leads."""
_TAIL_LINES = 6
_HEAD_LINES = 2
_LEAD_BITS = 16
_KEY_MASK = (1 << 64) - (1 << _LEAD_BITS)
_CHARACTERS_IN_MEMORY = 24_000_000


class Boilerplate:
    """What an outlet repeats on different articles. Lives in one process: it keeps `hash` values.

    Each sighting takes eight bytes: a hash of the outlet and the line, and one of the article's
    lead. Reprints and identical articles have one lead, so they count once.
    """

    def __init__(self) -> None:
        self._sightings = array("Q")
        self._counts: dict[int, int] | None = None

    def observe(self, articles: Iterable[Article]) -> None:
        """Take note of cleaned articles, in any order and any number of calls."""
        self._counts = None
        for article in articles:
            body = article.text or article.description
            if article.problem or not body:
                continue
            lines = _lines(body)
            lead = zlib.crc32(_lead(lines).encode()) & ((1 << _LEAD_BITS) - 1)
            seen = [article.title, article.description]
            if len(lines) > 1:
                seen += lines[:_HEAD_LINES] + lines[_HEAD_LINES:][-_TAIL_LINES:]
            source = article.source
            self._sightings.extend(
                [hash((source, line)) & _KEY_MASK | lead for line in seen if line]
            )

    def strip(self, article: Article) -> Article:
        """The article without its outlet's constant title, description, header and footer."""
        if self._counts is None:
            self._counts = self._count()
        body = article.text or article.description
        if article.problem or not body or not self._counts:
            return article
        counts, source = self._counts, article.source

        def repeats(line: str) -> int:
            return counts.get(hash((source, line)) & _KEY_MASK, 0)

        title, description, text = article.title, article.description, article.text
        if "\n" in text and (repeats(text[text.rfind("\n") + 1 :]) or repeats(_first(text))):
            lines = _lines(text)
            tail = _removable(lines[::-1], [*map(repeats, lines[: -_TAIL_LINES - 1 : -1])], title)
            kept = lines[: len(lines) - tail]
            head = _removable(kept, [*map(repeats, kept[:_HEAD_LINES])], title)
            if head or tail:
                text = ("\n\n" if "\n\n" in text else "\n").join(kept[head:])
        if text and repeats(description) and not _speaks_of(text, description):
            description = ""
        if repeats(title) and not _speaks_of(f"{description} {text}", title):
            title = first_sentence(description or text)
        if text is article.text and title is article.title and description is article.description:
            return article
        return replace(article, title=title, description=description, text=text)

    def _count(self) -> dict[int, int]:
        sightings = np.sort(np.frombuffer(self._sightings, dtype=np.uint64))
        distinct = np.ones(len(sightings), dtype=bool)
        distinct[1:] = sightings[1:] != sightings[:-1]
        keys = sightings[distinct]
        keys &= np.uint64(_KEY_MASK)
        later = keys[_REPEATS - 1 :]
        repeated, extra = np.unique(later[later == keys[: len(later)]], return_counts=True)
        return dict(zip(repeated.tolist(), (extra + _REPEATS - 1).tolist(), strict=True))


def _lines(text: str) -> list[str]:
    return list(filter(None, text.split("\n")))


def _first(text: str) -> str:
    return text[: text.find("\n")]


def _lead(lines: list[str]) -> str:
    """The ends of the first lines: a reprint may differ in how its first line begins."""
    if len(lines) > _HEAD_LINES + 1:
        return lines[0][-40:] + lines[_HEAD_LINES][-40:]
    return lines[0][-40:] + lines[len(lines) // 3][-40:]


def _removable(lines: list[str], repeats: list[int], title: str) -> int:
    """How many of the first lines are boilerplate. Lines that repeat together go together."""
    removed = 0
    for count, group in groupby(repeats):
        end = removed + len(list(group))
        # A run that goes on past the lines observed may be a body under another first line.
        if not count or end in (len(lines), len(repeats)):
            break
        if _speaks_of(" ".join(lines[removed:end]), title or lines[-1]):
            break
        removed = end
    return removed


def _speaks_of(text: str, title: str) -> bool:
    """Whether the text holds a third of the title's words, or of its pairs of CJK characters."""
    text, title = text[:5000].lower(), title[:200].lower()
    stems = {word[:5] for word in title.split() if len(word) > 3 and word[0] < "\u2e80"}
    stems.update(title[at : at + 2] for at, char in enumerate(title[:-1]) if char >= "\u2e80")
    return bool(stems) and 3 * sum(stem in text for stem in stems) >= len(stems)


def clean_collection(articles: Iterable[Article]) -> Iterator[Article]:
    """Clean each article, then strip what the collection shows to be boilerplate. Keeps order."""
    boilerplate = Boilerplate()
    spooled: deque[tuple[list[Article], int]] = deque()
    batch: list[Article] = []
    held = 0
    with tempfile.SpooledTemporaryFile(max_size=1) as spool:
        for article in map(clean, articles):
            batch.append(article)
            held += len(article.text) + len(article.description)
            if held > _CHARACTERS_IN_MEMORY:
                boilerplate.observe(batch)
                written = spool.write(marshal.dumps([(a.description, a.text) for a in batch]))
                for stored in batch:
                    stored.description = stored.text = ""
                spooled.append((batch, written))
                batch, held = [], 0
        boilerplate.observe(batch)
        spool.seek(0)
        while spooled:
            emptied, written = spooled.popleft()
            for article, texts in zip(emptied, marshal.loads(spool.read(written)), strict=True):
                article.description, article.text = texts
                yield boilerplate.strip(article)
    yield from map(boilerplate.strip, batch)
