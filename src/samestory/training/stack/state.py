"""Where a member's fine-tuning stands, and the checkpoint that keeps it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from samestory.models.stack.siamese import Siamese


@dataclass
class State:
    network: Siamese
    optimiser: torch.optim.Optimizer
    step: int = 0
    history: list[float] = field(default_factory=list)
    """Pearson's r on the validation pairs at each check."""
    best: dict[str, torch.Tensor] = field(default_factory=dict)
    """The weights at the check with the highest r."""

    def record(self, r: float) -> None:
        if not self.history or r > max(self.history):
            self.best = {name: weight.clone() for name, weight in self._weights().items()}
        self.history.append(r)

    def take_best(self) -> None:
        for name, weight in self._weights().items():
            weight.copy_(self.best[name])

    def save(self, path: Path) -> None:
        groups = {"weights": self._weights(), "best": self.best}
        groups |= self.optimiser.state_dict()["state"]
        tensors = {
            f"{group}/{name}": tensor.contiguous()
            for group, named in groups.items()
            for name, tensor in named.items()
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        save_file(tensors, draft, {"position": json.dumps([self.step, self.history])})
        draft.replace(path)

    def restore(self, path: Path) -> None:
        groups: dict[str, dict[str, torch.Tensor]] = {"best": {}}
        with safe_open(path, "pt") as file:
            self.step, self.history = json.loads(file.metadata()["position"])
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/", 1)
                # A copy lets go of the file, which the next checkpoint replaces.
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        weights, self.best = groups.pop("weights"), groups.pop("best")
        for name, weight in self._weights().items():
            weight.copy_(weights[name])
        moments = {int(number): named for number, named in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})

    def _weights(self) -> dict[str, torch.Tensor]:
        return {name: weight.detach() for name, weight in self.network.named_parameters()}
