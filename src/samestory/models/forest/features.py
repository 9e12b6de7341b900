"""The paper's features of a pair of articles."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.article import Article
from samestory.cleaning.language import detect_language
from samestory.models.dates import day_of
from samestory.models.forest.fields import FIELDS, Fields, fields_of
from samestory.models.forest.groups import Group
from samestory.models.forest.wording import MEASURES, Wording, overlap, wording_of

Features = NDArray[np.float32]
Embed = Callable[[Iterable[str]], Mapping[str, NDArray[np.float32]]]
"""Gives a unit vector for each text."""

# Places in `FIELDS`: each field with itself, then the three cross-field pairs.
_COMPARED = ((0, 0), (1, 1), (2, 2), (3, 3), (0, 1), (0, 2), (1, 2))
COMPARISONS = tuple(" / ".join(dict.fromkeys((FIELDS[i], FIELDS[j]))) for i, j in _COMPARED)
COSINE, MOVER, DAYS = "cosine", "sentence mover's distance", "days apart"


@dataclass(frozen=True, slots=True)
class Reading:
    fields: Fields
    language: str | None
    wordings: tuple[Wording, ...]
    vectors: NDArray[np.float16]
    """A row for each field, then for each sentence. Empty without an encoder."""
    day: float


def read_articles(articles: Sequence[Article], embed: Embed | None) -> list[Reading]:
    all_fields = [fields_of(article) for article in articles]
    texts = [(*fields.texts, *fields.sentences) if embed else () for fields in all_fields]
    vectors = embed({text for own in texts for text in own}) if embed else {}
    readings = []
    for article, fields, own in zip(articles, all_fields, texts, strict=True):
        language = detect_language(article)
        wordings = {text: wording_of(text, language) for text in set(fields.texts)}
        readings.append(
            Reading(
                fields,
                language,
                tuple(wordings[text] for text in fields.texts),
                np.array([vectors[text] for text in own], np.float16),
                day_of(article),
            )
        )
    return readings


def feature_names(group: Group) -> list[str]:
    return [name for part, (names, _) in _PARTS.items() if part in group.parts for name in names]


def pair_features(pairs: Iterable[Sequence[Reading]], group: Group) -> Features:
    """A row for each pair, and a column for each of the group's names. NaN where a date lacks."""
    measures = [measure for part, (_, measure) in _PARTS.items() if part in group.parts]
    # In one order, so that ties between sentences are broken alike.
    ordered = (sorted(pair, key=lambda reading: reading.fields) for pair in pairs)
    rows = [[value for measure in measures for value in measure(a, b)] for a, b in ordered]
    return np.array(rows, np.float32)


def _lexical(a: Reading, b: Reading) -> list[float]:
    values = []
    for i, j in _COMPARED:
        one_way = overlap(a.wordings[i], b.wordings[j])
        other_way = one_way if i == j else overlap(a.wordings[j], b.wordings[i])
        values += [(one + other) / 2 for one, other in zip(one_way, other_way, strict=True)]
    return values


def _embedded(a: Reading, b: Reading) -> list[float]:
    cosines = np.einsum("id,jd->ij", a.vectors.astype(float), b.vectors.astype(float))
    between_fields = [(cosines[i, j] + cosines[j, i]) / 2 for i, j in _COMPARED]
    return [*between_fields, _movers_distance(cosines[len(FIELDS) :, len(FIELDS) :])]


def _movers_distance(cosines: NDArray[np.float64]) -> float:
    """Pair off the sentences, the most alike first, and average the pairs' distances."""
    distances = []
    while cosines.size:
        row, column = np.unravel_index(cosines.argmax(), cosines.shape)
        distances.append(1 - cosines[row, column])
        cosines = np.delete(np.delete(cosines, row, axis=0), column, axis=1)
    return float(np.mean(distances))


_PARTS: dict[Group, tuple[list[str], Callable[[Reading, Reading], list[float]]]] = {
    Group.LEX: ([f"{fields}: {name}" for fields in COMPARISONS for name in MEASURES], _lexical),
    Group.EMB: ([*(f"{fields}: {COSINE}" for fields in COMPARISONS), MOVER], _embedded),
    Group.DATE: ([DAYS], lambda a, b: [abs(a.day - b.day)]),
}
