"""The small networks that turn a pair's features into its scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.compiled import kernel
from samestory.models.fast.feature_names import CLASHES, INPUTS
from samestory.models.outputs import OUTPUTS

_INPUTS, _CLASHES = len(INPUTS), len(CLASHES)


class Network(NamedTuple):
    """An ensemble. Each array has a layer for each member, with the bias as its last column.

    The output layer gives the logits, and then the cost of each clash for this very pair: weeks
    between two briefs cost much, and between two copies of a long article nothing. A clash times
    its cost is taken off the logits, so it never helps a pair, and its part in a verdict is known.
    """

    first: NDArray[np.float32]
    second: NDArray[np.float32]
    output: NDArray[np.float32]
    effects: NDArray[np.float32]
    """How much of each clash's cost falls on each logit. No entry is negative."""


def predict(network: Network, rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return predict_with_costs(network, rows)[0]


@kernel
def predict_with_costs(
    network: Network, rows: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The members' mean logits, and what each clash cost, before `effects`. A matrix library
    would round differently for each batch size."""
    first, second, output, effects = network
    logits = np.zeros((len(rows), OUTPUTS), np.float32)
    costs = np.zeros((len(rows), _CLASHES), np.float32)
    hidden, deeper = np.empty(first.shape[1], np.float32), np.empty(second.shape[1], np.float32)
    result = np.empty(OUTPUTS + _CLASHES, np.float32)
    for member in range(len(first)):
        for pair in range(len(rows)):
            _layer(rows[pair, :_INPUTS], first[member], np.float32(0), hidden)
            _layer(hidden, second[member], np.float32(0), deeper)
            _layer(deeper, output[member], np.float32(-np.inf), result)
            for index in range(OUTPUTS):
                logits[pair, index] += result[index] / len(first)
            for clash in range(_CLASHES):
                if rows[pair, _INPUTS + clash]:
                    cost = np.logaddexp(np.float32(0), result[OUTPUTS + clash])
                    costs[pair, clash] += rows[pair, _INPUTS + clash] * cost / len(first)
    for pair in range(len(rows)):
        for clash in range(_CLASHES):
            for index in range(OUTPUTS):
                logits[pair, index] -= costs[pair, clash] * effects[clash, index]
    return logits, costs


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
