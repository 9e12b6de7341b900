"""Weighs a pair's link against its collection: what is common here tells little.

The model sees two articles. Only the collection shows that an outlet prints the same frame every
day, or that an affair has filled the papers for a week, so that any two of its reports look alike.
"""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import PairFilter, Rows
from samestory.stories.candidates import Cosines, Neighbours, neighbours_by_window, pair_cosines
from samestory.stories.details import Details
from samestory.stories.reprints import are_copies
from samestory.stories.shards import Linker, Links, Vectors
from samestory.stories.templates import Templates, find_templates, may_share_a_template
from samestory.stories.windows import Days

FAINT_LINK = 0.02
"""A link below this counts as none."""
_OTHER_DAYS = 3
_OTHER_DAY_GAPS = (1.5, 8)
"""Look-alikes of months ago are the model's business, and must not cut off a late arrest."""
# Two articles must be this much more alike than usual, or their odds fall steeply. Chosen on the
# dated training files, the UCI headlines and the 2026 feeds.
_MARGIN = -0.1
_MARGIN_A_DAY = 0.08
_MOST_DAYS = 6
_STEEPNESS = 20.0

Link = TypeVar("Link", float, NDArray[Any])


def at_odds(link: Link, factor: Link) -> Link:
    """The link whose odds are `factor` times this one's."""
    changed: Link = link * factor / (link * factor + 1 - link)
    return changed


def usual_cosines(found: Neighbours, days: Days) -> tuple[Rows, Cosines]:
    """Some of the queries, and the cosine that each reaches on several other days."""
    gaps = days[found.items] - days[found.queries]
    far = np.flatnonzero(
        (np.abs(gaps) >= _OTHER_DAY_GAPS[0]) & (np.abs(gaps) <= _OTHER_DAY_GAPS[1])
    )
    day = np.rint(gaps[far]).astype(np.int64) + (1 << 31)
    best = far[np.sort(np.unique(found.queries[far] << 32 | day, return_index=True)[1])]
    queries, firsts, counts = np.unique(found.queries[best], return_index=True, return_counts=True)
    often = counts >= _OTHER_DAYS
    return queries[often], found.cosines[best[firsts[often] + _OTHER_DAYS - 1]]


@dataclass(frozen=True, eq=False)
class InContext:
    """A `Linker` whose links are weighed against the collection."""

    encoded: Linker
    details: Details
    usual: Cosines
    """The cosine that each article reaches on several other days, or 0. NaN if not known."""
    templates: Templates

    @property
    def vectors(self) -> Vectors:
        return self.encoded.vectors

    @property
    def sketches(self) -> NDArray[np.uint16]:
        return self.encoded.sketches

    @property
    def days(self) -> Days:
        return self.encoded.days

    @property
    def fast(self) -> Self:
        fast = self.encoded.fast
        return self if fast is self.encoded else replace(self, encoded=fast)

    def reranking(self, wanted: PairFilter) -> Self:
        return replace(self, encoded=self.encoded.reranking(wanted))

    def carried_to(self, encoded: Linker, rows: Rows) -> Self:
        """For other encodings, given each one's row here, or -1."""
        details = Details.joined([self.details, Details.blank(1)])[rows]
        usual = np.append(self.usual, np.float32(np.nan))[rows]
        labels = np.append(self.templates.labels, -1)[rows]
        is_series = np.append(self.templates.is_series, False)[rows]
        templates = Templates(labels, is_series, details, encoded.days)
        return replace(self, encoded=encoded, details=details, usual=usual, templates=templates)

    def link(self, left: Rows, right: Rows) -> Links:
        links = self.encoded.link(left, right)
        some = np.flatnonzero(links >= FAINT_LINK)
        left, right = left[some], right[some]
        common = (self.usual[left] > 0) | (self.usual[right] > 0)
        cosines = np.ones(len(some), np.float32)
        cosines[common] = pair_cosines(self.vectors, left[common], right[common])
        links[some] = self.weigh(left, right, links[some], cosines)
        return links

    def weigh(self, left: Rows, right: Rows, links: Links, cosines: Cosines) -> Links:
        gaps = np.nan_to_num(np.abs(self.days[left] - self.days[right]))
        a, b = self.usual[left], self.usual[right]
        usual = np.nan_to_num(np.fmin(a, b) + np.fmax(a, b)) / 2
        needed = (usual > 0) * (usual + _MARGIN + _MARGIN_A_DAY * np.minimum(gaps, _MOST_DAYS))
        odds = np.exp(-_STEEPNESS * np.maximum(needed - np.maximum(cosines, 0), 0))
        # A full article that is printed again is the same story, however late.
        doubted = np.flatnonzero(odds < 1)
        odds[doubted[are_copies(self, self.details, left[doubted], right[doubted])]] = 1
        weighed = np.where(odds < 1, at_odds(np.minimum(links, 0.999), odds), links).astype(
            np.float32
        )
        weighed[self.templates.differ(left, right)] = 0
        return weighed


def in_context(encoded: Linker, details: Details, new: Rows) -> InContext:
    """For a store, which loads the `new` rows together with their nearest stored articles."""
    rows, usual = np.arange(len(encoded.days)), np.full(len(encoded.days), np.nan, np.float32)
    usual[new], alike = 0, []
    for found in neighbours_by_window(encoded.vectors, rows, encoded.days, usual == 0):
        own = may_share_a_template(details, *found)
        alike.append((found.queries[own], found.items[own]))
        original = ~are_copies(encoded, details, found.queries, found.items)
        common, cosines = usual_cosines(Neighbours._make(c[original] for c in found), encoded.days)
        usual[common] = cosines
    return InContext(encoded, details, usual, find_templates(details, encoded.days, alike))
