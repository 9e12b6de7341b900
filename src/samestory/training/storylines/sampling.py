"""Draws collections of many shapes from a dataset, since one setting must suit them all."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.models.protocol import Rows, TermKind
from samestory.stories.storylines.profiles import Profiles, places_in_runs
from samestory.training.storylines.datasets import UNKNOWN, Dataset, ambiguity

Random = np.random.Generator


@dataclass(frozen=True)
class Collection:
    shape: str
    profiles: Profiles
    affair: Rows


def draw(
    source: str, dataset: Dataset, usable: NDArray[np.bool_], random: Random
) -> Iterator[Collection]:
    """One round of collections, made of the usable affairs."""
    sizes = np.bincount(dataset.affair + 1)[1:]
    of_wikipedia = source in ("current_events", "chronologies")
    long = np.flatnonzero(usable & (sizes >= (8 if of_wikipedia else 3)))

    def collection(shape: str, affairs: Rows, rows: Rows, noise: int = 0) -> Collection:
        if of_wikipedia:
            affairs = _unambiguous(dataset, affairs)
        unknown = random.permutation(np.flatnonzero(dataset.affair == UNKNOWN))[:noise]
        rows = np.concatenate([rows[np.isin(dataset.affair[rows], affairs)], unknown])
        profiles = dataset.profiles[rows]
        if random.random() < 0.12 and shape != "stream":
            profiles["first"] = profiles["last"] = profiles["middle"] = np.nan
        # Names are often missed, above all in headlines and in scripts without capitals.
        missed = (profiles["ids"] ^ random.integers(2**32)) % 100 < random.choice([0, 0, 40])
        profiles["names"][missed & (profiles["kinds"] != TermKind.PLACE)] = 0
        return Collection(f"{source} {shape}", profiles, dataset.affair[rows])

    def at_most(count: int) -> Rows:
        """Rows, no more than this many of any affair."""
        rows = np.lexsort((random.random(len(dataset.affair)), dataset.affair))
        return rows[places_in_runs(dataset.affair[rows]) < count]

    everything, affairs = np.arange(len(dataset.affair)), np.flatnonzero(usable)
    if of_wikipedia:
        days = dataset.profiles["middle"]
        for _ in range(4 if source == "current_events" else 0):
            rows = np.argsort(abs(days - random.choice(days)))[:2000]
            present = np.intersect1d(dataset.affair[rows], affairs)
            yield collection("stream", present[np.argsort(-sizes[present])], rows)
        for _ in range(10):
            chosen = random.permutation(long)[: random.integers(15, 50)]
            yield _stretched(collection("timelines", chosen, at_most(40)), random)
    elif source == "shootings":
        for share in (1, 0.7, 0.5, 0.3, 0.1, 0.05):
            yield collection("stream", affairs[random.random(len(affairs)) < share], everything)
    else:
        yield collection("stream", affairs, everything, noise=len(everything))
        for _ in range(4):
            chosen = random.permutation(long)[: random.integers(8, 25)]
            yield collection("timelines", chosen, at_most(60), noise=random.choice([0, 300]))
    # A user's export is often one affair, or a handful of articles.
    for _ in range(10):
        chosen = random.permutation(long)[: random.integers(1, 4)]
        others = random.permutation(affairs[sizes[affairs] < 3])[: random.choice([0, 5, 30])]
        rows = at_most(random.choice([4, 20, 150]))
        if np.isin(dataset.affair[rows], chosen).any():
            yield collection("export", np.concatenate([chosen, others]), rows)
    # In a handful of articles every term is rare, even one that unrelated stories share.
    labelled = np.flatnonzero(np.isin(dataset.affair, affairs))
    for _ in range(0 if source == "chronologies" else 25):
        rows = _namesakes(dataset, labelled, random)
        present = np.setdiff1d(dataset.affair[rows], UNKNOWN)
        yield collection("handful", random.permutation(present), rows)


def _namesakes(dataset: Dataset, rows: Rows, random: Random) -> Rows:
    """Some pairs of these rows that share a weighty term, and are near in time."""
    chosen, profiles = [], dataset.profiles
    for row in random.choice(rows, random.integers(1, 15)):
        weights = profiles["weights"][row].astype(float) ** 3
        term = random.choice(profiles["ids"][row], p=weights / weights.sum())
        others = rows[(profiles["ids"][rows] == term).any(1)]
        days = np.nan_to_num(abs(profiles["middle"][others] - profiles["middle"][row]))
        chosen += [
            row,
            *others[np.argsort(days * random.random(len(days)))[: random.integers(2, 5)]],
        ]
    return np.unique(chosen)


def _unambiguous(dataset: Dataset, affairs: Rows) -> Rows:
    """The affairs that cannot be parts or other names of an earlier one."""
    kept, claimed, touched = [], set[str](), set[str]()
    for affair in affairs.tolist():
        claims, touches = ambiguity(dataset.names[affair], dataset.topics[affair])
        if claims.isdisjoint(touched) and touches.isdisjoint(claimed):
            kept.append(affair)
            claimed |= claims
            touched |= touches
    return np.array(kept, np.int64)


def _stretched(collection: Collection, random: Random) -> Collection:
    """Wikipedia's headings last for months, and chronologies may take years and lie far apart."""
    profiles = collection.profiles
    _, firsts, affair = np.unique(collection.affair, return_index=True, return_inverse=True)
    factor = np.exp(random.uniform(-2, 3.5, len(firsts)).clip(0))[affair]
    shift = (profiles["middle"] - profiles["middle"][firsts][affair]) * (factor - 1)
    shift += random.uniform(0, random.choice([0, 4000]), len(firsts))[affair]
    for name in ("first", "last", "middle"):
        profiles[name] += shift.clip(-7000, 7000)
    return collection
