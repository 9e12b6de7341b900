"""The small network that says how surely two profiles are one storyline."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

BUILT_IN = Path(__file__).with_name("linker.safetensors")
_BLOCK = 64


class Network(NamedTuple):
    """The mean of a few perceptrons, which lie along the first axis. One alone varies with its
    seed on the rare choices that matter most: those between two large profiles."""

    first: NDArray[np.float32]
    first_bias: NDArray[np.float32]
    second: NDArray[np.float32]
    second_bias: NDArray[np.float32]
    last: NDArray[np.float32]
    last_bias: NDArray[np.float32]

    def predict(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        # In small blocks, since for one large product BLAS starts threads that cost far more.
        blocks = np.pad(features, ((0, -len(features) % _BLOCK), (0, 0)))
        hidden = blocks.reshape(-1, 1, _BLOCK, features.shape[1]) @ self.first
        hidden = np.maximum(hidden + self.first_bias, 0)
        hidden = np.maximum(hidden @ self.second + self.second_bias, 0)
        logits = (hidden @ self.last + self.last_bias).mean(1).ravel()[: len(features)]
        return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))

    def save(self, path: Path) -> None:
        path.write_bytes(save({k: np.ascontiguousarray(v) for k, v in self._asdict().items()}))


@cache
def built_in_network() -> Network:
    return Network(**load_file(BUILT_IN))
