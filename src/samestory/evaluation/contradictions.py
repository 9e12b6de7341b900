"""Finds people's labels that cannot all hold."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from samestory.models.scale import CUTS


@dataclass(frozen=True)
class Rating:
    id1: str
    id2: str
    overall: float
    origin: str

    @property
    def is_same(self) -> bool:
        return self.overall < CUTS[1]

    def __str__(self) -> str:
        return f"{self.id1} and {self.id2} are rated {self.overall:g} ({self.origin})"


@dataclass(frozen=True)
class Contradiction:
    """A pair rated as different stories, which the other ratings make one story."""

    rating: Rating
    against: tuple[Rating, ...]
    """The same pair rated again, or the two pairs that link its articles through a third."""

    @property
    def gap(self) -> float:
        return self.rating.overall - max(other.overall for other in self.against)


def contradictions(ratings: Iterable[Rating]) -> list[Contradiction]:
    """The ratings that cannot all hold, those furthest apart first."""
    same: defaultdict[str, dict[str, Rating]] = defaultdict(dict)
    different = []
    for rating in sorted(ratings, key=lambda rating: -rating.overall):
        if rating.is_same:
            same[rating.id1][rating.id2] = same[rating.id2][rating.id1] = rating
        else:
            different.append(rating)
    found = []
    for rating in different:
        ones, others = same[rating.id1], same[rating.id2]
        paths: list[tuple[Rating, ...]] = [(ones[rating.id2],)] if rating.id2 in ones else []
        paths = paths or [(ones[id_], others[id_]) for id_ in sorted(ones.keys() & others.keys())]
        if paths:
            found.append(max((Contradiction(rating, path) for path in paths), key=lambda c: c.gap))
    return sorted(found, key=lambda contradiction: -contradiction.gap)
