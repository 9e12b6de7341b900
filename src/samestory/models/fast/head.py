"""The small networks that turn a pair's features into its scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.outputs import OUTPUTS


class Network(NamedTuple):
    """An ensemble. Each array has a layer for each member, with the bias as its last column."""

    first: NDArray[np.float32]
    second: NDArray[np.float32]
    output: NDArray[np.float32]


@kernel
def predict(network: Network, rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """The members' mean. A matrix library would round differently for each batch size."""
    first, second, output = network
    logits = np.zeros((len(rows), OUTPUTS), np.float32)
    hidden, deeper = np.empty(first.shape[1], np.float32), np.empty(second.shape[1], np.float32)
    result = np.empty(OUTPUTS, np.float32)
    for member in range(len(first)):
        for pair in range(len(rows)):
            _layer(rows[pair], first[member], np.float32(0), hidden)
            _layer(hidden, second[member], np.float32(0), deeper)
            _layer(deeper, output[member], np.float32(-np.inf), result)
            for index in range(OUTPUTS):
                logits[pair, index] += result[index] / len(first)
    return logits


@kernel
def _layer(
    inputs: NDArray[np.float32],
    weights: NDArray[np.float32],
    floor: np.float32,
    out: NDArray[np.float32],
) -> None:
    for unit in range(len(out)):
        total = weights[unit, -1]
        for index in range(len(inputs)):
            total += weights[unit, index] * inputs[index]
        out[unit] = max(total, floor)
