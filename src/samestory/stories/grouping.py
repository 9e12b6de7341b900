"""Groups encoded articles into stories."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.cascade import CascadeEncoded, Focus
from samestory.models.protocol import Encoded, Rows
from samestory.stories.candidates import distinct_pairs, near_pairs
from samestory.stories.linkage import average_linkage, components, roots
from samestory.stories.reprints import likely_copies, share_wording
from samestory.stories.strictness import DEFAULT_STRICTNESS

SURE_LINK = 0.9
_PAIRS_SAMPLED = 16
_WEIGHT_OF_NUMBERS = 0.4
_LOOSE_AND_STRICT_ODDS = (1 / 4, 4)
NEARLY = 0.6
"""A link of this part of the strictness is a near miss."""

Link = TypeVar("Link", float, NDArray[np.float64])


@dataclass(frozen=True)
class Grouping:
    """For each article, labels that its story and its reprints have in common."""

    story: Rows
    reprints: Rows
    near: tuple[Rows, Rows]
    """Pairs whose link reaches the strictness, or nearly."""


def group(encoded: Encoded, order: Rows, strictness: float = DEFAULT_STRICTNESS) -> Grouping:
    """Group the rows in `order`, which also breaks all ties. The result follows that order.

    Sure copies are set aside first, so that they crowd nobody's neighbours and weigh once. The
    rest are joined by average linkage over their nearest neighbours. That splits a story which is
    larger than a neighbourhood, so the parts are then compared with each other until none joins.
    """
    if isinstance(encoded, CascadeEncoded):
        encoded = _with_clear_stories_settled(encoded, order, strictness)
    copy_left, copy_right = likely_copies(encoded.sketches, order)
    sure = encoded.link(order[copy_left], order[copy_right]) >= max(SURE_LINK, strictness)
    original = np.arange(len(order))
    np.minimum.at(original, copy_right[sure], copy_left[sure])
    kept, node = np.unique(roots(original), return_inverse=True)
    rows = order[kept]

    node_of_row = np.zeros(len(encoded.vectors), np.int64)
    node_of_row[rows] = np.arange(len(rows))
    left, right = distinct_pairs(*(node_of_row[s] for s in near_pairs(encoded.vectors, rows, rows)))
    links = encoded.link(rows[left], rows[right])
    parts = average_linkage(np.ones(len(rows), np.int64), left, right, links, strictness)
    near = kept[left[links >= NEARLY * strictness]], kept[right[links >= NEARLY * strictness]]
    left, right = left[links >= strictness], right[links >= strictness]
    story = join_parts(encoded, rows, parts, left, right, strictness)[node]

    copies = share_wording(encoded.sketches, rows[left], rows[right])
    left = np.concatenate([copy_left, kept[left[copies]]])
    right = np.concatenate([copy_right, kept[right[copies]]])
    together = story[left] == story[right]
    return Grouping(story, components(len(order), left[together], right[together]), near)


def _with_clear_stories_settled(
    encoded: CascadeEncoded, order: Rows, strictness: float
) -> CascadeEncoded:
    """Most doubtful links change nothing: they lie inside a clear story, or between two. So the
    slow judge gets only the pairs that a looser and a stricter grouping disagree on."""
    loose, strict = groupings = np.zeros((2, len(encoded.vectors)), np.int64)
    for labels, odds in zip(groupings, _LOOSE_AND_STRICT_ODDS, strict=True):
        labels[order] = group(encoded.fast, order, _at_odds(strictness, odds)).story
    low, high = (_at_odds(link, strictness / (1 - strictness)) for link in encoded.model.doubtful)
    return replace(encoded, focus=Focus((low, high), loose, strict))


def _at_odds(link: Link, factor: Link) -> Link:
    """The link whose odds are `factor` times this one's."""
    return link * factor / (link * factor + 1 - link)


def join_parts(
    encoded: Encoded,
    rows: Rows,
    labels: Rows,
    left: Rows,
    right: Rows,
    strictness: float,
    grew: NDArray[np.bool_] | None = None,
    caution: Callable[[Rows, Rows, Rows], NDArray[np.float64]] | None = None,
) -> Rows:
    """Merge groups that a link or their centres bring together, if their mean link holds up.

    It starts from the groups whose rows are marked in `grew`; by default, all of two or more.
    Given each row's group and some pairs of groups, `caution` says how many times the usual odds
    each pair needs.
    """
    if grew is None:
        grew = np.bincount(labels, minlength=len(labels))[labels] > 1
    while grew.any():
        firsts, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        changed = grew[firsts]
        members = rows[np.argsort(labels, kind="stable")]
        starts = np.cumsum(sizes) - sizes
        several = np.flatnonzero(sizes > 1)
        centres = centres_of(encoded.vectors, members, starts[several], sizes[several])
        near = near_pairs(centres, np.arange(len(several)), np.flatnonzero(changed[several]))
        one, other = distinct_pairs(
            np.concatenate([labels[left], several[near[0]]]),
            np.concatenate([labels[right], several[near[1]]]),
        )
        news = changed[one] | changed[other]
        one, other = one[news], other[news]
        links = mean_links(encoded, members, starts, sizes, one, other, strictness)
        if caution:
            links = _at_odds(links, 1 / caution(labels, one, other))
        merged = average_linkage(sizes, one, other, links, strictness)
        grew = (np.bincount(merged)[merged] > 1)[labels]
        labels = firsts[merged[labels]]
    return labels


def mean_links(
    encoded: Encoded, members: Rows, starts: Rows, sizes: Rows, one: Rows, other: Rows, least: float
) -> NDArray[np.float64]:
    """The mean link between the members of each two groups, from a sample of their pairs.

    A few pairs go first, and only groups that may still reach `least` get the rest.
    """
    wanted = np.minimum(sizes[one] * sizes[other], _PAIRS_SAMPLED)
    totals, drawn = np.zeros(len(one)), np.zeros(len(one), np.int64)
    for most, hope in ((1, 0.0), (4, least / 20), (_PAIRS_SAMPLED, least / 3)):
        counts = np.where(totals >= hope * drawn, np.minimum(wanted, most) - drawn, 0)
        edge = np.repeat(np.arange(len(one)), counts)
        turn = np.arange(len(edge)) - (np.cumsum(counts) - counts - drawn)[edge]
        a, b = one[edge], other[edge]
        # Stepping through both groups at once, with a shift after each cycle, repeats no pair.
        shifted = turn + turn // np.lcm(sizes[a], sizes[b])
        links = encoded.link(
            members[starts[a] + turn % sizes[a]], members[starts[b] + shifted % sizes[b]]
        )
        totals += np.bincount(edge, links, len(one))
        drawn += counts
    # A mean over many pairs is surer than one pair's link, so the same mean counts for more.
    means, odds = totals / drawn, np.clip(sizes[one] * sizes[other] / 3, 1, 8) ** _WEIGHT_OF_NUMBERS
    return _at_odds(means, odds)


@kernel
def centres_of(
    vectors: NDArray[np.int8], members: Rows, starts: Rows, sizes: Rows
) -> NDArray[np.int8]:
    """The mean vector of each run of members."""
    centres = np.zeros((len(starts), vectors.shape[1]), np.int8)
    total = np.zeros(vectors.shape[1], np.int32)
    for run in range(len(starts)):
        for member in members[starts[run] : starts[run] + sizes[run]]:
            for at in range(len(total)):
                total[at] += vectors[member, at]
        for at in range(len(total)):
            centres[run, at] = round(total[at] / sizes[run])
            total[at] = 0
    return centres
