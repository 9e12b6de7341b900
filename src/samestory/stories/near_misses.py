"""Finds the members and the pairs of stories that a person should check."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.stories.candidates import distinct_pairs
from samestory.stories.extending import Groups
from samestory.stories.grouping import places_among_equals
from samestory.stories.shards import Linker

PARTNERS = 4

Links = NDArray[np.float64]


@dataclass(frozen=True)
class MemberLinks:
    mean: Links
    """Each member's mean link to a few others of its story."""
    weakest: Links
    partner: Rows
    """The row at the other end of the weakest link."""


def member_links(encoded: Linker, story: Rows, rows: Rows) -> MemberLinks:
    """How the given rows are linked to their stories, each of which has two or more rows."""
    groups = Groups.of(story)
    run = np.searchsorted(groups.labels, story[rows])
    starts, sizes = groups.starts[run, None], groups.sizes[run, None]
    place: Rows = places_among_equals(story)[rows, None]
    steps: Rows = np.arange(1, PARTNERS + 1) * np.maximum((sizes - 1) // PARTNERS, 1)
    partners, exists = groups.members.take(starts + (place + steps) % sizes), steps < sizes
    links = np.full(partners.shape, np.nan)
    links[exists] = encoded.link(np.repeat(rows, exists.sum(1)), partners[exists])
    weakest = np.arange(len(rows)), np.nan_to_num(links, nan=2).argmin(1)
    return MemberLinks(np.nansum(links, 1) / exists.sum(1), links[weakest], partners[weakest])


def near_stories(
    encoded: Linker, story: Rows, left: Rows, right: Rows, strictness: float
) -> tuple[Rows, Rows, Links]:
    """The pairs of stories that these pairs of rows bridge, and their mean links."""
    one, other = distinct_pairs(story[left], story[right])
    return one, other, Groups.of(story).links(encoded, one, other, strictness)
