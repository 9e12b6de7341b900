"""Trains an adapter in stages, and resumes from where a killed run stopped."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch.nn import functional

from samestory.compiled import cores, map_on_cores
from samestory.models.accurate.adapter import Adapter
from samestory.outputs.writing import atomic_path
from samestory.progress import track
from samestory.training.accurate.drills import Batch, Drill, draw_batch, scaled
from samestory.training.accurate.networks import Network

_SECONDS_BETWEEN_CHECKPOINTS = 60.0
_WARM_UP = 0.08
_EMPHASIS_RATE, _LEVEL_RATE = 1e-3, 2e-2
_OUTPUT_WEIGHTS = (1, 1, 0.15, 0.15, 0.15, 0.15, 0.05, 0.05)
_CONTRAST_SCALE = 20


@dataclass(frozen=True)
class Stage:
    drills: Sequence[Drill]
    steps: int
    rate: float
    contrast: float = 0
    """The weight of finding each match among the batch, beside that of the labels."""


def train_adapter(
    kind: type[Network], base: str, stages: Sequence[Stage], seed: int, checkpoints: Path
) -> Adapter:
    """A stage's checkpoint is named after all that led to it, so runs share their first stages."""
    digest = blake2b(f"{kind.__name__} {base} {seed}".encode(), digest_size=8)
    paths = []
    for stage in stages:
        digest.update(msgspec.msgpack.encode(stage, enc_hook=lambda array: array.tolist()))
        paths.append(checkpoints / f"{digest.hexdigest()}.pt")
    finished = paths[-1].with_suffix(".safetensors")
    if not finished.is_file():
        checkpoints.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(seed)
        network = kind(base)
        for number, (stage, path) in enumerate(zip(stages, paths, strict=True)):
            _run_stage(network, stage, (seed, number), path)
        with atomic_path(finished) as draft:
            draft.write_bytes(network.to_adapter().to_bytes())
    return Adapter.load(finished)


def _run_stage(network: Network, stage: Stage, seed: tuple[int, int], checkpoint: Path) -> None:
    groups = [
        ([weight for weight in network.encoder.parameters() if weight.requires_grad], stage.rate),
        ([network.emphasis], _EMPHASIS_RATE),
        ([network.log_scale, network.bias, network.shifts], _LEVEL_RATE),
    ]
    optimiser = torch.optim.AdamW([{"params": weights} for weights, _ in groups], fused=True)
    done = 0
    if checkpoint.is_file():
        done, weights, moments = torch.load(checkpoint, network.device, weights_only=True)
        network.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(moments)
    saved = time.monotonic()
    for step in track(range(done, stage.steps), "Training the adapter"):
        # Seeded by the step, a resumed run draws what an unbroken one would.
        rng = np.random.default_rng([*seed, step])
        torch.manual_seed(int(rng.integers(2**32)))
        share = min((step + 1) / (_WARM_UP * stage.steps + 1), 1 - step / stage.steps)
        for group, (_, rate) in zip(optimiser.param_groups, groups, strict=True):
            group["lr"] = share * rate
        _find_gradients(network, stage, rng)
        optimiser.step()
        if step + 1 == stage.steps or time.monotonic() - saved >= _SECONDS_BETWEEN_CHECKPOINTS:
            with atomic_path(checkpoint) as draft, draft.open("wb") as file:
                torch.save((step + 1, network.learnt(), optimiser.state_dict()), file)
            saved = time.monotonic()
            if not sys.stderr.isatty():
                print(f"Adapter: step {step + 1:,} of {stage.steps:,}.", file=sys.stderr)


def _find_gradients(network: Network, stage: Stage, rng: np.random.Generator) -> None:
    """On a CPU, two halves side by side are quicker than threads that meet after each operation."""
    parts = 2 if network.device.type == "cpu" else 1
    weights = list(network.learnt().values())

    def gradients(batch: Batch) -> tuple[torch.Tensor, ...]:
        torch.set_num_threads(max(cores() // parts, 1))
        return torch.autograd.grad(_loss(network, batch, stage.contrast) / parts, weights)

    batches = [draw_batch(scaled(stage.drills, 1 / parts), rng) for _ in range(parts)]
    for weight, *of_parts in zip(weights, *map_on_cores(gradients, batches), strict=True):
        weight.grad = torch.stack(of_parts).sum(0)
    torch.nn.utils.clip_grad_norm_(weights, 1.0)


def _loss(network: Network, batch: Batch, contrast: float) -> torch.Tensor:
    families, targets, sources, weights = (
        torch.from_numpy(array).to(network.device)
        for array in (batch.families, batch.targets, batch.sources, batch.weights)
    )
    (pairs, vectors), similarity = network.read_pairs(batch.sequences), network.similarity()
    logits = pairs @ similarity[:, :-1].T + similarity[:, -1]
    counted = ~targets.isnan() * weights[:, None].float() * targets.new_tensor(_OUTPUT_WEIGHTS)
    loss = (
        functional.binary_cross_entropy_with_logits(
            logits + network.shifts[sources], targets.nan_to_num(), counted, reduction="sum"
        )
        / weights.sum().clamp(min=1).float()
    )
    if vectors is not None and batch.contrasted.any():
        asking = torch.from_numpy(np.flatnonzero(batch.contrasted.repeat(2))).to(network.device)
        partners = asking ^ 1
        kin = (families[asking, None] == families).scatter(1, partners[:, None], False)
        cosines = (vectors[asking] @ vectors.T).masked_fill(kin, -torch.inf)
        loss += contrast * functional.cross_entropy(_CONTRAST_SCALE * cosines, partners)
    return loss
