"""Reads each article once, into the little that scoring needs of it."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.compiled import kernel
from samestory.models.dates import day_of
from samestory.models.fast.alphabet import IGNORED, SEPARATOR, SIZE, Alphabet, code_points
from samestory.models.fast.facts import FACT, MOST_FACTS, find_facts
from samestory.models.fast.lexicon import (
    BITS,
    BLOCKS,
    FULL_REACH,
    PLACE,
    UNKNOWN,
    WORD,
    Lexicon,
    offsets,
    scramble,
)
from samestory.models.fast.terms import (
    MENTION,
    TERM,
    TRAITS,
    find_terms,
    sign_block,
)
from samestory.models.fast.words import DOUBTFUL_PART, MOST_WORDS, TOKEN, read_words

MOST_TERMS = 96
SKETCH = 32
GRAM_BLOCKS = 8
# An article has a vector for all of it, one for its opening, and one for what happened,
# without the names and numbers.
WHOLE, LEAD, GIST = range(3)
VIEWS = 3
_MOST_CHARACTERS = 4500
_LONGEST_TITLE = 300
_FIRST_SENTENCE = re.compile(r".{20,160}?(?:[.!?](?=\s)|[。！？।؟]|$)|.{0,120}", re.MULTILINE)

SUMMARY = np.dtype(
    [
        ("day", np.float64),  # NaN where there is no date
        ("title_grams", np.uint64, (GRAM_BLOCKS,)),  # a bit for each short run of its letters
        ("words", np.int32),
        ("terms", np.int32),
        ("reach", np.float32),
        ("norms", np.float32, (VIEWS,)),
        ("language", np.uint8),
        ("scripts", np.uint8),
        ("has_time", np.bool_),
        ("names_agent", np.bool_),  # whether the order of the title's names says who acted
    ],
    align=True,
)


class Encoding(NamedTuple):
    """Articles as arrays, one row each, except for their terms, which lie end to end."""

    summaries: NDArray[np.void]
    vectors: NDArray[np.int8]
    sketches: NDArray[np.uint16]
    """MinHash of the word triples: the share of equal values estimates the shared wording."""
    facts: NDArray[np.void]
    terms: NDArray[np.void]
    term_starts: NDArray[np.int64]


class Spans(NamedTuple):
    """Where in its article's `readable_text` each term is first used, and each fact stated."""

    terms: NDArray[np.int32]
    facts: NDArray[np.int32]


def readable_text(article: Article) -> tuple[str, int]:
    """What the model reads of an article, and where its title ends."""
    body = article.text[:_MOST_CHARACTERS]
    description = article.description[:_MOST_CHARACTERS]
    if description[:60] not in body[:1000]:
        body = f"{description}\n{body}"[:_MOST_CHARACTERS]
    if not article.title:
        opening = _FIRST_SENTENCE.match(body)
        return body, opening.end() if opening else 0
    title = article.title[:_MOST_CHARACTERS]
    return f"{title}\n{body}", min(len(title), _LONGEST_TITLE)


def is_read_whole(article: Article, words: int) -> bool:
    return words < MOST_WORDS and len(article.text) <= _MOST_CHARACTERS


def encode(
    articles: Sequence[Article], alphabet: Alphabet, lexicon: Lexicon, weights: NDArray[np.float32]
) -> tuple[Encoding, Spans]:
    texts = [readable_text(article) for article in articles]
    count = len(texts)
    summaries = np.zeros(count, SUMMARY)
    summaries["day"] = list(map(day_of, articles))
    summaries["has_time"] = [article.has_time for article in articles]
    encoding = Encoding(
        summaries,
        vectors=np.zeros((count, VIEWS, BITS), np.int8),
        sketches=np.zeros((count, SKETCH), np.uint16),
        facts=np.zeros((count, MOST_FACTS), FACT),
        terms=np.zeros(count * MOST_TERMS, TERM),
        term_starts=np.zeros(count + 1, np.int64),
    )
    spans = Spans(
        np.zeros((count * MOST_TERMS, 2), np.int32), np.zeros((count, MOST_FACTS, 2), np.int32)
    )
    _encode(
        code_points("".join(text for text, _ in texts)),
        offsets(np.array([len(text) for text, _ in texts], np.int64)),
        np.array([title_end for _, title_end in texts], np.int64),
        alphabet,
        lexicon,
        weights,
        encoding,
        spans,
    )
    used = encoding.term_starts[-1]
    # No copy: it would fill each term's padding with stale memory, which a store then keeps.
    return encoding._replace(terms=encoding.terms[:used]), spans._replace(terms=spans.terms[:used])


