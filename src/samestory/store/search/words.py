"""The word index, in two tables: `words` has them as spelt, and `meanings` by the model's ids.

A token in `meanings` is ten hex digits: six for a word's id, one for whether it is in the title,
one for whether it is a common word, and two for a hash of its first two letters, which tells an
inflection from a synonym. A place adds a token for its country.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise, product
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.protocol import Model, Rows, TermKind, Words
from samestory.store.database.sql import value

TABLES = ("words", "meanings")
COUNTRIES = 2**24 - 256
"""The id of a country is this plus its number. From here on, a word's id is only its spelling."""
UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff])")
"""These scripts put no space between words, so each letter is indexed as one."""

_CHARACTERS_INDEXED = 20_000
_ARTICLES_AT_ONCE = 1000
# Later scripts have no capitals, and many of them inflect the start of a word.
_END_OF_CASED_SCRIPTS = 0x590
_TOKEN_BYTES = 5


class Meanings(NamedTuple):
    """One entry for each of `Words`."""

    words: Words
    ids: Rows
    """-1 for a number or an unknown word."""
    stems: Rows
    countries: Rows
    """The id of a place's country, or -1."""


def create(db: Connection) -> None:
    for table in TABLES:
        db.execute(f"DROP TABLE IF EXISTS {table}")
    db.execute(
        "CREATE VIRTUAL TABLE words USING fts5(title, body, content='', columnsize=0, "
        """tokenize="unicode61 remove_diacritics 2 categories 'L* N* Co M*'")"""
    )
    db.execute(
        "CREATE VIRTUAL TABLE meanings "
        "USING fts5(tokens, content='', columnsize=0, detail=none, tokenize=ascii)"
    )


def add(db: Connection, model: Model, articles: Mapping[int, Article]) -> None:
    db.executemany("INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)", _spelt(articles))
    db.executemany("INSERT INTO meanings (rowid, tokens) VALUES (?, ?)", _tokens(model, articles))


def remove(db: Connection, model: Model, articles: Mapping[int, Article]) -> None:
    """The index keeps no text, so it must be given the articles just as they were added."""
    statement = "INSERT INTO words (words, rowid, title, body) VALUES ('delete', ?, ?, ?)"
    db.executemany(statement, _spelt(articles))
    statement = "INSERT INTO meanings (meanings, rowid, tokens) VALUES ('delete', ?, ?)"
    db.executemany(statement, _tokens(model, articles))


def purge(db: Connection) -> None:
    """Rewrite the index. Until then, it only marks the words of removed articles as gone."""
    for table in TABLES:
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def with_phrases(db: Connection, phrases: Iterable[str], in_title: bool, first: int = 0) -> Rows:
    """The keys, from `first` on, of the articles with all the phrases. Nothing in one is syntax."""
    plain = (_spaced(re.sub('["\0\ud800-\udfff]', " ", phrase)) for phrase in phrases)
    query = " AND ".join(f'"{phrase}"' for phrase in plain)
    return _keys(db, "words", f"title: ({query})" if in_title else query, first)


def with_meanings(
    db: Connection,
    ids: Iterable[int],
    in_title: bool,
    first: int = 0,
    stem: int | None = None,
    as_name: bool = False,
) -> Rows:
    """The same for any of some ids: with one stem, as a name, or in whatever form."""
    places = "1" if in_title else "01"
    if stem is not None:
        endings = [f"{place}{kind}{stem:02x}" for place, kind in product(places, "01")]
    elif as_name:
        endings = [f"{place}0*" for place in places]
    else:
        endings = ["1*" if in_title else "*"]
    tokens = (f"{id_:06x}{ending}" for id_, ending in product(ids, endings))
    return _keys(db, "meanings", " OR ".join(tokens), first)


def indexed_text(article: Article) -> tuple[str, str]:
    body = f"{article.description}\n{article.text[:_CHARACTERS_INDEXED]}"
    return article.title, body[:_CHARACTERS_INDEXED]


def meanings(model: Model, texts: Sequence[str]) -> Meanings:
    words = model.words(texts)
    letters = np.frombuffer(f"{''.join(texts)} ".encode("utf-32-le", "surrogatepass"), "<u4")
    starts = np.repeat(np.cumsum([0, *map(len, texts)])[:-1], np.diff(words.starts))
    starts += words.spans[:, 0]
    folded, is_small = _alphabet()
    first, second = (letters[starts + n].clip(max=_END_OF_CASED_SCRIPTS) for n in range(2))
    second[words.spans[:, 1] - words.spans[:, 0] < 2] = 0
    is_word = (words.ids >= 0) & (words.ids < COUNTRIES) & (words.kinds != TermKind.NUMBER)
    # "north" is no region, but many languages write "Turkish" in small letters.
    is_place = (words.countries > 0) & (words.is_country | ~is_small[first])
    return Meanings(
        words,
        np.where(is_word, words.ids, -1),
        np.where(folded[first] > 0, (folded[first] * 37 + folded[second]) % 255 + 1, 0),
        np.where(is_place, words.countries.astype(np.int64) + COUNTRIES, -1),
    )


def plain_letter(code: int) -> str:
    """Without case and accents, much as the index has it."""
    return unicodedata.normalize("NFD", chr(code).lower())[0] if code < 0x2000 else chr(code)


@cache
def _alphabet() -> tuple[Rows, NDArray[np.bool_]]:
    """Each cased letter's plain form, and whether it is small. The last entry is for all others."""
    codes = range(_END_OF_CASED_SCRIPTS)
    return (
        np.array([*(ord(plain_letter(code)) for code in codes), 0]),
        np.array([*(chr(code).islower() for code in codes), False]),
    )


def _keys(db: Connection, table: str, query: str, first: int) -> Rows:
    asked = f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ? AND rowid >= ?"
    return np.fromstring(value(db, asked, query, first) or "", np.int64, sep=",")


def _spelt(articles: Mapping[int, Article]) -> Iterator[tuple[int | str, ...]]:
    return ((key, *map(_spaced, indexed_text(articles[key]))) for key in sorted(articles))


def _tokens(model: Model, articles: Mapping[int, Article]) -> Iterator[tuple[int, str]]:
    keys = sorted(articles)
    for start in range(0, len(keys), _ARTICLES_AT_ONCE):
        own = keys[start : start + _ARTICLES_AT_ONCE]
        texts = [indexed_text(articles[key]) for key in own]
        words, ids, stems, countries = meanings(model, ["\n".join(pair) for pair in texts])
        row = np.repeat(np.arange(len(own)), np.diff(words.starts))
        in_title = words.spans[:, 0] < np.array([len(title) for title, _ in texts])[row]
        place = row << 8 * _TOKEN_BYTES | in_title << 12
        stems |= (words.kinds == TermKind.WORD) << 8
        tokens = np.concatenate([place | ids << 16 | stems, place | countries << 16])
        tokens = np.sort(tokens[tokens >= 0])
        tokens = tokens[np.diff(tokens, prepend=-1) > 0]
        digits = tokens.astype(">u8").view(np.uint8).reshape(-1, 8)[:, -_TOKEN_BYTES:]
        text = digits.tobytes().hex(" ", _TOKEN_BYTES)
        ends = np.searchsorted(tokens >> 8 * _TOKEN_BYTES, np.arange(len(own) + 1))
        spans = pairwise((ends * (2 * _TOKEN_BYTES + 1)).tolist())
        yield from ((key, text[a:b]) for key, (a, b) in zip(own, spans, strict=True))


def _spaced(text: str) -> str:
    return text if text.isascii() else " ".join(UNSPACED.split(text))
