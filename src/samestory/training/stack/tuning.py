"""Fine-tunes one member: the mean squared error between its cosines and the rescaled ratings."""

import math
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import torch

from samestory.errors import SamestoryError
from samestory.evaluation.metrics import pearson
from samestory.models.pretrained import mixed_precision
from samestory.models.stack.members import Member
from samestory.models.stack.siamese import Siamese
from samestory.progress import track
from samestory.training.stack.settings import Settings, Tuning
from samestory.training.stack.split import Examples
from samestory.training.stack.state import State

_SECONDS_BETWEEN_LINES = 60
_TOKENS_IN_A_CPU_PASS = 4096
_GPU_BYTES_A_TOKEN = 2_500_000


@dataclass(frozen=True)
class Course:
    """All that decides a member's weights."""

    member: Member
    base: str
    tokens: int
    tuning: Tuning
    training: Examples
    validation: Examples


def fine_tune(
    course: Course, checkpoint: Path, minutes: float = Settings.checkpoint_minutes
) -> tuple[Siamese, list[float]]:
    """The network at its best check, and the r of every check."""
    tuning, name = course.tuning, course.member.name
    torch.manual_seed(tuning.seed)
    network = Siamese(course.base, len(course.member.fields), course.tokens)
    state = State(network, _optimiser(network, tuning))
    batches = _batches(len(course.training.ratings), tuning)
    steps, checks = len(batches), tuning.epochs * tuning.checks_per_epoch
    check_after = {math.ceil(steps * number / checks) for number in range(1, checks + 1)}
    if checkpoint.is_file():
        state.restore(checkpoint)
        print(f"Member {name}: resuming after step {state.step:,} of {steps:,}.", file=sys.stderr)
    first = state.step
    started = saved = reported = time.monotonic()
    for step in track(range(first, steps), f"Training member {name}"):
        # Seeded by the step, dropout is the same in a run that was resumed.
        torch.manual_seed(int(np.random.default_rng([tuning.seed, step]).integers(2**32)))
        for group in state.optimiser.param_groups:
            group["lr"] = learning_rate(step, steps, tuning)
        _learn(state, course.training, batches[step], tuning.s_min)
        state.step = step + 1
        if state.step in check_after:
            state.record(_validate(network, course.validation))
        now = time.monotonic()
        if now - reported >= _SECONDS_BETWEEN_LINES and not sys.stderr.isatty():
            left = timedelta(seconds=(now - started) * (steps - step - 1) // (state.step - first))
            print(f"Member {name}: step {state.step:,} of {steps:,}, {left} left.", file=sys.stderr)
            reported = now
        if now - saved >= 60 * minutes:
            state.save(checkpoint)
            saved = time.monotonic()
    state.take_best()
    return network, state.history


def learning_rate(step: int, steps: int, tuning: Tuning) -> float:
    """It rises in a line during the warm-up, and then falls in a line towards zero."""
    rising = math.ceil(tuning.warmup * steps)
    share = (step + 1) / rising if step < rising else (steps - step) / (steps - rising)
    return tuning.learning_rate * share


def wanted_cosines(ratings: Sequence[float], s_min: float) -> torch.Tensor:
    return 1 - (torch.tensor(ratings) - 1) / 3 * (1 - s_min)


def _optimiser(network: Siamese, tuning: Tuning) -> torch.optim.Optimizer:
    """As in sentence-transformers, biases and layer norms do not decay."""
    groups = [
        {"params": [p for p in network.parameters() if (p.ndim > 1) == decays]}
        | {"weight_decay": tuning.weight_decay * decays}
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, tuning.learning_rate, fused=True)


def _batches(pairs: int, tuning: Tuning) -> list[list[int]]:
    random, size = np.random.default_rng(tuning.seed), tuning.batch_size
    orders = [random.permutation(pairs).tolist() for _ in range(tuning.epochs)]
    return [order[start : start + size] for order in orders for start in range(0, pairs, size)]


def _learn(state: State, examples: Examples, batch: list[int], s_min: float) -> None:
    network = state.network.train()
    for rows in _passes(network, examples, batch):
        with mixed_precision(network.device):
            vectors = network(
                [side[row] for side in (examples.left, examples.right) for row in rows]
            )
        left, right = vectors.chunk(2)
        wanted = wanted_cosines([examples.ratings[row] for row in rows], s_min).to(network.device)
        (((left * right).sum(dim=1) - wanted).square().sum() / len(batch)).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    state.optimiser.step()
    state.optimiser.zero_grad()


def _passes(network: Siamese, examples: Examples, batch: list[int]) -> list[list[int]]:
    """The batch in parts that fit in memory. Their gradients add up to the whole batch's."""
    room = _TOKENS_IN_A_CPU_PASS
    if network.device.type == "cuda":
        room = torch.cuda.get_device_properties(network.device).total_memory // _GPU_BYTES_A_TOKEN

    def most_tokens(row: int) -> int:
        fields = zip(examples.left[row], examples.right[row], strict=True)
        return 2 * sum(min(network.tokens, max(len(a), len(b)) + 2) for a, b in fields)

    parts: list[list[int]] = []
    for row in sorted(batch, key=most_tokens, reverse=True):
        if not parts or (len(parts[-1]) + 1) * most_tokens(parts[-1][0]) > room:
            parts.append([])
        parts[-1].append(row)
    return parts


def _validate(network: Siamese, examples: Examples) -> float:
    with mixed_precision(network.device):
        cosines = examples.cosines(network)
    if not np.isfinite(cosines).all():
        raise SamestoryError("Training diverged. Lower --learning-rate.")
    return pearson(-cosines, np.array(examples.ratings)) or 0.0
