"""Trains a network of the head."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from samestory.models.fast.feature_names import CLASHES, COSINES, INPUTS
from samestory.models.fast.head import Network
from samestory.models.outputs import FIRST_DIMENSION, LINK, OUTPUTS
from samestory.progress import track
from samestory.training.fast.datasets import Dataset, Share, Source

_RATE = 6e-3

Layers = list[torch.Tensor]


@dataclass(frozen=True)
class TrainingConfig:
    """What a network learns from, and how."""

    share_of: Callable[[Source], Share]
    output_weights: tuple[float, ...]
    members: int
    widths: tuple[int, int]
    steps: int
    decay: float
    noise: float
    rate: float = _RATE
    weight_of_links: float = 1.0
    """Of the pairs that belong together. Most sets have more other pairs than a stream does."""


def fit_network(
    datasets: Mapping[Source, Dataset],
    config: TrainingConfig,
    seed: int,
    start: Network | None = None,
) -> Network:
    """A new network, or `start` moved a little towards the datasets."""
    torch.manual_seed(seed)
    taught = {
        s: dataset for s, dataset in datasets.items() if config.share_of(s).per_batch and dataset
    }
    sample = torch.cat(
        [
            torch.from_numpy(dataset.rows[:: 1 + len(dataset) // 4000, : len(INPUTS)])
            for dataset in taught.values()
        ]
    )
    mean, spread = sample.mean(0), sample.std(0, correction=0) + 0.02
    spread[: len(COSINES)] /= 2.5  # the strongest features start with more say, and get less noise
    if start is None:
        layers = [
            0.7 * torch.randn(config.members, units, inputs + 1) / inputs**0.5
            for inputs, units in pairwise((len(INPUTS), *config.widths, OUTPUTS + len(CLASHES)))
        ]
        layers.append(torch.full((len(CLASHES), OUTPUTS), 0.2))
        layers[-1][:, :FIRST_DIMENSION] = 1
    else:
        layers = [torch.tensor(layer) for layer in start]
        _absorb_scaling(layers[0], -mean / spread, 1 / spread)
    _descend(layers, taught, config, mean, spread)
    layers = [layer.detach() for layer in layers]
    _absorb_scaling(layers[0], mean, spread)
    return Network(*(layer.numpy() for layer in layers))


def _absorb_scaling(layer: torch.Tensor, mean: torch.Tensor, spread: torch.Tensor) -> None:
    """Make a layer that took `(x - mean) / spread` take `x`."""
    layer[..., :-1] /= spread
    layer[..., -1] -= layer[..., :-1] @ mean


def _descend(
    layers: Layers,
    datasets: Mapping[Source, Dataset],
    config: TrainingConfig,
    mean: torch.Tensor,
    spread: torch.Tensor,
) -> None:
    shifts = torch.zeros(len(datasets), OUTPUTS, requires_grad=True)
    shifted = torch.tensor([[not config.share_of(source).sets_level] for source in datasets])
    counts = [config.share_of(source).per_batch for source in datasets]
    dataset_of = torch.arange(len(datasets)).repeat_interleave(torch.tensor(counts))
    frozen = torch.tensor([[config.share_of(source).clashes_only] for source in datasets])
    # Clashes keep their own scale, and get no noise.
    mean, spread = (
        functional.pad(mean, (0, len(CLASHES))),
        functional.pad(spread, (0, len(CLASHES)), value=1),
    )
    noise = config.noise * (torch.arange(len(mean)) < len(INPUTS))
    optimiser = torch.optim.AdamW(
        [layer.requires_grad_() for layer in layers[:-1]], config.rate, weight_decay=config.decay
    )
    effects = layers[-1].requires_grad_()
    optimiser.add_param_group({"params": [shifts, effects], "weight_decay": 0})
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [config.rate, 3 * _RATE], config.steps, pct_start=0.1
    )

    def scaled(rows: NDArray[np.float32]) -> torch.Tensor:
        return (torch.from_numpy(rows) - mean) / spread

    for step in track(range(config.steps), "Training"):
        rows, targets = [], []
        for dataset, count in zip(datasets.values(), counts, strict=True):
            drawn = torch.randint(len(dataset), (count,)).numpy()
            rows.append(scaled(dataset.rows[drawn]))
            if dataset.twins is not None and 5 * step > config.steps:
                with torch.no_grad():
                    logits, costs = _forward(layers, scaled(dataset.twins[drawn]))
                    targets.append((logits - costs).mean(0).sigmoid())
            else:
                targets.append(torch.from_numpy(dataset.targets[drawn]))
        inputs, wanted = torch.cat(rows), torch.cat(targets)
        logits, costs = _forward(layers, inputs + noise * torch.randn_like(inputs))
        logits = torch.where(frozen[dataset_of], logits.detach(), logits) - costs
        weights = ~wanted.isnan() * torch.tensor(config.output_weights)
        wanted = wanted.nan_to_num()
        weights[:, LINK] *= 1 + (config.weight_of_links - 1) * wanted[:, LINK]
        loss = functional.binary_cross_entropy_with_logits(
            logits + (shifts * shifted)[dataset_of], wanted.expand_as(logits), weights
        )
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            effects.clamp_(min=0)[:, :FIRST_DIMENSION] = 1


def _forward(layers: Layers, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each member's logits, and what the clashes take off them."""
    *dense, effects = layers
    values = rows[:, : len(INPUTS)].expand(len(layers[0]), -1, -1)
    for depth, layer in enumerate(dense):
        values = values.relu() if depth else values
        values = torch.baddbmm(layer[:, None, :, -1], values, layer[..., :-1].mT)
    costs = rows[:, len(INPUTS) :] * functional.softplus(values[..., OUTPUTS:])
    return values[..., :OUTPUTS], costs @ effects
