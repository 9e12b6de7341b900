"""Finds the stored articles that report the same story as an article, or a related one."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from samestory.article import Article
from samestory.models.protocol import Encoded, Rows
from samestory.models.vectors import unit
from samestory.store import records
from samestory.store.search import vectors
from samestory.store.session import Session

_CANDIDATES = 200
_LEAST_COSINE = 0.2
_RELATED_BELOW = 2.75
_RERANKED = 8


class Similar(NamedTuple):
    key: int
    kind: Literal["same", "related"]
    relevance: float


def like_article(session: Session, query: Article) -> Iterator[Similar]:
    encoded = session.model.encode([query])
    keys = _candidates(session, encoded)
    if session.guest is None:
        return _scored(session, keys, session.decode(keys, first=encoded.records()))
    articles = records.articles(session.db, keys, whole=True)
    return _scored(session, keys, session.guest.encode([query, *map(articles.__getitem__, keys)]))


def like_story(session: Session, lead: int, members: Rows) -> Iterator[Similar]:
    """The articles of other stories, without the slow reranker."""
    encoded = session.decode(np.array([lead]))
    keys = _candidates(session, encoded, members)
    found = _scored(session, keys, session.decode(keys, first=encoded.records()).fast)
    return (similar._replace(kind="related") for similar in found)


def near_words(session: Session, text: str) -> Iterator[Similar]:
    """A few words say too little to be scored as an article, so this goes by the cosine."""
    encoded = session.model.encode([Article(title=text)])
    keys = _candidates(session, encoded)
    rows = unit(session.decode(keys, first=encoded.records()).vectors)
    for key, cosine in zip(keys.tolist(), (rows[1:] @ rows[0]).tolist(), strict=True):
        if cosine >= _LEAST_COSINE:
            yield Similar(key, "related", min(cosine, 1))


def _candidates(session: Session, query: Encoded, apart_from: Rows | tuple[()] = ()) -> Rows:
    _, keys = vectors.nearest(
        session.db, query.vectors, _CANDIDATES + len(apart_from), _LEAST_COSINE
    )
    return keys[~np.isin(keys, apart_from)][:_CANDIDATES]


def _scored(session: Session, keys: Rows, encoded: Encoded) -> Iterator[Similar]:
    """`encoded` has the query, then the keys. A reranker is asked only about the best links."""
    left, right, fast = np.zeros(len(keys), np.int64), np.arange(1, len(keys) + 1), encoded.fast
    overall, links = fast.score(left, right).overall, fast.link(left, right)
    if fast is not encoded:
        best = np.argsort(-links, kind="stable")[:_RERANKED]
        links[best] = encoded.link(left[best], right[best])
    for key, score, link in zip(keys.tolist(), overall.tolist(), links.tolist(), strict=True):
        if link >= session.strictness:
            yield Similar(key, "same", (4 - score) / 3)
        elif score < _RELATED_BELOW:
            yield Similar(key, "related", (4 - score) / 3)
