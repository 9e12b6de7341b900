"""A profile is all that linking needs of a story or a storyline, in a fixed size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Encoded, Rows, TermKind
from samestory.models.vectors import unit

TERMS = 32
DIMENSIONS = 128
VECTOR_LENGTH = 400
ARTICLES_READ = 12
"""A story's profile comes from at most this many of its articles."""
_STORIES_AT_ONCE = 4096
_AVERAGED = ("names", "unusual", "kinds")

PROFILE = np.dtype(
    [
        # In days since 1970, and NaN without dates.
        ("first", np.float32),
        ("last", np.float32),
        ("middle", np.float32),
        ("stories", np.int32),
        ("articles", np.int32),
        ("mass", np.float32),  # its weight when it is merged with others
        ("terms", np.int32),  # how many places of the term arrays are filled, in order of id
        ("ids", np.uint32, (TERMS,)),
        ("weights", np.float32, (TERMS,)),  # the mean of its stories' unit vectors
        ("counts", np.int32, (TERMS,)),  # how many of its stories have the term
        ("frequencies", np.int32, (TERMS,)),  # how many stories of the collection have it
        ("names", np.uint8, (TERMS,)),  # how often it is a name or a place, out of 255
        ("unusual", np.uint8, (TERMS,)),  # how rare it is in the language at large, out of 255
        ("kinds", np.uint8, (TERMS,)),
        ("vector", np.int8, (DIMENSIONS,)),
    ],
    align=True,
)
Profiles = NDArray[np.void]


def profile_stories(
    encoded: Encoded, rows: Rows, story: Rows, articles: Rows | None = None
) -> Profiles:
    """A profile for each story, given the story of each row. Stories are numbered from 0 without
    gaps. Of a large story the first rows are read, so the rows should be in a scattered order.
    Where the rows are only a sample, `articles` has the sizes of the stories."""
    members, sizes = rows[np.argsort(story, kind="stable")], np.bincount(story)
    starts = np.cumsum(sizes) - sizes
    profiles = np.zeros(len(sizes), PROFILE)
    profiles["stories"], profiles["articles"] = 1, sizes if articles is None else articles
    profiles["mass"] = np.sqrt(profiles["articles"])
    days = encoded.days[members]
    _set_days(profiles, starts, days, days, days, np.ones(len(days)))
    for at in range(0, len(sizes), _STORIES_AT_ONCE):
        part = slice(at, at + _STORIES_AT_ONCE)
        read = np.minimum(sizes[part], ARTICLES_READ)
        owner = np.repeat(np.arange(len(read)), read)
        _read(profiles[part], encoded, members[starts[part][owner] + places_in_runs(owner)], owner)
    return profiles


def merge_profiles(profiles: Profiles, group: Rows) -> Profiles:
    """A profile for each group, given the group of each profile, numbered from 0 without gaps."""
    order = np.argsort(group, kind="stable")
    parts, group = profiles[order], group[order]
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    merged = np.zeros(len(starts), PROFILE)
    for name in ("stories", "articles", "mass"):
        merged[name] = np.add.reduceat(parts[name], starts)
    _set_days(merged, starts, parts["first"], parts["last"], parts["middle"], parts["mass"])
    share = (parts["mass"] / merged["mass"][group])[:, None]
    merged["vector"] = np.rint(np.add.reduceat(parts["vector"] * share, starts))
    used = filled(parts)
    _pool_terms(
        merged,
        np.repeat(group, parts["terms"]),
        (parts["weights"] * share)[used],
        *(parts[name][used] for name in ("ids", *_AVERAGED, "counts", "frequencies")),
    )
    return merged


def count_frequencies(profiles: Profiles) -> None:
    """Fill in the frequencies, taking these profiles as the whole collection."""
    used = filled(profiles)
    _, term = np.unique(profiles["ids"][used], return_inverse=True)
    profiles["frequencies"][used] = np.bincount(term, profiles["counts"][used])[term]


def filled(profiles: Profiles) -> NDArray[np.bool_]:
    """Which places of the term arrays hold a term."""
    return np.arange(TERMS) < profiles["terms"][:, None]


