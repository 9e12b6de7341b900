"""How well one grouping of articles agrees with another."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import comb, fsum
from typing import Self

from samestory.errors import InputError


@dataclass(frozen=True, slots=True)
class Agreement:
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, precision: float, recall: float) -> Self:
        total = precision + recall
        return cls(precision, recall, 2 * precision * recall / total if total else 0.0)


@dataclass(frozen=True, slots=True)
class StoryScores:
    articles: int
    predicted_stories: int
    gold_stories: int
    bcubed: Agreement
    pairwise: Agreement


def score_stories(
    predicted: Sequence[Hashable | None], gold: Sequence[Hashable | None]
) -> StoryScores:
    """Compare each article's predicted story with its gold one, in linear time.

    An article whose story is None or NaN is a story of its own.
    """
    if len(predicted) != len(gold):
        raise InputError(f"There are {len(predicted)} predicted stories for {len(gold)} articles.")
    if len(gold) == 0:
        raise InputError("There are no articles to evaluate.")

    found, true = _fill_nulls(predicted), _fill_nulls(gold)
    found_sizes, true_sizes = Counter(found), Counter(true)
    overlaps = Counter(zip(found, true, strict=True))

    bcubed = Agreement.of(
        fsum(n * n / found_sizes[story] for (story, _), n in overlaps.items()) / len(gold),
        fsum(n * n / true_sizes[story] for (_, story), n in overlaps.items()) / len(gold),
    )
    right, joined, belonging = (
        sum(comb(n, 2) for n in sizes.values()) for sizes in (overlaps, found_sizes, true_sizes)
    )
    # Joining no pair joins none wrongly; where none belongs together, none is missed.
    pairwise = Agreement.of(
        right / joined if joined else 1.0, right / belonging if belonging else 1.0
    )
    return StoryScores(len(gold), len(found_sizes), len(true_sizes), bcubed, pairwise)


def _fill_nulls(stories: Sequence[Hashable | None]) -> list[Hashable]:
    return [object() if story is None or story != story else story for story in stories]
