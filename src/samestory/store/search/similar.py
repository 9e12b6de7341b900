"""Finds the stored articles that report the same story as an article, or a related one."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.models.protocol import Encoded, Rows
from samestory.models.vectors import unit
from samestory.store import records
from samestory.store.browse.catalog import catalog
from samestory.store.search import vectors
from samestory.store.session import Session

_CANDIDATES = 200
_LEAST_COSINE = 0.2
_RELATED_BELOW = 2.75
_RERANKED = 8
_NEAR_WORDS = 60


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


def near_words(
    session: Session, text: str, evidence: NDArray[np.float64], least_cosine: NDArray[np.float64]
) -> Iterator[Similar]:
    """Articles that lack some of a few words, by how near they come in meaning.

    Both arrays go by the catalog's rows. `evidence` is for the words that each has, up to 1 for
    each. One without any needs its `least_cosine`.
    """
    known, query = catalog(session.db), session.model.encode([Article(title=text)])
    _, nearest = vectors.nearest(session.db, query.vectors, _NEAR_WORDS, 0)
    with_words = np.flatnonzero(evidence)
    with_words = with_words[np.argsort(evidence[with_words], kind="stable")[-_NEAR_WORDS:]]
    rows = np.union1d(known.rows_of(nearest), with_words)
    encoded = session.decode(known.keys[rows], first=query.records()).fast
    both = unit(encoded.vectors)
    cosine = both[1:] @ both[0]
    scores = encoded.score(np.zeros(len(rows), np.int64), np.arange(1, len(rows) + 1)).overall
    # The weights are the best of a few on the training split of ntrex.
    nearness = cosine + 0.3 * (evidence[rows] + 4 - scores)
    is_near = (evidence[rows] > 0) | (cosine >= least_cosine[rows])
    for key, near in zip(known.keys[rows[is_near]].tolist(), nearness[is_near], strict=True):
        yield Similar(key, "related", float(np.clip(near / 2.5, 0, 1)))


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
