"""An article's terms and a text's words, as the rest of the product sees them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.fast.alphabet import Alphabet, code_points
from samestory.models.fast.encoding import Encoding, Spans, readable_text
from samestory.models.fast.lexicon import (
    COUNTRY,
    NUMBER,
    PLACE,
    UNKNOWN,
    WEEKDAY,
    WORD,
    Lexicon,
    offsets,
)
from samestory.models.fast.words import LOWER, TOKEN, TRUSTED_PART, read_words
from samestory.models.protocol import KeyTerm, Rows, TermKind, Terms, Words

LIKELY_NAME = 140
_OFTEN_A_NAME = 60
_CASED_SCRIPTS = 0b11  # Latin and Cyrillic


def terms_of(encoding: Encoding, rows: Rows | None, lexicon: Lexicon) -> Terms:
    terms, starts = encoding.terms, encoding.term_starts
    if rows is not None:
        firsts, sizes = starts[rows], starts[rows + 1] - starts[rows]
        starts = offsets(sizes)
        terms = terms[np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])]
    return Terms(
        starts,
        _ids(terms["concept"], terms, lexicon),
        (terms["weight"].astype(np.float32) + terms["lead_weight"]) / np.float32(510),
        _kinds(terms["kind"], terms["name"]),
        terms["in_title"].astype(np.bool_),
        terms["rarity"].copy(),
    )


def key_terms(
    articles: Sequence[Article], encoding: Encoding, spans: Spans, lexicon: Lexicon
) -> Iterator[list[KeyTerm]]:
    terms = terms_of(encoding, None, lexicon)
    rows = list(zip(spans.terms.tolist(), *(column.tolist() for column in terms[1:5]), strict=True))
    for article, (first, last) in zip(articles, pairwise(terms.starts), strict=True):
        text = readable_text(article)[0]
        found = [
            KeyTerm(id_, text[start:end], _english(id_, lexicon), TermKind(kind), weight, in_title)
            for (start, end), id_, weight, kind, in_title in rows[first:last]
        ]
        yield sorted(found, key=lambda term: -term.weight)


def words_of(texts: Sequence[str], alphabet: Alphabet, lexicon: Lexicon) -> Words:
    room = np.zeros(max(map(len, texts), default=0), TOKEN)
    parts = [room[: read_words(code_points(t), alphabet, lexicon, room)].copy() for t in texts]
    tokens = np.concatenate([room[:0], *parts])
    known = (tokens["entry"] != UNKNOWN) & (tokens["blur"] <= TRUSTED_PART)
    concepts = lexicon.concept[tokens["entry"]]
    kinds = np.where(known, lexicon.kind[concepts], tokens["kind"])
    has_capital = (tokens["case"] != LOWER) & (tokens["script"] & _CASED_SCRIPTS > 0)
    names = np.where(known, lexicon.name[concepts], 255)
    return Words(
        offsets(np.array([len(part) for part in parts], np.int64)),
        np.column_stack([tokens["start"], tokens["end"]]),
        _ids(concepts, tokens, lexicon),
        _kinds(kinds, np.where(has_capital & (names > _OFTEN_A_NAME), 255, names)),
        np.where(kinds == PLACE, lexicon.detail[concepts], 0).astype(np.uint8),
        (kinds == PLACE) & (lexicon.extent[concepts] == COUNTRY),
    )


def _ids(concepts: NDArray[np.int32], words: NDArray[np.void], lexicon: Lexicon) -> Rows:
    """A word that the lexicon does not know goes by the hash of its spelling."""
    spelt = (words["kind"].astype(np.int64) + 1) << 32 | words["spelling"]
    is_word = (words["kind"] <= PLACE) & (words["blur"] <= TRUSTED_PART)
    is_counted = (words["kind"] >= WEEKDAY) & (concepts != UNKNOWN)
    return np.where(is_word | is_counted, lexicon.pivot[concepts], spelt)


def _english(id_: int, lexicon: Lexicon) -> str | None:
    if id_ >= len(lexicon.pivot):
        return None
    start, end = lexicon.english_starts[id_ : id_ + 2]
    return lexicon.english[start:end].tobytes().decode() or None


def _kinds(kinds: NDArray[np.uint8], names: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.select(
        [(kinds == WORD) & (names > LIKELY_NAME), kinds == WORD, kinds == PLACE, kinds == NUMBER],
        [TermKind.NAME, TermKind.WORD, TermKind.PLACE, TermKind.NUMBER],
        TermKind.DATE,
    ).astype(np.uint8)
