"""Trains a network of the head."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from samestory.models.fast.features import COSINES, FEATURES
from samestory.models.fast.head import Network
from samestory.models.outputs import OUTPUTS
from samestory.progress import track
from samestory.training.fast.lessons import Lesson, Share, Subject

_RATE = 6e-3

Layers = list[torch.Tensor]


@dataclass(frozen=True)
class Course:
    """What a network learns from, and how."""

    share_of: Callable[[Subject], Share]
    output_weights: tuple[float, ...]
    members: int
    widths: tuple[int, int]
    steps: int
    decay: float
    noise: float
    rate: float = _RATE


def fit_network(
    lessons: Mapping[Subject, Lesson], course: Course, seed: int, start: Network | None = None
) -> Network:
    """A new network, or `start` moved a little towards the lessons."""
    torch.manual_seed(seed)
    taught = {s: lesson for s, lesson in lessons.items() if course.share_of(s).per_batch and lesson}
    sample = torch.cat(
        [torch.from_numpy(lesson.rows[:: 1 + len(lesson) // 4000]) for lesson in taught.values()]
    )
    mean, spread = sample.mean(0), sample.std(0, correction=0) + 0.02
    spread[:COSINES] /= 2.5  # the strongest features start with more say, and get less noise
    if start is None:
        layers = [
            0.7 * torch.randn(course.members, units, inputs + 1) / inputs**0.5
            for inputs, units in pairwise((FEATURES, *course.widths, OUTPUTS))
        ]
    else:
        layers = [torch.tensor(layer) for layer in start]
        _absorb_scaling(layers[0], -mean / spread, 1 / spread)
    _descend(layers, taught, course, mean, spread)
    layers = [layer.detach() for layer in layers]
    _absorb_scaling(layers[0], mean, spread)
    return Network(*(layer.numpy() for layer in layers))


def _absorb_scaling(layer: torch.Tensor, mean: torch.Tensor, spread: torch.Tensor) -> None:
    """Make a layer that took `(x - mean) / spread` take `x`."""
    layer[..., :-1] /= spread
    layer[..., -1] -= layer[..., :-1] @ mean


def _descend(
    layers: Layers,
    lessons: Mapping[Subject, Lesson],
    course: Course,
    mean: torch.Tensor,
    spread: torch.Tensor,
) -> None:
    shifts = torch.zeros(len(lessons), OUTPUTS, requires_grad=True)
    shifted = torch.tensor([[not course.share_of(subject).sets_level] for subject in lessons])
    counts = [course.share_of(subject).per_batch for subject in lessons]
    lesson_of = torch.arange(len(lessons)).repeat_interleave(torch.tensor(counts))
    optimiser = torch.optim.AdamW(
        [layer.requires_grad_() for layer in layers], course.rate, weight_decay=course.decay
    )
    optimiser.add_param_group({"params": [shifts], "weight_decay": 0})
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [course.rate, 3 * _RATE], course.steps, pct_start=0.1
    )

    def scaled(rows: NDArray[np.float32]) -> torch.Tensor:
        return (torch.from_numpy(rows) - mean) / spread

    for step in track(range(course.steps), "Training"):
        rows, targets = [], []
        for lesson, count in zip(lessons.values(), counts, strict=True):
            drawn = torch.randint(len(lesson), (count,)).numpy()
            rows.append(scaled(lesson.rows[drawn]))
            if lesson.twins is not None and 5 * step > course.steps:
                with torch.no_grad():
                    targets.append(_forward(layers, scaled(lesson.twins[drawn])).mean(0).sigmoid())
            else:
                targets.append(torch.from_numpy(lesson.targets[drawn]))
        inputs, wanted = torch.cat(rows), torch.cat(targets)
        logits = _forward(layers, inputs + course.noise * torch.randn_like(inputs))
        loss = functional.binary_cross_entropy_with_logits(
            logits + (shifts * shifted)[lesson_of],
            wanted.nan_to_num().expand_as(logits),
            ~wanted.isnan() * torch.tensor(course.output_weights),
        )
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()


def _forward(layers: Layers, inputs: torch.Tensor) -> torch.Tensor:
    values = inputs.expand(len(layers[0]), -1, -1)
    for depth, layer in enumerate(layers):
        values = values.relu() if depth else values
        values = torch.baddbmm(layer[:, None, :, -1], values, layer[..., :-1].mT)
    return values
