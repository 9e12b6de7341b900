"""A model is a folder: `model.json` says what it is, and `README.md` is its card."""

import json
import os
from functools import cache
from importlib import import_module
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any, cast

from safetensors import SafetensorError

from samestory.errors import InputError
from samestory.extras import require_extra
from samestory.models.fast.model import FastModel
from samestory.models.fast.upgrade import upgraded
from samestory.models.protocol import Model
from samestory.models.reranker import Reranker

BUILT_IN = ("fast", "accurate")
FORMAT = 2
MANIFEST = "model.json"
CARD = "README.md"
CHECKPOINTS = "checkpoints"
"""Where, in its model folder, an unfinished training run keeps what it needs to resume."""
_EXTRA_OF_RECIPE = {"accurate": "accurate", "forest": "forest", "stack": "papers"}


def load_model(name: str | Path = "fast") -> Model:
    """The built-in model `fast` or `accurate`, or one in a folder that `samestory train` wrote."""
    return _built_in(name) if name in BUILT_IN else load_folder(Path(name))


def built_in_folder(recipe: str) -> Path:
    return Path(__file__).parent / recipe / "built_in"


def built_in_model() -> FastModel:
    return cast(FastModel, _built_in("fast"))


@cache
def _built_in(recipe: str) -> Model:
    return load_folder(built_in_folder(recipe))


def load_folder(folder: Path) -> Model:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"There is no model '{folder}'. Name 'fast', 'accurate', or a folder that "
            "`samestory train` wrote."
        )
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        recipe = manifest["recipe"]
        if manifest["format"] > FORMAT or recipe not in ("fast", *_EXTRA_OF_RECIPE):
            raise InputError(f"{folder} was written by a newer samestory. Upgrade to use it.")
        if recipe != "fast":
            return _load_cascade(folder, recipe)
        if manifest["format"] == 1:
            return upgraded(folder, built_in_model())
        return FastModel.load(folder)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"The model in {folder} is damaged: it lacks {error}.") from error
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise InputError(f"The model in {folder} is damaged: {error}.") from error


def _load_cascade(folder: Path, recipe: str) -> Model:
    require_extra(_EXTRA_OF_RECIPE[recipe], f"The model '{recipe}'")
    from samestory.models.cascade import CascadeModel

    reranker = import_module(f"samestory.models.{recipe}.reranker").load_reranker(folder)
    return CascadeModel(built_in_model(), reranker)


def check_destination(folder: Path) -> None:
    """Refuse, before any training, a folder that cannot be written or holds other files."""
    in_use = folder.is_file() or any(path.name != CHECKPOINTS for path in folder.glob("*"))
    if in_use and not _is_model(folder):
        raise InputError(f"{folder} exists and is not a model. Name a new or empty folder.")
    target = folder.absolute()
    nearest = next(path for path in (target, *target.parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{folder} cannot be written: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{folder} cannot be written: permission denied.")


def _is_model(folder: Path) -> bool:
    """Other tools also write a `model.json`, so its name is not enough."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(manifest, dict) and {"format", "recipe"} <= manifest.keys()


def save_folder(folder: Path, model: FastModel | Reranker[Any], card: str) -> None:
    """An earlier model in the folder stays as it was until the new one is whole."""
    (folder / CHECKPOINTS).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder / CHECKPOINTS) as temporary:
        draft = Path(temporary)
        model.save(draft)
        (draft / CARD).write_text(card, encoding="utf-8")
        (draft / MANIFEST).write_text(json.dumps({"format": FORMAT, "recipe": model.recipe}) + "\n")
        for path in sorted(draft.iterdir(), key=lambda path: path.name == MANIFEST):
            if (folder / path.name).is_dir():
                rmtree(folder / path.name)
            path.replace(folder / path.name)
    rmtree(folder / CHECKPOINTS, ignore_errors=True)
