"""Makes a long storyline readable: its turning points, and the fragments of one event."""

import re
from collections.abc import Sequence

import numpy as np

from samestory.stories.storylines.profiles import VECTOR_LENGTH, Profiles

TURNING_POINTS = 12
_CANDIDATES = 150
_LEAST_SHARE = 0.04
_FRAGMENT_LIKENESS, _FRAGMENT_DAYS, _FRAGMENT_NEIGHBOURS = 0.55, 2, 60
_WORD = re.compile(r"[\u3040-\u9fff]|\w{3,5}")


def turning_points(
    days: Sequence[float], sizes: Sequence[int], headlines: Sequence[str]
) -> list[int]:
    """The positions of the stories that tell the affair: how it began, and those that stand out
    from what was reported around them. `days` is NaN for a story without a date."""
    if len(sizes) < 2:
        return list(range(len(sizes)))
    day, size = np.array(days, float), np.array(sizes, float)
    # A stray early mention is not the beginning.
    notable = np.flatnonzero(size >= _LEAST_SHARE * size.max())
    start = int(notable[np.argmin(np.nan_to_num(day[notable], nan=np.inf))])
    largest = np.argsort(-size, kind="stable")[:_CANDIDATES].tolist()
    rows = [start, *(at for at in largest if at != start and not day[at] < day[start])]
    day, merit = day[rows], size[rows] ** 0.7
    words = [set(_WORD.findall(headlines[at].casefold())) for at in rows]
    reach = max(np.nan_to_num(np.fmax.reduce(day) - np.fmin.reduce(day)) / TURNING_POINTS / 2, 0.1)
    chosen, floor = [0], _LEAST_SHARE * merit.max()
    while len(chosen) < min(TURNING_POINTS, max(2, round(1.5 * len(sizes) ** 0.5))):
        last = chosen[-1]
        overlap = np.array([len(own & words[last]) / (len(own) or 1) for own in words])
        closeness = np.nan_to_num(np.exp(-abs(day - day[last]) / reach))
        merit *= (1 - 0.6 * closeness) * (1 - overlap**2 * (0.3 + 0.7 * closeness))
        merit[last] = 0
        if merit.max() <= floor:
            break
        chosen.append(int(merit.argmax()))
    return sorted(rows[at] for at in chosen)


def fragments(profiles: Profiles) -> list[tuple[int, int]]:
    """Pairs of positions whose stories look like one event, the likeliest first. The stories are
    in order of time. No story is in two pairs."""
    day, units = profiles["first"], profiles["vector"] / np.float32(VECTOR_LENGTH)
    ids, weights = profiles["ids"], profiles["weights"]
    found: list[tuple[float, int, int]] = []
    for step in range(1, min(len(day), _FRAGMENT_NEIGHBOURS)):
        by_vector = np.vecdot(units[:-step], units[step:])
        near = ~(day[step:] - day[:-step] > _FRAGMENT_DAYS)
        one = np.flatnonzero(near & (by_vector >= _FRAGMENT_LIKENESS))
        pair, own, theirs = np.nonzero(
            (ids[one, :, None] == ids[one + step, None]) & (weights[one, :, None] > 0)
        )
        products = weights[one[pair], own] * weights[one[pair] + step, theirs]
        likeness = (by_vector[one] + np.bincount(pair, products, len(one))) / 2
        found += [
            (-alike, at, at + step)
            for alike, at in zip(likeness.tolist(), one.tolist(), strict=True)
            if alike >= _FRAGMENT_LIKENESS
        ]
    pairs, used = [], set[int]()
    for _, earlier, later in sorted(found):
        if used.isdisjoint((earlier, later)):
            pairs.append((earlier, later))
            used.update((earlier, later))
    return pairs
