"""Grows the paper's forests and cross-validates them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from samestory.models.forest.features import Features
from samestory.models.forest.trees import CLASSES, Trees
from samestory.models.scale import CUTS
from samestory.progress import track

Ratings = NDArray[np.float64]

TREES = 100
MIN_SAMPLES_SPLIT = 3


@dataclass(frozen=True)
class Forests:
    """A way of growing forests."""

    regressor: bool
    seed: int

    def fit(self, features: Features, gold: Ratings) -> Trees:
        kind = RandomForestRegressor if self.regressor else RandomForestClassifier
        forest = kind(TREES, min_samples_split=MIN_SAMPLES_SPLIT, random_state=self.seed, n_jobs=-1)
        return as_arrays(forest.fit(features, gold if self.regressor else np.digitize(gold, CUTS)))

    def cross_validate(
        self, features: Features, gold: Ratings, folds: NDArray[np.int64]
    ) -> tuple[Ratings, Ratings]:
        """`Trees.predict` for each pair, by the forest that did not see its fold."""
        overall, expected = np.empty((2, len(gold)))
        for fold in track(np.unique(folds), "Cross-validating"):
            aside = folds == fold
            trees = self.fit(features[~aside], gold[~aside])
            overall[aside], expected[aside] = trees.predict(features[aside])
        return overall, expected


def as_arrays(forest: Any) -> Trees:
    """From a scikit-learn forest. A classifier's classes are places in `CLASSES`."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(tree, name) for tree in trees])

    def children(name: str) -> NDArray[np.int32]:
        local = joined(name)
        own = np.arange(len(local))
        return np.where(local < 0, own, local + np.repeat(roots, sizes)).astype(np.int32)

    values = joined("value")[:, 0]
    if isinstance(forest, RandomForestClassifier):
        values = values @ np.eye(len(CLASSES))[forest.classes_]
    return Trees(
        roots=roots,
        left=children("children_left"),
        right=children("children_right"),
        feature=joined("feature").clip(0).astype(np.int32),
        threshold=joined("threshold"),
        missing_goes_left=joined("missing_go_to_left").astype(bool),
        values=values,
    )
