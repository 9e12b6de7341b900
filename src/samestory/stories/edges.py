"""Scores each article against its nearest neighbours, a window at a time."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samestory.models.protocol import Rows
from samestory.progress import track
from samestory.stories.candidates import (
    NEIGHBOURS,
    Cosines,
    Neighbours,
    distinct_pairs,
    neighbours_by_window,
    pair_keys,
)
from samestory.stories.context import FAINT_LINK, InContext, usual_cosines
from samestory.stories.details import Details
from samestory.stories.linkage import Nodes
from samestory.stories.shards import Linker, Links
from samestory.stories.templates import find_templates, may_share_a_template

_ROUNDS = (0, 3, 8, NEIGHBOURS)
_HOPE = 0.12
"""The next round of an article's neighbours is scored if the last had a link of this part of the
strictness. Most articles have no match, so this saves half of the pairs."""
_SURELY_SCORED = 0.55
"""Closer neighbours always are, since look-alikes of other days may come before the match."""


class Edges(NamedTuple):
    """Linked pairs of places in an order."""

    left: Nodes
    right: Nodes
    links: Links

    def reaching(self, least: float) -> tuple[Rows, Rows]:
        chosen = self.links >= least
        return self.left[chosen].astype(np.int64), self.right[chosen].astype(np.int64)


def link_neighbours(
    encoded: Linker, rows: Rows, details: Details, alike: list[tuple[Rows, Rows]], strictness: float
) -> tuple[InContext, Edges]:
    """The edges between places in `rows`, and the context that they were weighed in.

    `alike` has further pairs of rows that may share a template.
    """
    days, usual = encoded.days[rows], np.zeros(len(encoded.days), np.float32)
    scorer, alike = _Scorer(encoded, rows), alike.copy()
    for found in track(neighbours_by_window(encoded.vectors, rows, days), "Linking neighbours"):
        common, cosines = usual_cosines(found, days)
        usual[rows[common]] = cosines
        left, right = rows[found.queries], rows[found.items]
        own = may_share_a_template(details, left, right, found.cosines)
        alike.append(distinct_pairs(left[own], right[own]))
        scorer.score(found, _HOPE * strictness)
    # A store brings its own context, which takes in the stored articles too.
    context = encoded
    if not isinstance(context, InContext):
        context = InContext(encoded, details, usual, find_templates(details, encoded.days, alike))
        for (one, other, links), cosines in zip(scorer.edges, scorer.cosines, strict=True):
            links[:] = context.weigh(rows[one], rows[other], links, cosines)
    scorer.cosines.clear()
    return context, Edges(*map(np.concatenate, zip(*scorer.edges, strict=True)))


class _Scorer:
    """Scores each pair once, and keeps those that are linked at all."""

    def __init__(self, encoded: Linker, rows: Rows) -> None:
        self.edges: list[Edges] = []
        self.cosines: list[Cosines] = []
        self._encoded, self._rows, self._queried = encoded, rows, np.zeros(len(rows), bool)
        # The pairs that may be found again from their other side, in order, and then a sentinel.
        self._keys, self._links = np.array([np.iinfo(np.int64).max]), np.zeros(1, np.float32)

    def score(self, found: Neighbours, hope: float) -> None:
        firsts = np.flatnonzero(np.diff(found.queries, prepend=-1))
        query = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(found.queries)))
        rank, keys = np.arange(len(query)) - firsts[query], pair_keys(found.queries, found.items)
        links, hopeful = np.zeros(len(keys), np.float32), np.ones(len(firsts), bool)
        for start, end in pairwise(_ROUNDS):
            due = hopeful[query] | (found.cosines >= _SURELY_SCORED)
            due &= (rank >= start) & (rank < end)
            links[due] = self._link(keys[due], found.cosines[due])
            hopeful = (
                np.bincount(query[(links >= hope) & (rank >= start // 2)], minlength=len(firsts))
                > 0
            )
        self._queried[found.queries] = True
        known = self._keys[:-1]
        waiting = np.append(~(self._queried[known >> 32] & self._queried[known & 0xFFFFFFFF]), True)
        self._keys, self._links = self._keys[waiting], self._links[waiting]

    def _link(self, keys: Rows, cosines: Cosines) -> Links:
        distinct, firsts, pair = np.unique(keys, return_index=True, return_inverse=True)
        places = np.searchsorted(self._keys, distinct)
        links, new = self._links[places], np.flatnonzero(self._keys[places] != distinct)
        left, right = distinct[new] >> 32, distinct[new] & 0xFFFFFFFF
        links[new] = self._encoded.link(self._rows[left], self._rows[right])
        self._keys = np.insert(self._keys, places[new], distinct[new])
        self._links = np.insert(self._links, places[new], links[new])
        kept = links[new] >= FAINT_LINK
        self.edges.append(
            Edges(left[kept].astype(np.int32), right[kept].astype(np.int32), links[new[kept]])
        )
        self.cosines.append(cosines[firsts[new[kept]]])
        return links[pair]
