"""A fitted stacker as plain arrays, so that a model needs no pickle and never drifts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Stacker:
    arrays: dict[str, Floats]
    """`mean` and `scale`, and then those of one of the three kinds in `_predict`."""

    @classmethod
    def load(cls, path: Path) -> "Stacker":
        return cls(load_file(path))

    def save(self, path: Path) -> None:
        save_file({name: np.ascontiguousarray(a) for name, a in self.arrays.items()}, path)

    def predict(self, cosines: Floats) -> Floats:
        """Scores from 1 to 4, given a row for each pair and a column for each member."""
        rows = (cosines - self.arrays["mean"]) / self.arrays["scale"]
        # Row by row, since a matrix product rounds differently with each size of batch.
        return np.clip([self._predict(row) for row in rows], 1.0, 4.0)

    def _predict(self, row: Floats) -> float:
        arrays = self.arrays
        if "points" not in arrays:  # a perceptron, of which a linear model is one layer
            for layer in range(sum(name.startswith("weights") for name in arrays)):
                row = np.maximum(row, 0) if layer else row
                row = row @ arrays[f"weights{layer}"] + arrays[f"bias{layer}"]
            return row.item()
        distances = ((arrays["points"] - row) ** 2).sum(axis=1)
        if "neighbours" in arrays:
            nearest = np.argsort(distances, kind="stable")[: int(arrays["neighbours"].item())]
            return float(arrays["values"][nearest].mean())
        kernel = np.exp(-arrays["gamma"] * distances)
        return float(kernel @ arrays["values"] + arrays["bias"].item())
