"""Merges profiles into storylines, the surest first."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows
from samestory.stories.candidates import distinct_pairs
from samestory.stories.linkage import roots
from samestory.stories.storylines.features import cosines, pair_features, rarities
from samestory.stories.storylines.network import built_in_network
from samestory.stories.storylines.profiles import (
    Profiles,
    count_frequencies,
    heaviest,
    merge_profiles,
    places_in_runs,
)

KEYS = 8
"""A profile is compared with those that share one of its most telling terms..."""
NEAREST = 3
"""...but only with so many on each side of it in time, and..."""
LARGEST = 2
"""...with so many of the largest. So its cost does not depend on the size of the collection."""
_SHORTLIST = 6
_LEAST_COSINE = 0.06
_THRESHOLDS = (0.9, 0.8, 0.7, 0.6, 0.5, *[0.43] * 10)
_AT_ONCE = 16_384

Scorer = Callable[[NDArray[np.float32]], NDArray[np.float32]]
Pairs = tuple[Rows, Rows]
NO_PAIRS: Pairs = (np.empty(0, np.int64), np.empty(0, np.int64))


def link_stories(profiles: Profiles, scorer: Scorer | None = None) -> Rows:
    """The storyline of each story of a whole collection, from 0 for that with the most articles.
    The profiles are used up, and their order does not matter."""
    count_frequencies(profiles)
    articles = profiles["articles"].copy()
    linker = Linker(profiles, int(profiles["stories"].sum()), scorer)
    firsts, storyline = np.unique(linker.run(), return_inverse=True)
    ranking = np.lexsort((linker.ties[firsts], -np.bincount(storyline, articles)))
    return np.argsort(ranking)[storyline]


def keys_of(
    profiles: Profiles, rarity: NDArray[np.float32], shared_only: bool = True
) -> tuple[Rows, NDArray[np.uint32]]:
    """The terms by which each profile is found: its row and the term's id, for each."""
    telling = profiles["weights"] * (0.6 + rarity)
    if shared_only:
        telling *= profiles["frequencies"] > profiles["counts"]
    best = np.argsort(-telling, axis=1, kind="stable")[:, :KEYS]
    row, rank = np.nonzero(np.take_along_axis(telling, best, 1))
    return row, profiles["ids"][row, best[row, rank]]


def shortlist(profiles: Profiles, rarity: NDArray[np.float32], left: Rows, right: Rows) -> Pairs:
    """The few pairs of each left row that are worth scoring. Among equals the earlier wins."""
    likeness = cosines(profiles, rarity, left, right)
    alike = np.flatnonzero(likeness >= _LEAST_COSINE)
    best = alike[heaviest(left[alike], likeness[alike], _SHORTLIST)]
    return left[best], right[best]


