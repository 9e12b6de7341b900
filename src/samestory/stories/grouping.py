"""Groups encoded articles into stories."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.protocol import DOUBTFUL, Rows
from samestory.stories.candidates import distinct_pairs, neighbours_by_window, pair_keys
from samestory.stories.context import at_odds
from samestory.stories.details import Details
from samestory.stories.edges import Edges, link_neighbours
from samestory.stories.linkage import average_linkage, components, roots
from samestory.stories.reprints import are_copies, join_cut_copies, likely_copies
from samestory.stories.shards import Linker, Links, Vectors, map_runs
from samestory.stories.strictness import DEFAULT_STRICTNESS
from samestory.stories.templates import find_templates, may_share_a_template
from samestory.stories.windows import Days

SURE_LINK = 0.9
NEARLY = 0.6
"""A link of this part of the strictness is a near miss."""
_PAIRS_SAMPLED = 16
_PARTNERS = 5
"""In a round, a group is compared with so many by their links, and as many by their centres."""
_SURE = 0.6
"""A sampled mean this far from the strictness towards 1 needs no further pairs."""
_WEIGHT_OF_NUMBERS = 0.4
_LOOSE_AND_STRICT_ODDS = (1 / 4, 4)
_EDGES_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Grouping:
    """For each article, labels that its story and its reprints have in common."""

    story: Rows
    reprints: Rows
    edges: Edges
    strictness: float

    @property
    def near(self) -> tuple[Rows, Rows]:
        """Pairs whose link reaches the strictness, or nearly."""
        return self.edges.reaching(NEARLY * self.strictness)


def group(
    encoded: Linker,
    order: Rows,
    strictness: float = DEFAULT_STRICTNESS,
    details: Details | None = None,
) -> Grouping:
    """Group the rows in `order`, which also breaks all ties. The result follows that order.

    Sure copies are set aside first, so that they crowd nobody's neighbours and weigh once. The
    rest are joined by average linkage over their nearest neighbours. That splits a story which is
    larger than a neighbourhood, so the parts are then compared with each other until none joins.

    `details` has a row for each encoded article.
    """
    details = details or Details.blank(len(encoded.days))
    if encoded.fast is not encoded:
        encoded = _with_clear_stories_settled(encoded, order, strictness, details)
    copy_left, copy_right = likely_copies(encoded.sketches, order)
    copies = are_copies(encoded, details, order[copy_left], order[copy_right])
    a, b = order[copy_left[copies]], order[copy_right[copies]]
    own = may_share_a_template(details, a, b)
    alike = [(a[own], b[own])]
    links = np.zeros(len(copies), np.float32)
    links[copies] = encoded.link(a, b) * ~find_templates(details, encoded.days, alike).differ(a, b)
    sure = links >= max(SURE_LINK, strictness)
    original = np.arange(len(order))
    np.minimum.at(original, copy_right[sure], copy_left[sure])
    kept, node = np.unique(roots(original), return_inverse=True)
    rows = order[kept]

    encoded, edges = link_neighbours(encoded, rows, details, alike, strictness)
    parts = average_linkage(np.ones(len(rows), np.int64), *edges, strictness)
    bridges = (edges.links >= strictness) & (parts[edges.left] != parts[edges.right])
    strongest = np.flatnonzero(bridges)[np.argsort(-edges.links[bridges], kind="stable")]
    left, right = _first_of_each(parts[edges.left[strongest]], parts[edges.right[strongest]])
    del bridges, strongest
    story = join_parts(encoded, rows, parts, left, right, strictness)[node]

    lefts, rights = [copy_left[links >= strictness]], [copy_right[links >= strictness]]
    for part in _slices(len(edges.links)):
        left, right = Edges._make(column[part] for column in edges).reaching(strictness)
        copies = are_copies(encoded, details, rows[left], rows[right])
        lefts.append(kept[left[copies]])
        rights.append(kept[right[copies]])
        edges.left[part], edges.right[part] = kept[edges.left[part]], kept[edges.right[part]]
    left, right = np.concatenate(lefts), np.concatenate(rights)
    together = story[left] == story[right]
    reprints = components(len(order), left[together], right[together])
    reprints = join_cut_copies(reprints, story, details[order], encoded.sketches, order)
    return Grouping(story, reprints, edges, strictness)


def _slices(count: int) -> Iterator[slice]:
    return (slice(at, at + _EDGES_AT_ONCE) for at in range(0, count, _EDGES_AT_ONCE))


def _with_clear_stories_settled(
    encoded: Linker, order: Rows, strictness: float, details: Details
) -> Linker:
    """Most doubtful links change nothing: they lie inside a clear story, or between two. So the
    reranker gets only the pairs that a looser and a stricter grouping disagree on."""
    loose, strict = groupings = np.zeros((2, len(encoded.days)), np.int64)
    for labels, odds in zip(groupings, _LOOSE_AND_STRICT_ODDS, strict=True):
        labels[order] = group(encoded.fast, order, at_odds(strictness, odds), details).story
    low, high = (at_odds(link, strictness / (1 - strictness)) for link in DOUBTFUL)

    def is_unsettled(left: Rows, right: Rows, links: Links) -> NDArray[np.bool_]:
        disputed = (loose[left] == loose[right]) != (strict[left] == strict[right])
        unsettled: NDArray[np.bool_] = disputed & (links >= low) & (links <= high)
        return unsettled

    return encoded.reranking(is_unsettled)


def join_parts(
    encoded: Linker,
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
    `left` and `right` are linked rows, the most promising first.
    Given each row's group and some pairs of groups, `caution` says how many times the usual odds
    each pair needs.
    """
    if grew is None:
        grew = np.bincount(labels, minlength=len(labels))[labels] > 1
    known, centres = np.empty(0, np.int64), None  # a centre is kept until its group grows
    while grew.any():
        firsts, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        changed = grew[firsts]
        members = rows[np.argsort(labels, kind="stable")]
        starts = np.cumsum(sizes) - sizes
        several = np.flatnonzero(sizes > 1)
        stale = changed[several] | (centres is None)
        fresh = centres_of(encoded.vectors, members, starts[several[stale]], sizes[several[stale]])
        if centres is None or stale.all():
            centres = fresh
        else:
            centres = centres.take(np.searchsorted(known, firsts[several]), 0, mode="clip")
            centres[stale] = fresh
        known = firsts[several]
        days: Days = encoded.days[members[starts[several]]]
        near = [_first_few(*_first_of_each(labels[left], labels[right]))]
        for found in neighbours_by_window(centres, np.arange(len(days)), days, changed[several]):
            few = places_among_equals(found.queries) < _PARTNERS
            near.append((several[found.queries[few]], several[found.items[few]]))
        one, other = distinct_pairs(*map(np.concatenate, zip(*near, strict=True)))
        news = changed[one] | changed[other]
        one, other = one[news], other[news]
        links = mean_links(encoded, members, starts, sizes, one, other, strictness)
        if caution:
            links = at_odds(links, 1 / caution(labels, one, other))
        merged = average_linkage(sizes, one, other, links, strictness)
        grew = (np.bincount(merged)[merged] > 1)[labels]
        labels = firsts[merged[labels]]
    return labels


