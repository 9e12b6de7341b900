"""A random forest as plain arrays, which can be stored without pickle."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samestory.models.scale import LABELS

CLASSES = np.arange(1.0, len(LABELS) + 1)


@dataclass(frozen=True)
class Trees:
    """All the trees' nodes in one list. A child comes after its parent, and a leaf is its own."""

    roots: NDArray[np.int32]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]
    missing_goes_left: NDArray[np.bool_]
    values: NDArray[np.float64]
    """For each node, a classifier's share of each class, or a regressor's one score."""

    def predict(
        self, features: NDArray[np.float32]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each row's score and its expected score. They differ for a classifier, whose score is
        the class with the most votes."""
        # Added tree by tree, so that the last digits do not depend on the number of rows.
        means = np.cumsum(self.values[self._leaves(features)], axis=0)[-1] / len(self.roots)
        if means.shape[1] == 1:
            return means[:, 0], means[:, 0]
        return CLASSES[means.argmax(axis=1)], (means * CLASSES).sum(axis=1)

    def check(self, features: int) -> None:
        """Raise ValueError unless every walk ends at a leaf."""
        nodes = np.arange(len(self.values))
        limits = (
            (self.roots, 0, len(nodes)),
            (self.left, nodes, len(nodes)),
            (self.right, nodes, len(nodes)),
            (self.feature, 0, features),
        )
        if not all(np.all((low <= values) & (values < high)) for values, low, high in limits):
            raise ValueError("its trees do not fit together")

    def _leaves(self, features: NDArray[np.float32]) -> NDArray[np.int32]:
        rows = np.arange(len(features))
        nodes = np.repeat(self.roots[:, None], len(rows), axis=1)
        while True:
            value = features[rows, self.feature[nodes]]
            goes_left = np.where(
                np.isnan(value), self.missing_goes_left[nodes], value <= self.threshold[nodes]
            )
            children = np.where(goes_left, self.left[nodes], self.right[nodes])
            if np.array_equal(children, nodes):
                return nodes
            nodes = children
