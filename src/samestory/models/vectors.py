"""Vectors of unit length, whose products are cosines."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def unit(vectors: NDArray[np.number]) -> Vectors:
    """Each row scaled to length 1. A row of zeros stays one."""
    rows = vectors.astype(np.float32, copy=False)
    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)
    return scaled
