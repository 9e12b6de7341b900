"""Translates with a model that is on this machine already. It never downloads one."""

import os
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from samestory.models.translation.opus import OPUS_MT, opus_model

if TYPE_CHECKING:
    from samestory.models.translation.translator import Translator

_SETTING = "SAMESTORY_TRANSLATOR"
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_MODELS_KEPT = 8
_TRANSLATING = Lock()


def translate_if_installed(texts: Sequence[str], language: str) -> list[str]:
    """The texts in English; none of them if no translator for the language is installed."""
    name = os.environ.get(_SETTING) or OPUS_MT
    if name == "none" or not all(map(find_spec, ("torch", "transformers", "sentencepiece"))):
        return []
    name = opus_model(language) if name == OPUS_MT else name.replace("{lang}", language)
    folder = name if Path(name).is_dir() else _in_hub_cache(name)
    with _TRANSLATING:
        return _translator(folder).translate(texts, language) if folder else []


def _in_hub_cache(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(name, file) for file in _WEIGHTS]
    except ValueError:  # a folder's path, which is no name on the hub
        return None
    folders = (Path(file).parent for file in found if isinstance(file, str))
    return next((str(folder) for folder in folders if (folder / "config.json").exists()), None)


@lru_cache(_MODELS_KEPT)
def _translator(folder: str) -> "Translator":
    from samestory.models.translation.translator import Translator
    from samestory.sources.web.options import DownloadOptions

    # Nothing goes to disk, so no headline outlives an article that is removed from a store.
    return Translator(folder, DownloadOptions(cache=False))