def join(parts: Iterable[Encoding]) -> Encoding:
    """One encoding from several. Buffers grow in place, so the parts need not all be in memory."""
    return _from_bytes([array.tobytes() for array in part[:-1]] for part in parts)


def to_records(encoding: Encoding) -> list[bytes]:
    fixed = zip(*encoding[:-2], strict=True)
    spans = pairwise(encoding.term_starts.tolist())
    return [
        b"".join([part.tobytes() for part in (*parts, encoding.terms[start:end])])
        for parts, (start, end) in zip(fixed, spans, strict=True)
    ]


def from_records(records: Iterable[bytes]) -> Encoding:
    sizes = [SUMMARY.itemsize, VIEWS * BITS, 2 * SKETCH, MOST_FACTS * FACT.itemsize]
    cuts = [*offsets(np.array(sizes)).tolist(), None]
    fields = [slice(start, end) for start, end in pairwise(cuts)]
    return _from_bytes([record[field] for field in fields] for record in records)


def _from_bytes(parts: Iterable[list[bytes]]) -> Encoding:
    buffers = [bytearray() for _ in Encoding._fields[:-1]]
    for part in parts:
        for buffer, piece in zip(buffers, part, strict=True):
            buffer += piece
    summaries = np.frombuffer(buffers[0], SUMMARY)
    return Encoding(
        summaries,
        np.frombuffer(buffers[1], np.int8).reshape(-1, VIEWS, BITS),
        np.frombuffer(buffers[2], np.uint16).reshape(-1, SKETCH),
        np.frombuffer(buffers[3], FACT).reshape(-1, MOST_FACTS),
        np.frombuffer(buffers[4], TERM),
        offsets(summaries["terms"]),
    )


@kernel
def _encode(
    texts: NDArray[np.uint32],
    starts: NDArray[np.int64],
    title_ends: NDArray[np.int64],
    alphabet: Alphabet,
    lexicon: Lexicon,
    weights: NDArray[np.float32],
    out: Encoding,
    spans: Spans,
) -> None:
    tokens, terms = np.zeros(MOST_WORDS, TOKEN), np.zeros(MOST_WORDS, TERM)
    mentions, traits = np.zeros(MOST_WORDS, MENTION), np.zeros((MOST_WORDS, TRAITS), np.float32)
    weight = np.empty((2, MOST_WORDS), np.float32)
    signs, reaches, kept = lexicon.signs, lexicon.reach, out.terms
    filled = 0
    for row in range(len(title_ends)):
        summary = out.summaries[row]
        text = texts[starts[row] : starts[row + 1]]
        words = read_words(text, alphabet, lexicon, tokens)
        count, summary["language"] = find_terms(
            tokens[:words], title_ends[row], lexicon, terms, mentions, traits
        )
        cut = _weigh(traits[:count], weights, weight)
        first, reach, mass = filled, 0.0, 1e-6
        for index in range(count):
            term = terms[index]
            if weight[WHOLE, index] + weight[LEAD, index] <= cut:
                continue
            term["weight"] = max(1, round(255 * weight[WHOLE, index]))
            term["lead_weight"] = max(1, round(255 * weight[LEAD, index]))
            token = tokens[mentions[index]["first"]]
            kept[filled] = term
            spans.terms[filled, 0], spans.terms[filled, 1] = token["start"], token["end"]
            filled += 1
            if term["kind"] <= PLACE:
                mass += weight[WHOLE, index]
                if term["concept"] != UNKNOWN and term["blur"] < DOUBTFUL_PART:
                    reach += weight[WHOLE, index] * reaches[term["concept"]] / FULL_REACH
        out.term_starts[row + 1] = filled
        summary["words"], summary["terms"], summary["reach"] = words, filled - first, reach / mass
        sums = _sum_signs(kept[first:filled], signs)
        for view in range(VIEWS):
            summary["norms"][view] = _quantise(sums[view], out.vectors[row, view])
        _sketch(tokens[:words], title_ends[row], out.sketches[row])
        summary["scripts"] = _main_scripts(tokens[:words])
        _mark_grams(text[: title_ends[row]], alphabet, summary["title_grams"])
        summary["names_agent"] = find_facts(
            text,
            tokens[:words],
            title_ends[row],
            alphabet,
            lexicon,
            out.facts[row],
            spans.facts[row],
        )


@kernel
def _main_scripts(tokens: NDArray[np.void]) -> int:
    """The scripts of at least a fifth of the words."""
    scripts = 0
    for bit in range(8):
        uses = 0
        for token in tokens:
            uses += token["script"] >> bit & 1
        scripts |= (5 * uses >= len(tokens)) << bit
    return scripts


