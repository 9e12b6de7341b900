"""The encoder as it is trained: frozen, with a low-rank adapter on each of its linear layers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch.nn import Parameter, functional
from transformers import AutoModel

from samestory.errors import InputError
from samestory.models.accurate.adapter import Adapter
from samestory.models.outputs import OUTPUTS
from samestory.models.pretrained import best_device, has_bfloat16, load_pretrained, mixed_precision
from samestory.training.accurate.packing import pack

_RANK = 16
_GAIN = 2
_MOST_SOURCES = 16
# An untrained encoder's cosine starts as the logit 8 * (cosine - 0.55).
_SCALE, _MIDDLE = 8.0, 0.55
_FIRST_POSITION = {"bert": 0, "xlm-roberta": 2}


class Siamese(torch.nn.Module):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.base, self.device = base, best_device()
        on_cpu = self.device.type == "cpu"
        self.encoder = load_pretrained(
            AutoModel.from_pretrained,
            base,
            dtype=torch.bfloat16 if has_bfloat16(self.device) else torch.float32,
            attn_implementation="eager" if on_cpu else "sdpa",
        )
        if self.encoder.config.model_type not in _FIRST_POSITION:
            raise InputError(f"The encoder must be a BERT or an XLM-R, and '{base}' is neither.")
        layers = r"encoder\..*\.(query|key|value|dense)"
        inject_adapter_in_model(
            LoraConfig(r=_RANK, lora_alpha=_GAIN * _RANK, target_modules=layers), self.encoder
        )
        for weight in self.encoder.parameters():
            weight.data = weight.data.float() if weight.requires_grad else weight.data
        for _, layer in self._adapted_layers():
            layer.cast_input_dtype_enabled = False  # autocast would only cast it back
        # Drawing dropout's random numbers takes a CPU as long as the rest of a step.
        self.encoder.train(not on_cpu)
        self.emphasis = Parameter(torch.zeros(OUTPUTS, self.encoder.config.hidden_size))
        self.log_scale = Parameter(torch.full((OUTPUTS,), np.log(_SCALE)))
        self.bias = Parameter(torch.zeros(OUTPUTS))
        self.shifts = Parameter(torch.zeros(_MOST_SOURCES, 1))
        self.to(self.device)

    def forward(self, sequences: Sequence[list[int]]) -> torch.Tensor:
        """The mean of each sequence's states, at unit length."""
        tokens, positions, owners = (torch.from_numpy(a).to(self.device) for a in pack(sequences))
        apart = owners[:, None, :, None] != owners[:, None, None, :]
        with mixed_precision(self.device):
            states = self.encoder(
                input_ids=tokens,
                position_ids=positions + _FIRST_POSITION[self.encoder.config.model_type],
                token_type_ids=torch.zeros_like(tokens),
                attention_mask=apart.to(self.encoder.dtype) * -1e4,
            ).last_hidden_state.float()
        sums = states.new_zeros(len(sequences) + 1, states.shape[-1])
        return functional.normalize(sums.index_add(0, owners.ravel(), states.flatten(0, 1))[:-1])

    def similarity(self) -> torch.Tensor:
        """As `Adapter.similarity`."""
        scale = self.log_scale.exp()[:, None]
        return torch.cat([scale * (1 + self.emphasis), self.bias[:, None] - scale * _MIDDLE], 1)

    def learnt(self) -> dict[str, Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def to_adapter(self) -> Adapter:
        factors = {name: weight.detach().cpu().half().numpy() for name, weight in self._factors()}
        return Adapter(self.base, factors, self.similarity().detach().cpu().numpy())

    def _factors(self) -> Iterator[tuple[str, torch.Tensor]]:
        for name, layer in self._adapted_layers():
            yield f"{name}.up", _GAIN * layer.lora_B["default"].weight
            yield f"{name}.down", layer.lora_A["default"].weight

    def _adapted_layers(self) -> list[tuple[str, Any]]:
        modules = self.encoder.encoder.named_modules()
        return [(name, module) for name, module in modules if isinstance(module, LoraLayer)]
