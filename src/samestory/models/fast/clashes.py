"""Compares the facts of two articles: how surely they agree, and how surely they clash."""

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast import facts as kinds
from samestory.models.fast.facts import MOST_FACTS
from samestory.models.fast.numbers import to_int

_EARTH_RADIUS_KM = 6371
# Between the edges of two places. A report often names the nearest larger town.
_NEAR_KM, _FAR_KM = 10, 50


@kernel
def ramp(value: float, low: float, high: float) -> np.float32:
    return np.float32(min(1.0, max(0.0, (value - low) / (high - low))))


@kernel
def compare_facts(
    left: NDArray[np.void],
    right: NDArray[np.void],
    gap: float,
    point_starts: NDArray[np.int32],
    points: NDArray[np.void],
    agreements: NDArray[np.float32],
    clashes: NDArray[np.float32],
    culprits: NDArray[np.int32],
    unmet: NDArray[np.float32],
) -> None:
    """Raise each kind's entry in `agreements` and `clashes`, and note the two facts behind each
    clash in `culprits`. `unmet` gets how far the other article lacks each side's facts.

    Two facts clash if each article lacks the other's. `gap` is the days from left to right.
    """
    unmet[:] = 1
    for i in range(MOST_FACTS):
        a = left[i]
        for j in range(MOST_FACTS if a["strength"] else 0):
            b = right[j]
            if not b["strength"]:
                break
            if _family(a["kind"]) != _family(b["kind"]):
                continue
            agreement = _agreement(a, b, gap, point_starts, points)
            kind, strength = max(a["kind"], b["kind"]), min(a["strength"], b["strength"]) / 255
            agreements[kind] = max(agreements[kind], agreement * strength)
            for side, row, own, other in ((0, i, a, b), (1, j, b, a)):
                met = agreement
                if own["kind"] == kinds.TOWN and other["kind"] == kinds.REGION:
                    met *= 0.3  # both of two towns may lie in it
                elif own["kind"] == kinds.OUTCOME:
                    met *= min(1.0, other["strength"] / own["strength"])
                unmet[side, row] = min(unmet[side, row], 1 - met)
    for i in range(MOST_FACTS):
        a = left[i]
        for j in range(MOST_FACTS if a["strength"] else 0):
            b = right[j]
            if not b["strength"]:
                break
            kind = max(a["kind"], b["kind"])
            are_places = _family(a["kind"]) == _family(b["kind"]) == kinds.TOWN
            if are_places or (a["kind"] == b["kind"] and a["group"] == b["group"]):
                if kind == kinds.OUTCOME and not _are_opposite(a["value"], b["value"]):
                    continue
                clash = min(a["strength"] * unmet[0, i], b["strength"] * unmet[1, j]) / 255
                if clash > clashes[kind]:
                    clashes[kind], culprits[kind, 0], culprits[kind, 1] = clash, i, j


@kernel
def _family(kind: int) -> int:
    """Facts of one family can bear each other out."""
    if kind == kinds.REGION:
        return kinds.TOWN
    return kinds.ROUND if kind == kinds.ORDINAL else min(to_int(kind), kinds.TOLL)


@kernel
def _are_opposite(one: float, other: float) -> bool:
    """Not to rise is the opposite of rising, and may well be to hold."""
    return max(one, other) < kinds.NEGATED or abs(one - other) == kinds.NEGATED


@kernel
def _agreement(
    a: np.void, b: np.void, gap: float, point_starts: NDArray[np.int32], points: NDArray[np.void]
) -> float:
    kind, one, other = a["kind"], np.float64(a["value"]), np.float64(b["value"])
    if kind in (kinds.TOWN, kinds.REGION):
        return 1.0 if one == other else nearness(int(one), int(other), point_starts, points)
    if kind >= kinds.TOLL:
        alike = kind == b["kind"] and a["group"] == b["group"]
        if alike and kind == kinds.TOLL and (other - one) * gap > 0:
            return 0.7  # the later toll is the higher
        if not alike and one == np.floor(one) < 100 and one != other:
            return 0.0
        ratio = abs(np.log10((one + 1e-3) / (other + 1e-3)))
        if min(one, other) >= 1000:
            ratio = min(ratio, abs(ratio - 3))  # a billion differs between languages
        if not alike and ratio and min(one, other) < 100:
            return 0.0
        return 1.0 - float(ramp(ratio, 0.005, 0.04))
    if one == other:
        return 1.0 if a["group"] == b["group"] or _family(kind) == kinds.ROUND else 0.0
    # The next day may be the same moment elsewhere, or an update.
    if kind == kinds.WEEKDAY and abs(one - other) in (1.0, 6.0):
        return 0.4
    return 0.4 if kind == kinds.DAY and abs(one - other) in (1.0, 1000.0) else 0.0


@kernel
def nearness(
    one: int, other: int, point_starts: NDArray[np.int32], points: NDArray[np.void]
) -> float:
    """From 0 to 1, how well two places' concepts agree, taking the nearest of their namesakes."""
    least = np.inf
    for i in range(point_starts[one], point_starts[one + 1]):
        for j in range(point_starts[other], point_starts[other + 1]):
            a, b = points[i], points[j]
            east = (a["longitude"] - b["longitude"]) * np.cos((a["latitude"] + b["latitude"]) / 2)
            apart = np.sqrt(east**2 + (a["latitude"] - b["latitude"]) ** 2)
            least = min(least, apart - (a["radius"] + b["radius"]))
    return 1.0 - float(ramp(least * _EARTH_RADIUS_KM, _NEAR_KM, _FAR_KM))
