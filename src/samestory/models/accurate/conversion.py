"""Downloads the encoder, merges the adapter into it, and writes it for CTranslate2."""

from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter
from transformers import AutoTokenizer

from samestory.models.accurate.adapter import Adapter
from samestory.models.pretrained import REVISIONS, load_pretrained


class _Merging(TransformersConverter):  # type: ignore[misc]
    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter.base, revision=REVISIONS.get(adapter.base))
        self._adapter = adapter

    def load_model(self, model_class: Any, name: str, **options: Any) -> Any:
        model = load_pretrained(model_class.from_pretrained, name, **options)
        for layer, module in model.encoder.named_modules():
            if isinstance(module, torch.nn.Linear):
                module.weight.data += torch.from_numpy(self._adapter.change_of(layer))
        return model


def convert(adapter: Adapter, folder: Path) -> None:
    """In 8-bit integers, which run five times as fast as floats on a CPU."""
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, adapter.base)
    _Merging(adapter).convert(str(folder), quantization="int8")
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
