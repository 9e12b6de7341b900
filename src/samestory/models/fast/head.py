"""The small networks that turn a pair's features into its scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast.features import FEATURES, SHARED, SIDE
from samestory.models.scale import DIMENSIONS

OVERALL, LINK = 0, 1
OUTPUTS = 2 + len(DIMENSIONS)
"""Logits, high where the two agree: the overall score, the link, then the dimensions."""

SWAPPED = np.concatenate(
    [np.arange(SHARED), np.arange(SHARED + SIDE, FEATURES), np.arange(SHARED, SHARED + SIDE)]
)
"""The order of a row's features when its two articles change places."""


class Head(NamedTuple):
    """An ensemble. Each array has a layer for each member, with the bias as its last column."""

    first: NDArray[np.float32]
    second: NDArray[np.float32]
    output: NDArray[np.float32]


@kernel
def predict(head: Head, rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mean over the members and over both orders of each pair.

    A matrix library would round differently from one batch size to the next.
    """
    first, second, output = head
    logits = np.zeros((len(rows), OUTPUTS), np.float32)
    inputs = np.empty((2, FEATURES), np.float32)
    hidden = np.empty((2, first.shape[1]), np.float32)
    deeper = np.empty((2, second.shape[1]), np.float32)
    results = np.empty((2, OUTPUTS), np.float32)
    for pair in range(len(rows)):
        # The greater view goes first, so that either order of a pair takes the very same steps.
        place = SHARED
        while place < SHARED + SIDE - 1 and rows[pair, place] == rows[pair, place + SIDE]:
            place += 1
        order = int(rows[pair, place] < rows[pair, place + SIDE])
        for feature in range(FEATURES):
            inputs[order, feature] = rows[pair, feature]
            inputs[1 - order, feature] = rows[pair, SWAPPED[feature]]
        for member in range(len(first)):
            _layer(inputs, first[member], np.float32(0), hidden)
            _layer(hidden, second[member], np.float32(0), deeper)
            _layer(deeper, output[member], np.float32(-np.inf), results)
            for index in range(OUTPUTS):
                logits[pair, index] += (results[0, index] + results[1, index]) / (2 * len(first))
    return logits


@kernel
def _layer(
    inputs: NDArray[np.float32],
    weights: NDArray[np.float32],
    floor: np.float32,
    out: NDArray[np.float32],
) -> None:
    for unit in range(out.shape[1]):
        one = other = weights[unit, -1]
        for index in range(inputs.shape[1]):
            one += weights[unit, index] * inputs[0, index]
            other += weights[unit, index] * inputs[1, index]
        out[0, unit], out[1, unit] = max(one, floor), max(other, floor)
