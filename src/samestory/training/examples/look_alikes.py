"""Makes look-alike events, and updates of one event, by changing real articles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from samestory.article import Article
from samestory.models.fast.encoding import readable_text
from samestory.models.fast.lexicon import PLACE, WEEKDAY, WORD
from samestory.models.fast.model import Reader
from samestory.training.examples.pairs import Example
from samestory.training.examples.shapes import as_headlines, cut, in_any_shapes

_NUMBER = re.compile(r"[0-9]+")
_YEAR = re.compile(r"(?:19|20)[0-9][0-9]")
_SURE_NAME = 200
_PROMINENT = 110
_ANOTHER_EVENT, _ANOTHER_EDITION, _UPDATE = 3.8, 3.3, 1.2

Mention = tuple[str, int, int]
"""A term as written, its kind, and its weight in the lead."""


def look_alikes(
    same: Sequence[Example], reader: Reader, rng: np.random.Generator
) -> Iterator[Example]:
    """From pairs that report one event, pairs in which the second side has been altered."""
    shaped = [_shape(example, rng) for example in same]
    mentions = [_mentions(example.b, reader) for example in shaped]
    # Stand-ins come from other articles in the same script.
    stand_ins: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for written, kind, _ in (mention for found, _ in mentions for mention in found):
        stand_ins[kind, _script(written)].append(written)

    def swap(article: Article, chosen: list[Mention]) -> Article:
        for written, kind, _ in chosen:
            pool = stand_ins[kind, _script(written)]
            other = pool[rng.integers(len(pool))]
            article = replace(
                article,
                title=article.title.replace(written, other),
                description=article.description.replace(written, other),
                text=article.text.replace(written, other),
            )
        return article

    for example, (found, opening) in zip(shaped, mentions, strict=True):
        b, draw = example.b, rng.random()
        places = [mention for mention in found if mention[1] == PLACE]
        names = [mention for mention in found if mention[1] == WORD]
        days = [mention for mention in found if mention[1] == WEEKDAY and rng.random() < 0.7]
        if draw < 0.3:
            # A later version: some figures move, and the lesser names come and go.
            lesser = [m for m in names if m[2] < _PROMINENT and rng.random() < 0.3]
            b = _renumber(swap(b, lesser), rng, rng.uniform(0.3, 1), years=False)
            yield Example(example.a, b, example.fold, _UPDATE, 1.0)
            continue
        score = _ANOTHER_EVENT
        if draw < 0.4 and _YEAR.search(opening) and _YEAR.search(readable_text(example.a)[0][:400]):
            changed, score = [m for m in names if rng.random() < 0.6], _ANOTHER_EDITION
        else:
            leading, rest = (places, names) if draw < 0.7 else (names, places)
            if not any(weight >= _PROMINENT for _, _, weight in leading):
                continue
            share = rng.random()
            changed = leading + [mention for mention in rest if rng.random() < share]
            # A long template keeps some of its lesser names: the exchange, the weather service.
            changed = [m for m in changed if m[2] >= _PROMINENT or rng.random() < 0.8]
        edition = score == _ANOTHER_EDITION
        b = _renumber(
            swap(b, changed + days), rng, 1 if edition else rng.uniform(0.3, 1.2), edition
        )
        yield Example(example.a, b, example.fold, score, 0.0)


def _shape(example: Example, rng: np.random.Generator) -> Example:
    draw = rng.random()
    if draw < 0.15:
        return as_headlines(example)
    if draw < 0.7:
        length = int(rng.integers(200, 900))
        return replace(example, a=cut(example.a, length), b=cut(example.b, length))
    return in_any_shapes(example, rng)


def _mentions(article: Article, reader: Reader) -> tuple[list[Mention], str]:
    text = readable_text(article)[0]
    encoding, spans = reader.read_batch([article])
    terms = encoding.terms
    wanted = (terms["name"] >= _SURE_NAME) | (terms["kind"] == WEEKDAY)
    found = zip(spans[wanted], terms["kind"][wanted], terms["lead_weight"][wanted], strict=True)
    return [(text[s:e], int(kind), int(weight)) for (s, e), kind, weight in found], text[:400]


def _script(written: str) -> int:
    code = ord(written[0])
    return 0 if code < 0x300 else code >> 8 if code < 0x3100 else 0x31 + (code >= 0xAC00)


def _renumber(article: Article, rng: np.random.Generator, share: float, years: bool) -> Article:
    changed: dict[str, str] = {}

    def other(match: re.Match[str]) -> str:
        digits = match[0]
        if digits not in changed:
            value, moved = int(digits[:9]), rng.random() < share
            if _YEAR.fullmatch(digits):
                value += years * int(rng.choice([-3, -2, -1, 1, 2, 3]))
            elif moved and value:
                value = int(value * rng.uniform(1, 1.6)) + int(rng.integers(1, 6))
            changed[digits] = str(value).zfill(len(digits))
        return changed[digits]

    return replace(
        article,
        title=_NUMBER.sub(other, article.title),
        description=_NUMBER.sub(other, article.description),
        text=_NUMBER.sub(other, article.text),
    )
