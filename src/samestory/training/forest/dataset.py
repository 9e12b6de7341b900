"""Rated pairs as a table of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.models.excerpts import excerpt
from samestory.models.forest.features import (
    Embed,
    Features,
    feature_names,
    pair_features,
    read_articles,
)
from samestory.models.forest.groups import Group
from samestory.progress import track
from samestory.training.rated_pairs import RatedPair


@dataclass(frozen=True)
class Dataset:
    group: Group
    features: Features
    gold: NDArray[np.float64]
    folds: NDArray[np.int64]
    subsets: dict[str, NDArray[np.bool_]]
    """The pairs in the paper's MULTI, SAME, EN and CROSS, by their detected languages."""

    def columns(self, group: Group) -> Features:
        """The features of a group within its own."""
        return self.features[:, np.isin(feature_names(self.group), feature_names(group))]


def make_dataset(rated: Sequence[RatedPair], group: Group, embed: Embed | None) -> Dataset:
    readings = read_articles([excerpt(side) for pair in rated for side in (pair.a, pair.b)], embed)
    pairs = list(zip(readings[::2], readings[1::2], strict=True))
    same = np.array([a.language == b.language for a, b in pairs])
    english = np.array([a.language == "en" for a, _ in pairs])
    return Dataset(
        group,
        pair_features(track(pairs, "Comparing pairs"), group),
        np.array([pair.overall for pair in rated]),
        np.array([pair.fold for pair in rated]),
        {"MULTI": np.ones_like(same), "SAME": same, "EN": same & english, "CROSS": ~same},
    )
