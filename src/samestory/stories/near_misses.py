"""Finds what a person should check: in stories, and in people's own labels."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Encoded, Rows
from samestory.models.scale import CUTS
from samestory.stories.candidates import distinct_pairs
from samestory.stories.extending import Groups

PARTNERS = 4

Links = NDArray[np.float64]


@dataclass(frozen=True)
class MemberLinks:
    mean: Links
    """Each member's mean link to a few others of its story."""
    weakest: Links
    partner: Rows
    """The row at the other end of the weakest link."""


def member_links(encoded: Encoded, story: Rows, rows: Rows) -> MemberLinks:
    """How the given rows are linked to their stories, each of which has two or more rows."""
    groups = Groups.of(story)
    run = np.searchsorted(groups.labels, story[rows])
    starts, sizes = groups.starts[run, None], groups.sizes[run, None]
    place: Rows = groups.places()[rows, None]
    steps: Rows = np.arange(1, PARTNERS + 1) * np.maximum((sizes - 1) // PARTNERS, 1)
    partners, exists = groups.members.take(starts + (place + steps) % sizes), steps < sizes
    links = np.full(partners.shape, np.nan)
    links[exists] = encoded.link(np.repeat(rows, exists.sum(1)), partners[exists])
    weakest = np.arange(len(rows)), np.nan_to_num(links, nan=2).argmin(1)
    return MemberLinks(np.nansum(links, 1) / exists.sum(1), links[weakest], partners[weakest])


def near_stories(
    encoded: Encoded, story: Rows, left: Rows, right: Rows, strictness: float
) -> tuple[Rows, Rows, Links]:
    """The pairs of stories that these pairs of rows bridge, and their mean links."""
    one, other = distinct_pairs(story[left], story[right])
    return one, other, Groups.of(story).links(encoded, one, other, strictness)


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
