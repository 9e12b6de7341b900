"""Joins people's ratings with the articles that they rated."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.comparison import absent
from samestory.errors import InputError
from samestory.evaluation.labels import LabelledPair
from samestory.sources.identity import index_by_id
from samestory.stories.linkage import components

FOLDS = 5
LEAST_PAIRS = 20


@dataclass(frozen=True)
class RatedPair:
    a: Article
    b: Article
    fold: int
    overall: float
    dimensions: tuple[float, ...]
    """NaN where nobody rated one."""


def join_ratings(
    labels: Sequence[LabelledPair], articles: Iterable[Article]
) -> tuple[list[RatedPair], list[str]]:
    """The usable pairs, with repeated ones averaged, and a sentence for each row left out."""
    wanted = {id_ for label in labels for id_ in label.ids}
    known = index_by_id(a for a in articles if str(a.id).strip() in wanted)
    known = {id_: clean(article) for id_, article in known.items()}
    repeats: defaultdict[frozenset[str], list[LabelledPair]] = defaultdict(list)
    left_out = []
    for label in labels:
        one, other = (known.get(id_) or absent(id_) for id_ in label.ids)
        if problem := one.problem or other.problem:
            left_out.append(f"{label.origin}: {problem}")
        else:
            repeats[frozenset(label.ids)].append(label)
    firsts = [same[0] for same in repeats.values()]
    pairs = [
        RatedPair(
            known[first.id1],
            known[first.id2],
            fold,
            _mean(label.overall for label in same),
            tuple(_mean(label.dimensions[name] for label in same) for name in first.dimensions),
        )
        for first, same, fold in zip(firsts, repeats.values(), _folds(firsts), strict=True)
    ]
    return pairs, left_out


def check_enough(pairs: Sequence[RatedPair]) -> None:
    if len(pairs) < LEAST_PAIRS:
        raise InputError(
            f"Training needs {LEAST_PAIRS} usable pairs or more, and there are {len(pairs)}."
        )
    if len({pair.overall for pair in pairs}) < 2:
        raise InputError("All pairs have the same rating, so there is nothing to learn from them.")
    if len({pair.fold for pair in pairs}) < 2:
        raise InputError(
            "No pairs can be held aside to measure on: all have one fold, or are connected by the "
            "articles that they share. Add a column 'fold' with two or more numbers."
        )


def _mean(values: Iterable[float | None]) -> float:
    given = [value for value in values if value is not None]
    return sum(given) / len(given) if given else np.nan


def _folds(labels: Sequence[LabelledPair]) -> list[int]:
    """The file's own folds, or else folds that share no article."""
    if all(label.fold is not None for label in labels):
        return [(label.fold or 0) % FOLDS for label in labels]
    ids, sides = np.unique([label.ids for label in labels], return_inverse=True)
    left, right = sides.reshape(-1, 2).T
    _, group = np.unique(components(len(ids), left, right)[left], return_inverse=True)
    folds: list[int] = (group % FOLDS).tolist()
    return folds