@kernel
def _mark_grams(title: NDArray[np.uint32], alphabet: Alphabet, out: NDArray[np.uint64]) -> None:
    """Runs of four letters, or two where a character is a syllable. They match where the words of
    two titles are inflected, compounded or cut differently."""
    classes, folded, breadth = alphabet.classes, alphabet.folded, alphabet.breadth
    window, filled = np.uint64(0), 0
    for code in title:
        if code >= SIZE or classes[code] == SEPARATOR:
            window, filled = np.uint64(0), 0
        elif classes[code] != IGNORED:
            window, filled = window << np.uint64(16) | np.uint64(folded[code]), filled + 1
            size = (7 + breadth[code]) // breadth[code]
            if filled >= size:
                bit = np.int64(scramble(window << np.uint64(64 - 16 * size)) >> np.uint64(55))
                out[bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)


@kernel
def _weigh(
    traits: NDArray[np.float32], weights: NDArray[np.float32], weight: NDArray[np.float32]
) -> float:
    """Fill each term's two weights, at most 1, and return the sum that a kept term exceeds."""
    for view in range(2):
        heaviest = np.float32(1e-9)
        for index in range(len(traits)):
            total = np.float32(0)
            for trait in range(1, TRAITS):
                total += weights[view, trait] * traits[index, trait]
            weight[view, index] = traits[index, 0] * np.exp(total)
            heaviest = max(heaviest, weight[view, index])
        for index in range(len(traits)):
            weight[view, index] /= heaviest
    if len(traits) <= MOST_TERMS:
        return 0.0
    # Bisection: as quick as sorting at this size, and far quicker to compile.
    low, high = np.float32(0), np.float32(2)
    for _ in range(14):
        middle, above = np.float32(0.5) * (low + high), 0
        for index in range(len(traits)):
            above += weight[WHOLE, index] + weight[LEAD, index] > middle
        low, high = (middle, high) if above > MOST_TERMS else (low, middle)
    return float(high)


@kernel
def _sum_signs(terms: NDArray[np.void], signs: NDArray[np.uint64]) -> NDArray[np.int32]:
    """The weighted sum of the terms' vectors, for each view."""
    # Each sum fits 16 bits, so one addition serves them all.
    packed, total = np.zeros(BITS, np.uint64), np.uint64(0)
    for term in terms:
        gist = (
            (255 - term["name"]) * (term["kind"] == WORD) * (term["weight"] + term["lead_weight"])
        )
        weights = np.uint64(term["weight"] | np.int64(term["lead_weight"]) << 16 | gist >> 9 << 32)
        total += weights
        for block in range(BLOCKS):
            bits = sign_block(term, signs, block)
            for bit in range(64):
                packed[64 * block + bit] += (
                    weights if bits >> np.uint64(bit) & np.uint64(1) else np.uint64(0)
                )
    sums = np.empty((VIEWS, BITS), np.int32)
    for view in range(VIEWS):
        for bit in range(BITS):
            set_bits = np.int64(packed[bit]) >> 16 * view & 0xFFFF
            sums[view, bit] = 2 * set_bits - (np.int64(total) >> 16 * view & 0xFFFF)
    return sums


@kernel
def _quantise(vector: NDArray[np.int32], out: NDArray[np.int8]) -> float:
    largest, squares = 1, 0
    for value in vector:
        largest = max(largest, abs(value))
    for index in range(len(vector)):
        out[index] = round(127 / largest * vector[index])
        squares += int(out[index]) ** 2
    return max(1.0, float(squares) ** 0.5)


@kernel
def _sketch(tokens: NDArray[np.void], title_end: int, out: NDArray[np.uint16]) -> None:
    # A reprint often has a new headline, so where there is a body only the body counts.
    first = 0
    while first < len(tokens) and tokens[first]["start"] < title_end:
        first += 1
    if len(tokens) - first < 12:
        first = 0
    least = np.full(SKETCH, 0xFFFFFFFF, np.uint32)
    window = np.uint64(0)
    for index in range(first, len(tokens)):
        window = window << np.uint64(22) ^ np.uint64(tokens[index]["spelling"])
        value = scramble(window)
        start, step = np.uint32(value), np.uint32(value >> np.uint64(32))
        for place in range(SKETCH):
            least[place] = min(least[place], np.uint32((start + place * step) * 0x9E3779B1))
    for place in range(SKETCH):
        out[place] = least[place] & 0xFFFF
