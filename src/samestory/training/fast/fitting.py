"""Trains the head's networks."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from samestory.models.fast.features import FEATURES
from samestory.models.fast.head import OUTPUTS, SWAPPED, Head
from samestory.progress import track
from samestory.training.fast.examples import Lesson

MEMBERS, WIDTHS = 4, (48, 24)
STEPS = 2500
NOISE = 0.25
DECAY = 0.3
RATE = 6e-3
_OUTPUT_WEIGHTS = torch.tensor([1.0, 1.0, 0.15, 0.15, 0.1, 0.15, 0.05, 0.05])

Layers = list[torch.Tensor]


def fit_head(lessons: Sequence[Lesson], seed: int, steps: int = STEPS) -> Head:
    torch.manual_seed(seed)
    sample = torch.cat([torch.from_numpy(lesson.rows[::7]) for lesson in lessons])
    sample = torch.cat([sample, sample[:, SWAPPED]])
    mean, spread = sample.mean(0), sample.std(0) + 0.02
    sizes = (FEATURES, *WIDTHS, OUTPUTS)
    layers = [
        torch.randn(MEMBERS, units, inputs + 1) / inputs**0.5
        for inputs, units in zip(sizes, sizes[1:], strict=False)
    ]
    _descend(layers, lessons, mean, spread, steps)
    # The scaling of the inputs becomes part of the first layer.
    first = layers[0].detach()
    first[..., :-1] /= spread
    first[..., -1] -= first[..., :-1] @ mean
    return Head(*(layer.detach().numpy() for layer in layers))


def _descend(
    layers: Layers, lessons: Sequence[Lesson], mean: torch.Tensor, spread: torch.Tensor, steps: int
) -> None:
    optimiser = torch.optim.AdamW(
        [layer.requires_grad_() for layer in layers], RATE, weight_decay=DECAY
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1)
    for step in track(range(steps), "Training"):
        rows, targets = [], []
        for lesson in lessons:
            drawn = torch.randint(len(lesson.rows), (lesson.per_batch,)).numpy()
            if lesson.twins is None:
                targets.append(torch.from_numpy(lesson.targets[drawn]))
            elif 5 * step > steps:
                twins = (torch.from_numpy(lesson.twins[drawn]) - mean) / spread
                targets.append(_forward(layers, twins).detach().mean(0).sigmoid())
            else:
                continue
            rows.append(torch.from_numpy(lesson.rows[drawn]))
        inputs = (torch.cat(rows) - mean) / spread
        loss = _loss(
            _forward(layers, inputs + NOISE * torch.randn_like(inputs)), torch.cat(targets)
        )
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()


def _forward(layers: Layers, inputs: torch.Tensor) -> torch.Tensor:
    """Each member's logits, averaged over both orders of a pair."""
    values = torch.cat([inputs, inputs[:, SWAPPED]]).expand(len(layers[0]), -1, -1)
    for depth, layer in enumerate(layers):
        values = values.relu() if depth else values
        values = torch.baddbmm(layer[:, None, :, -1], values, layer[..., :-1].mT)
    return values.unflatten(1, (2, -1)).mean(1)


def _loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    weights = ~targets.isnan() * _OUTPUT_WEIGHTS
    filled = targets.nan_to_num().expand_as(logits)
    return functional.binary_cross_entropy_with_logits(logits, filled, weights) * OUTPUTS
