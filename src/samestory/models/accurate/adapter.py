"""What training adds to a pretrained encoder: a low-rank change, and a linear layer on top."""

from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

from samestory.models.vectors import Vectors


@dataclass(frozen=True, eq=False, repr=False)
class Adapter:
    base: str
    """The encoder's name on Hugging Face, or its folder."""
    factors: dict[str, NDArray[np.float16]]
    """A layer's weight gains the product of `LAYER.up` and `LAYER.down`."""
    similarity: NDArray[np.float32]
    """For each output, a weight for each direction of the vectors, and last the bias."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "np") as file:
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
            similarity = tensors.pop("similarity")
            return cls(file.metadata()["base"], tensors, similarity)

    def to_bytes(self) -> bytes:
        return save({**self.factors, "similarity": self.similarity}, {"base": self.base})

    def digest(self) -> str:
        return blake2b(self.to_bytes(), digest_size=8).hexdigest()

    def change_of(self, layer: str) -> NDArray[np.float32]:
        up, down = (self.factors[f"{layer}.{part}"].astype(np.float32) for part in ("up", "down"))
        return up @ down

    def logits(self, pairs: Vectors) -> NDArray[np.float64]:
        """From a vector for each pair."""
        # A matrix product would round differently for each batch size.
        sums = np.vecdot(pairs[..., None, :], self.similarity[:, :-1], dtype=np.float64)
        logits: NDArray[np.float64] = sums + self.similarity[:, -1]
        return logits