def places_in_runs(runs: NDArray[Any]) -> Rows:
    """Each value's place among the equal values that it follows, from 0."""
    at = np.arange(len(runs))
    starts = np.ones(len(runs), bool)
    starts[1:] = runs[1:] != runs[:-1]
    places: Rows = at - np.maximum.accumulate(at * starts)
    return places


def heaviest(owner: Rows, weights: NDArray[np.number], most: int) -> Rows:
    """The positions of each owner's largest weights, none of which is negative."""
    # The bits of such floats sort as the floats do, and one sort is quicker than two.
    order = np.argsort(owner << 32 | ~weights.astype(np.float32).view(np.uint32), kind="stable")
    return order[places_in_runs(owner[order]) < most]


def _read(profiles: Profiles, encoded: Encoded, rows: Rows, owner: Rows) -> None:
    terms = encoded.terms(rows)
    article = np.repeat(np.arange(len(rows)), np.diff(terms.starts))
    weights = terms.weights / np.sqrt(np.bincount(article, terms.weights**2))[article]
    ids = terms.ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    # A headline's capitals tell nothing, so there a new name often passes for a very rare word.
    unheard = (terms.kinds == TermKind.WORD) & (terms.rarities == 255)
    names = 255 * ((terms.kinds == TermKind.NAME) | (terms.kinds == TermKind.PLACE) | unheard)
    ones = np.ones(len(ids), np.int32)
    _pool_terms(
        profiles,
        owner[article],
        weights,
        ids.astype(np.uint32),
        names,
        terms.rarities,
        terms.kinds,
        ones,
        ones,
    )
    profiles["counts"] = filled(profiles)
    profiles["weights"] = unit(profiles["weights"])

    vectors = encoded.vectors[rows]
    vectors = np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % DIMENSIONS)))
    folded = vectors.reshape(len(rows), -1, DIMENSIONS).sum(1, dtype=np.float32)
    sums = np.add.reduceat(unit(folded), np.flatnonzero(np.diff(owner, prepend=-1)))
    profiles["vector"] = np.rint(np.clip(VECTOR_LENGTH * unit(sums), -127, 127))


def _pool_terms(
    profiles: Profiles,
    owner: Rows,
    weights: NDArray[np.floating],
    ids: NDArray[np.uint32],
    names: NDArray[np.integer],
    unusual: NDArray[np.uint8],
    kinds: NDArray[np.uint8],
    counts: NDArray[np.int32],
    frequencies: NDArray[np.int32],
) -> None:
    """Sum each owner's repeated terms, and keep its weightiest."""
    keys = owner << 32 | ids
    order = np.argsort(keys)
    term = np.cumsum(np.diff(keys[order], prepend=-1) != 0) - 1
    firsts = order[np.flatnonzero(np.diff(term, prepend=-1))]
    totals = np.bincount(term, weights[order])
    kept = np.sort(heaviest(owner[firsts], totals, TERMS))
    row = owner[firsts[kept]]
    at = row, places_in_runs(row)
    profiles["terms"] = np.bincount(row, minlength=len(profiles))
    profiles["ids"][at], profiles["weights"][at] = ids[firsts[kept]], totals[kept]
    profiles["frequencies"][at] = frequencies[firsts[kept]]
    profiles["counts"][at] = np.bincount(term, counts[order])[kept]
    for name, values in zip(_AVERAGED, (names, unusual, kinds), strict=True):
        sums = np.bincount(term, (values * weights)[order])
        profiles[name][at] = np.rint(sums[kept] / (totals[kept] + 1e-12))


def _set_days(
    profiles: Profiles,
    starts: Rows,
    first: NDArray[np.floating],
    last: NDArray[np.floating],
    middle: NDArray[np.floating],
    mass: NDArray[np.floating],
) -> None:
    profiles["first"] = np.fmin.reduceat(first, starts)
    profiles["last"] = np.fmax.reduceat(last, starts)
    dated = np.where(np.isnan(middle), 0.0, mass.astype(np.float64))
    with np.errstate(invalid="ignore"):
        sums = np.add.reduceat(np.nan_to_num(middle) * dated, starts)
        profiles["middle"] = sums / np.add.reduceat(dated, starts)
