"""Converts a fast model's folder of format 1, which samestory 0.1.0 wrote."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from samestory.models.fast.feature_names import CHANNELS, CLASHES, INPUTS, MEASURES, SHARED, VIEW
from samestory.models.fast.head import Network
from samestory.models.fast.model import HEAD_FILE, FastModel
from samestory.models.outputs import OUTPUTS

_SINGLES = len(CHANNELS) * len(MEASURES)
_OLD_VIEW = (*VIEW[: 16 * len(MEASURES)], *VIEW[_SINGLES : _SINGLES + 15])
_OLD_INPUTS = (
    *SHARED[:7],
    *(f"{bound}_{name}" for bound in ("lower", "higher") for name in _OLD_VIEW),
)


def upgraded(folder: Path, built_in: FastModel) -> FastModel:
    """The folder's scoring network, with no weight on the newer features. Its user's ratings
    shaped nothing else, so it reads and groups as the built-in model does."""
    saved = load_file(folder / HEAD_FILE)
    old = saved["scoring.first"]
    first = np.zeros((*old.shape[:2], len(INPUTS) + 1), np.float32)
    first[..., [*map(INPUTS.index, _OLD_INPUTS), -1]] = old
    output = np.pad(saved["scoring.output"], ((0, 0), (0, len(CLASHES)), (0, 0)))
    effects = np.zeros((len(CLASHES), OUTPUTS), np.float32)
    return replace(
        built_in,
        scoring=Network(first, saved["scoring.second"], output, effects),
        calibration=saved["calibration"],
        mean_score=float(saved["mean_score"][0]),
    )
