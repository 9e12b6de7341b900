"""The encoders as they are trained: frozen, with a low-rank adapter on each linear layer."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch.nn import Parameter, functional
from transformers import AutoModel

from samestory.errors import InputError
from samestory.models.accurate.adapter import Adapter
from samestory.models.accurate.passages import side_by_side
from samestory.models.outputs import OUTPUTS
from samestory.models.pretrained import best_device, has_bfloat16, load_pretrained, mixed_precision
from samestory.training.accurate.packing import pack

_GAIN = 2
_MOST_SOURCES = 16


class Network(torch.nn.Module):
    rank: ClassVar[int]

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
        if self.encoder.config.model_type != "bert":
            raise InputError(f"The encoder must be a BERT, and '{base}' is not.")
        layers = r"encoder\..*\.(query|key|value|dense)"
        inject_adapter_in_model(
            LoraConfig(r=self.rank, lora_alpha=_GAIN * self.rank, target_modules=layers),
            self.encoder,
        )
        for weight in self.encoder.parameters():
            weight.data = weight.data.float() if weight.requires_grad else weight.data
        for _, layer in self._adapted_layers():
            layer.cast_input_dtype_enabled = False  # autocast would only cast it back
        # Drawing dropout's random numbers takes a CPU as long as the rest of a step.
        self.encoder.train(not on_cpu)
        self.emphasis = Parameter(torch.zeros(OUTPUTS, self.encoder.config.hidden_size))
        self.log_scale = Parameter(torch.zeros(OUTPUTS, 1))
        self.bias = Parameter(torch.zeros(OUTPUTS, 1))
        self.shifts = Parameter(torch.zeros(_MOST_SOURCES, 1))
        self.to(self.device)

    def forward(
        self, sequences: Sequence[list[int]], sides: Sequence[list[int]] = ()
    ) -> torch.Tensor:
        """The mean of each sequence's states, at unit length."""
        tokens, positions, owners = (torch.from_numpy(a).to(self.device) for a in pack(sequences))
        types = torch.from_numpy(pack(sides).tokens) if sides else torch.zeros_like(tokens)
        apart = owners[:, None, :, None] != owners[:, None, None, :]
        with mixed_precision(self.device):
            states = self.encoder(
                input_ids=tokens,
                position_ids=positions,
                token_type_ids=types.to(self.device),
                attention_mask=apart.to(self.encoder.dtype) * -1e4,
            ).last_hidden_state.float()
        sums = states.new_zeros(len(sequences) + 1, states.shape[-1])
        return functional.normalize(sums.index_add(0, owners.ravel(), states.flatten(0, 1))[:-1])

    def similarity(self) -> torch.Tensor:
        """As `Adapter.similarity`."""
        raise NotImplementedError

    def read_pairs(self, sequences: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor | None]:
        """A vector for each pair of a batch, and one for each side where there are such."""
        raise NotImplementedError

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


class Siamese(Network):
    """Reads each side alone. Untrained, its logits are 8 * (cosine - 0.55)."""

    rank = 16

    def similarity(self) -> torch.Tensor:
        scale = 8 * self.log_scale.exp()
        return torch.cat([scale * (1 + self.emphasis), self.bias - 0.55 * scale], 1)

    def read_pairs(self, sequences: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        vectors = self(sequences)
        return vectors[::2] * vectors[1::2], vectors


class Cross(Network):
    """Reads the openings of both sides as one sequence."""

    rank = 12

    def similarity(self) -> torch.Tensor:
        return torch.cat([20 * self.log_scale.exp() * self.emphasis, self.bias], 1)

    def read_pairs(self, sequences: list[list[int]]) -> tuple[torch.Tensor, None]:
        joined = map(side_by_side, sequences[::2], sequences[1::2])
        return self(*zip(*joined, strict=True)), None
