"""Merges words with their English translations, so that all share one vector."""

from dataclasses import dataclass

import faiss
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from sklearn.linear_model import LogisticRegression

from samestory.models.fast.lexicon import BITS
from samestory.models.vectors import Vectors, unit

_DIMENSIONS = 384
_NEIGHBOURS = 8
_SAMPLE = 150_000
_MERGE_FROM = 0.72
_NAMES_MERGE_FROM = 0.85
_MOST_CONCEPTS = 430_000


@dataclass
class Concepts:
    of_word: NDArray[np.int64]
    head_word: NDArray[np.int64]
    vectors: Vectors
    nearest_english: NDArray[np.int64]
    """By concept, the nearest concept that has an English word."""
    reach: Vectors
    """By concept, its cosine with that one."""
    neighbours: NDArray[np.int64]
    """By word, the concepts of the nearest English words, the likeliest translation first."""
    cosines: Vectors
    """Its cosine with each of those, or 0 for an English word."""
    signs: NDArray[np.uint64] | None = None
    """Where the vectors were sign bits to begin with."""

    def agree(self, one: int, other: int, least: float = 0.35) -> bool:
        """Whether the encoder finds a listed translation plausible, and no homograph."""
        return bool(self.as_cosines(self.vectors[one] @ self.vectors[other]) > least)

    def as_cosines(self, products: Vectors) -> Vectors:
        """The product of two vectors of signs falls in step with their angle."""
        return products if self.signs is None else np.sin(np.pi / 2 * products)


def probe(vectors: Vectors, rows: list[int], labels: list[bool]) -> Vectors:
    """What a few labelled English concepts say of all concepts, in every language."""
    model = LogisticRegression(C=10, max_iter=300).fit(vectors[rows], labels)
    likelihood: Vectors = model.predict_proba(vectors)[:, 1].astype(np.float32)
    return likelihood


def nearest(queries: Vectors, items: Vectors, count: int) -> tuple[Vectors, NDArray[np.int64]]:
    """The cosines and the rows of each query's nearest items."""
    cells = max(1, len(items) // 128)
    width = items.shape[1]
    index = faiss.IndexIVFFlat(faiss.IndexFlatIP(width), width, cells, faiss.METRIC_INNER_PRODUCT)
    index.cp.min_points_per_centroid = 1
    index.train(items)
    index.add(items)
    index.nprobe = 16
    cosines, rows = index.search(queries, count)
    return cosines, rows


def remove_language(
    vectors: NDArray[np.float16], english: NDArray[np.bool_], rng: np.random.Generator
) -> Vectors:
    """Keep the directions in which words differ and translations agree.

    Translations are found by the encoder itself. The directions in which they disagree hold
    language, script, letter case and inflection.
    """
    sample = rng.permutation(np.flatnonzero(~english))[:_SAMPLE]
    foreign, anchors = vectors[sample].astype(np.float32), vectors[english].astype(np.float32)
    centre = (foreign.mean(0) + anchors.mean(0)) / 2
    foreign, anchors = unit(foreign - centre), unit(anchors - centre)
    cosines, rows = nearest(foreign, anchors, 1)
    sure = cosines[:, 0] >= np.median(cosines)
    gaps = foreign[sure] - anchors[rows[sure, 0]]
    total = np.cov(np.concatenate([foreign, anchors]).T)
    total += np.eye(len(total)) * 0.02 * total.diagonal().mean()
    disagreement, directions = eigh(
        gaps.T @ gaps / len(gaps) + 0.02 * np.diag(total.diagonal()), total
    )
    strength = disagreement[:_DIMENSIONS] ** -0.4
    projection = (directions[:, :_DIMENSIONS] * strength).astype(np.float32)
    parts = np.array_split(vectors, 1 + len(vectors) // 50_000)
    return np.concatenate([unit((part - centre) @ projection) for part in parts])


def merge_translations(
    vectors: Vectors,
    english: NDArray[np.bool_],
    english_zipf: Vectors,
    capitalised: NDArray[np.bool_],
) -> Concepts:
    """Every English word is a concept. Another word joins one, or is only drawn towards some."""
    anchors, others = np.flatnonzero(english), np.flatnonzero(~english)
    in_use = np.flatnonzero(english_zipf[anchors] > 0)
    cosines, rows = nearest(vectors[others], vectors[anchors[in_use]], _NEIGHBOURS)
    # Of two equally near English words, the common one is the likelier translation.
    cosines += 0.03 * (english_zipf[anchors[in_use[rows]]].clip(2, 5) - 3.5)
    cosines[rows < 0] = 0
    ranking = np.argsort(-cosines, axis=1)
    cosines = np.take_along_axis(cosines, ranking, 1)
    rows = in_use[np.take_along_axis(rows, ranking, 1)]

    shortfall = np.where(capitalised[others], _NAMES_MERGE_FROM, _MERGE_FROM) - cosines[:, 0]
    room = min(_MOST_CONCEPTS - len(anchors), int(np.sum(shortfall > 0)))
    apart = np.sort(np.argsort(-shortfall, kind="stable")[:room])
    pull = np.clip((cosines[apart] - 0.3) / 0.3, 0, 1)
    pull *= np.exp(10 * (cosines[apart] - cosines[apart, :1]))
    pull /= np.maximum(pull.sum(1, keepdims=True), 1)
    drawn = vectors[others[apart]]
    for neighbour in range(_NEIGHBOURS):
        drawn += pull[:, neighbour, None] * vectors[anchors[rows[apart, neighbour]]]

    of_word = np.empty(len(vectors), np.int64)
    of_word[anchors] = np.arange(len(anchors))
    of_word[others] = rows[:, 0]
    of_word[others[apart]] = len(anchors) + np.arange(len(apart))
    neighbours = np.zeros((len(vectors), _NEIGHBOURS), np.int64)
    closeness = np.zeros(neighbours.shape, np.float32)
    neighbours[others], closeness[others] = rows, cosines
    return Concepts(
        of_word,
        head_word=np.concatenate([anchors, others[apart]]),
        vectors=np.concatenate([vectors[anchors], unit(drawn)]),
        nearest_english=np.concatenate([np.arange(len(anchors)), rows[apart, 0]]),
        reach=np.concatenate([np.ones(len(anchors), np.float32), cosines[apart, 0]]),
        neighbours=neighbours,
        cosines=closeness,
    )


def to_signs(vectors: Vectors, rng: np.random.Generator) -> NDArray[np.uint64]:
    """Sign bits along the axes of a tight frame, which keep angles better than random axes."""
    frame = np.linalg.qr(rng.standard_normal((BITS, BITS)))[0][: vectors.shape[1]]
    return np.packbits(vectors @ frame.astype(np.float32) > 0, axis=1).view(np.uint64)