class Linker:
    """Agglomerative clustering, in which a merged profile is judged anew as a whole. A chain of
    look-alikes therefore does not hold: each must fit all that the storyline has in common.

    `profiles` may be stories or earlier storylines, with their frequencies among `collection`
    stories. They are merged in place.
    """

    def __init__(self, profiles: Profiles, collection: int, scorer: Scorer | None = None) -> None:
        self.profiles, self.collection = profiles, collection
        self.scorer = scorer or built_in_network().predict
        self.rarity = rarities(profiles, collection)
        self.parent = np.arange(len(profiles))
        # Ties are broken by content, so that the order of the rows does not matter.
        content = np.ascontiguousarray(profiles["vector"]).view(np.uint64).sum(1)
        self.ties = np.argsort(np.lexsort((profiles["articles"], profiles["middle"], content)))

    def run(self, fresh: Rows | None = None, apart: Pairs = NO_PAIRS) -> Rows:
        """For each row, the row that holds its storyline's profile.

        Two rows are compared only if one is `fresh` (by default all are) or has grown since, and
        the pairs of rows in `apart` never come together.
        """
        changed = np.arange(len(self.profiles)) if fresh is None else fresh
        key_rows, keys = keys_of(self.profiles, self.rarity)
        (small, large), links = NO_PAIRS, np.empty(0, np.float32)
        for threshold in _THRESHOLDS:
            if len(changed):
                one, other = self._candidates(key_rows, keys, changed, apart)
                small, large = np.concatenate([small, one]), np.concatenate([large, other])
                links = np.concatenate([links, self.score(one, other)])
            if not len(links):
                break
            sure = links >= threshold
            movers, targets = self._moves(small[sure], large[sure], links[sure], apart)
            changed = self._merge(movers, targets)
            apart = self.parent[apart[0]], self.parent[apart[1]]

            stale = np.zeros(len(self.profiles), bool)
            stale[movers] = stale[targets] = True
            holds = ~(stale[small] | stale[large]) & (links >= _THRESHOLDS[-1])
            small, large, links = small[holds], large[holds], links[holds]
            new_rows, new_keys = keys_of(self.profiles[changed], self.rarity[changed])
            keys = np.concatenate([keys[~stale[key_rows]], new_keys])
            key_rows = np.concatenate([key_rows[~stale[key_rows]], changed[new_rows]])
        return roots(self.parent)

    def score(self, small: Rows, large: Rows) -> NDArray[np.float32]:
        parts = [
            self.scorer(pair_features(self.profiles, self.rarity, self.collection, *pairs))
            for at in range(0, len(small), _AT_ONCE)
            for pairs in [(small[at : at + _AT_ONCE], large[at : at + _AT_ONCE])]
        ]
        return np.concatenate([np.empty(0, np.float32), *parts])

    def _candidates(
        self, rows: Rows, keys: NDArray[np.uint32], changed: Rows, apart: Pairs
    ) -> Pairs:
        """The likeliest pairs with a changed side, the smaller side first."""
        is_changed = np.zeros(len(self.profiles), bool)
        is_changed[changed] = True
        # Under one more key that all have, a story that names nothing still meets its neighbours.
        whole = np.flatnonzero(self.parent == np.arange(len(self.parent)))
        rows, keys = np.concatenate([rows, whole]), np.pad(keys, (0, len(whole)))
        wanted = np.isin(keys, keys[is_changed[rows]])
        rows, keys = rows[wanted], keys[wanted]
        order = np.lexsort((self.ties[rows], self.profiles["middle"][rows], keys))
        rows, keys = rows[order], keys[order]
        pairs = [
            (rows[:-step][same], rows[step:][same])
            for step in range(1, NEAREST + 1)
            for same in [keys[:-step] == keys[step:]]
        ]
        place = places_in_runs(keys)
        starts = np.arange(len(keys)) - place
        by_size = rows[heaviest(starts, self.profiles["mass"][rows], len(rows))]
        pairs += [
            (by_size[place > rank], by_size[starts[place > rank] + rank]) for rank in range(LARGEST)
        ]
        left, right = (np.concatenate(side) for side in zip(*pairs, strict=True))
        news = is_changed[left] | is_changed[right]
        left, right = distinct_pairs(left[news], right[news])
        allowed = ~np.isin(left << 32 | right, np.minimum(*apart) << 32 | np.maximum(*apart))
        left, right = left[allowed], right[allowed]

        mass = np.ascontiguousarray(self.profiles["mass"])
        swap = np.where(
            mass[left] == mass[right], self.ties[left] > self.ties[right], mass[left] > mass[right]
        )
        small, large = np.where(swap, right, left), np.where(swap, left, right)
        order = np.argsort(self.ties[large], kind="stable")
        return shortlist(self.profiles, self.rarity, small[order], large[order])

    def _moves(self, small: Rows, large: Rows, links: NDArray[np.float32], apart: Pairs) -> Pairs:
        """Each row whose best match is larger joins it, unless that one is itself moving."""
        order = np.lexsort((self.ties[large], self.ties[small], -np.round(links, 4)))
        small, large, rank = small[order], large[order], np.arange(len(order))
        best = np.full(len(self.profiles), len(order))
        np.minimum.at(best, small, rank)
        np.minimum.at(best, large, rank)
        # Two rows that must stay apart could otherwise join a third in the same round.
        moves = (best[small] == rank) & ((best[large] == rank) | ~np.isin(small, apart))
        moves &= ~np.isin(large, small[moves])
        return small[moves], large[moves]

    def _merge(self, movers: Rows, targets: Rows) -> Rows:
        grown, group = np.unique(targets, return_inverse=True)
        self.parent[movers] = targets
        for at in range(0, len(grown), _AT_ONCE):
            part, chosen = grown[at : at + _AT_ONCE], (group >= at) & (group < at + _AT_ONCE)
            merged = merge_profiles(
                self.profiles[np.concatenate([part, movers[chosen]])],
                np.concatenate([np.arange(len(part)), group[chosen] - at]),
            )
            self.profiles[part], self.rarity[part] = merged, rarities(merged, self.collection)
        return grown