def _first_of_each(left: Rows, right: Rows) -> tuple[Rows, Rows]:
    """Each pair of two different groups once, in the order given."""
    firsts = np.sort(np.unique(pair_keys(left, right), return_index=True)[1])
    firsts = firsts[left[firsts] != right[firsts]]
    return left[firsts], right[firsts]


def _first_few(left: Rows, right: Rows) -> tuple[Rows, Rows]:
    """The pairs that are among the first of either side. The parts of a very large story are all
    linked, and a few partners each are enough to join them in a few rounds."""
    places = places_among_equals(np.column_stack([left, right]).ravel()).reshape(-1, 2)
    few = places.min(1) < _PARTNERS
    return left[few], right[few]


def places_among_equals(labels: Rows) -> Rows:
    """For each row, how many rows of its label come before it."""
    order, places = np.argsort(labels, kind="stable"), np.empty(len(labels), np.int64)
    places[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return places


def mean_links(
    encoded: Linker, members: Rows, starts: Rows, sizes: Rows, one: Rows, other: Rows, least: float
) -> NDArray[np.float64]:
    """The mean link between the members of each two groups, from a sample of their pairs.

    A few pairs go first, and only groups that are still in doubt get the rest.
    """
    wanted = np.minimum(sizes[one] * sizes[other], _PAIRS_SAMPLED)
    totals, drawn = np.zeros(len(one)), np.zeros(len(one), np.int64)
    for most, hope in ((1, 0.0), (4, least / 20), (_PAIRS_SAMPLED, least / 3)):
        sure = (drawn >= 4) & (totals >= (least + _SURE * (1 - least)) * drawn)
        counts = np.where((totals >= hope * drawn) & ~sure, np.minimum(wanted, most) - drawn, 0)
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
    return at_odds(means, odds)


def centres_of(vectors: Vectors, members: Rows, starts: Rows, sizes: Rows) -> NDArray[np.int8]:
    """The mean vector of each run of members."""
    if isinstance(vectors, np.ndarray):
        return _centres(vectors, members, starts, sizes)
    centres = None
    for runs, found in map_runs(vectors, vectors.map_vectors, _centres, members, starts, sizes):
        centres = np.empty((len(sizes), found.shape[1]), np.int8) if centres is None else centres
        centres[runs] = found
    assert centres is not None
    return centres


@kernel
def _centres(
    vectors: NDArray[np.int8], members: Rows, starts: Rows, sizes: Rows
) -> NDArray[np.int8]:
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
