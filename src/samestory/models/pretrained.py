"""Loads Hugging Face models by name or folder, quietly, onto the best device."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import torch
from safetensors import SafetensorError

from samestory.errors import SamestoryError

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

Loaded = TypeVar("Loaded")

LABSE = "sentence-transformers/LaBSE"
REVISIONS = {LABSE: "836121a0533e5664b21c7aacc5d22951f2b8b25b"}
"""The shipped adapters and lexicon fit these very weights, whatever is uploaded later."""


class UnavailableModelError(SamestoryError):
    """A pretrained model is neither a folder nor a name that can be downloaded."""


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    """For training: bfloat16, on the devices that have it."""
    # cuDNN would plan its attention anew for every length of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def load_pretrained(load: Callable[..., Loaded], name: str | Path, **options: Any) -> Loaded:
    """Call a loader such as `AutoModel.from_pretrained` on a model's name or folder."""
    _quieten_libraries()
    if name in REVISIONS:
        options["revision"] = REVISIONS[str(name)]
    try:
        return load(str(name), **options)
    except (OSError, ValueError, SafetensorError) as error:
        if Path(name).is_dir():
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise SamestoryError(f"The model in {name} cannot be loaded: {cause}.") from error
        raise UnavailableModelError(
            f"The model '{name}' is not a folder, and could not be downloaded from Hugging Face. "
            "Check its name and the connection."
        ) from error


def load_sentence_encoder(name: str | Path) -> "SentenceTransformer":
    """In float32 and ready to encode, on the best device."""
    from sentence_transformers import SentenceTransformer

    encoder = load_pretrained(
        SentenceTransformer, name, device=str(best_device()), model_kwargs={"dtype": torch.float32}
    )
    encoder.eval()
    return encoder


def _quieten_libraries() -> None:
    from huggingface_hub.utils import logging as hub_logging
    from transformers.utils import logging as transformers_logging

    hub_logging.set_verbosity(logging.ERROR)
    transformers_logging.set_verbosity(logging.ERROR)
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    # Above INFO, `encode` also draws no bar.
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
