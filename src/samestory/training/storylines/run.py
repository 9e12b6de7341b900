"""Trains the storyline linker, and measures it on affairs that it has not seen."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from samestory.evaluation.stories import Agreement
from samestory.models.protocol import Rows
from samestory.stories.storylines.linking import Scorer, link_stories
from samestory.stories.storylines.network import Network
from samestory.training.storylines.datasets import UNKNOWN, Dataset
from samestory.training.storylines.fitting import Examples, fit, gather
from samestory.training.storylines.sampling import Collection, draw

ROUNDS = 4
_WEIGHTS = {"export": 0.25, "handful": 0.5, "shootings stream": 2.0, "headlines stream": 1.5}


def train(datasets: Mapping[str, Dataset], seed: int = 0, hold_out: bool = False) -> Network:
    """The first round follows the labels, and each later one the network so far."""
    random, examples, scorer = np.random.default_rng(seed), list[Examples](), None
    for _ in range(ROUNDS):
        collections = _collections(datasets, random, held_out=False if hold_out else None)
        examples += gather(collections, scorer, _weight_of, random)
        scorer = fit(examples, seed, members=1, steps=1500).predict
    return fit(examples, seed, members=3, steps=5000)


def validate(datasets: Mapping[str, Dataset], scorer: Scorer) -> dict[str, Agreement]:
    """Mean B-cubed scores for each shape of collection, on the held-out third of the affairs."""
    scores: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    random = np.random.default_rng(99)
    for collection in (c for _ in range(2) for c in _collections(datasets, random, True)):
        articles = collection.profiles["articles"].copy()
        score = bcubed(link_stories(collection.profiles, scorer), collection.affair, articles)
        scores[collection.shape].append((score.precision, score.recall))
    return {shape: Agreement.of(*np.mean(found, 0)) for shape, found in scores.items()}


def bcubed(found: Rows, affair: Rows, articles: NDArray[np.integer]) -> Agreement:
    """B-cubed over the articles of known affairs. The others only count against precision."""
    known = affair != UNKNOWN
    cell = np.unique(found << 32 | affair + 1, return_inverse=True)[1]
    shared = np.bincount(cell, articles)[cell]
    return Agreement.of(
        *(
            float(np.average(shared / np.bincount(side, articles)[side], weights=articles * known))
            for side in (found, affair + 1)
        )
    )


def _collections(
    datasets: Mapping[str, Dataset], random: np.random.Generator, held_out: bool | None
) -> Iterator[Collection]:
    for source, dataset in datasets.items():
        third = np.array([zlib.crc32(name.encode()) % 3 == 0 for name in dataset.names])
        usable = np.ones_like(third) if held_out is None else third == held_out
        yield from draw(source, dataset, usable, random)


def _weight_of(shape: str) -> float:
    return _WEIGHTS.get(shape, _WEIGHTS.get(shape.split()[1], 1.0))
