"""Predictions lined up with labelled pairs, and measured on each subset."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from samestory.evaluation.labels import LabelledPair, Prediction
from samestory.evaluation.matching import match_rows, nothing_in_common
from samestory.evaluation.metrics import PairScores, score_pairs


@dataclass(frozen=True, slots=True)
class PairCounts:
    gold: int
    repeated: int
    """Gold rows that repeat an earlier pair. Each counts as a rating of its own."""
    unscored: int
    """Gold rows whose prediction has no score, or has a problem."""
    missing: int
    """Gold rows that the predictions lack."""
    unlabelled: int
    """Predictions that the gold lacks. They are left out."""
    off_scale: int
    without_languages: int
    """Scored rows that the gold gives no languages for. Of the subsets, only MULTI has them."""


@dataclass(frozen=True, slots=True)
class PairEvaluation:
    counts: PairCounts
    all: PairScores
    scored: PairScores
    with_bodies: PairScores | None
    subsets: dict[str, PairScores]
    """The scored pairs in MULTI, SAME, EN and CROSS; a subset without pairs is left out."""
    language_pairs: dict[str, PairScores]
    """The scored pairs by their two languages, the largest group first."""


def evaluate_pairs(
    predictions: Sequence[Prediction],
    gold: Sequence[LabelledPair],
    ids_with_bodies: Container[str] | None = None,
) -> PairEvaluation:
    """Measure predictions. `ids_with_bodies` takes the place of their `bodies` column."""
    matches, unlabelled = match_rows(predictions, gold, lambda row: row.overall)
    scored = {row: match for row, match in enumerate(matches) if match and match.scored}
    if not scored:
        raise nothing_in_common(gold[0])

    truth = np.array([pair.overall for pair in gold])
    predicted = np.array([match and match.overall for match in matches], dtype=np.float64)
    predicted[np.isnan(predicted)] = predicted[list(scored)].mean()

    def measure(rows: list[int]) -> PairScores:
        return score_pairs(predicted[rows], truth[rows])

    if ids_with_bodies is None:
        with_bodies = [row for row, match in scored.items() if match.bodies]
    else:
        with_bodies = [
            row
            for row, match in scored.items()
            if match.id1 in ids_with_bodies and match.id2 in ids_with_bodies
        ]

    languages = {row: (gold[row].lang1, gold[row].lang2) for row in scored}
    known = {row: (a, b) for row, (a, b) in languages.items() if a and b}
    subsets = {
        "SAME": [row for row, (a, b) in known.items() if a == b],
        "EN": [row for row, (a, b) in known.items() if a == b == "en"],
        "CROSS": [row for row, (a, b) in known.items() if a != b],
    }
    missing = sum(match is None for match in matches)
    multi = measure(list(scored))
    return PairEvaluation(
        counts=PairCounts(
            gold=len(gold),
            repeated=len(gold) - len({frozenset(pair.ids) for pair in gold}),
            unscored=len(gold) - len(scored) - missing,
            missing=missing,
            unlabelled=unlabelled,
            off_scale=sum(not 1 <= score <= 4 for score in predicted[list(scored)].tolist()),
            without_languages=len(scored) - len(known),
        ),
        all=multi if len(scored) == len(gold) else score_pairs(predicted, truth),
        scored=multi,
        with_bodies=measure(with_bodies) if with_bodies else None,
        subsets={"MULTI": multi} | {name: measure(rows) for name, rows in subsets.items() if rows},
        language_pairs={name: measure(rows) for name, rows in _by_language_pair(known)},
    )


def _by_language_pair(languages: dict[int, tuple[str, str]]) -> list[tuple[str, list[int]]]:
    """Rows by language pair, in either order, named as the gold most often writes it."""
    uses = Counter(languages.values())
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for row, (a, b) in languages.items():
        groups["-".join(max(sorted([(a, b), (b, a)]), key=uses.__getitem__))].append(row)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
