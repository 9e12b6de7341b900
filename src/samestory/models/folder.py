"""A model is a folder: `model.json` says what it is, and `README.md` is its card."""

import json
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors import SafetensorError

from samestory.errors import InputError
from samestory.models.fast.model import FastModel
from samestory.models.protocol import Model

FORMAT = 1
MANIFEST = "model.json"
CARD = "README.md"
BUILT_IN = Path(__file__).parent / "fast" / "built_in"


def load_model(name: str | Path = "fast") -> Model:
    """The built-in model `fast`, or the model in a folder that `samestory train` wrote."""
    return built_in_model() if name == "fast" else load_folder(Path(name))


@cache
def built_in_model() -> FastModel:
    return load_folder(BUILT_IN)


def load_folder(folder: Path) -> FastModel:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"There is no model '{folder}'. Name 'fast', or a folder that `samestory train` wrote."
        )
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT or manifest["recipe"] != "fast":
            raise InputError(f"{folder} was written by a newer samestory. Upgrade to use it.")
        return FastModel.load(folder)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"The model in {folder} is damaged: it lacks {error}.") from error
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise InputError(f"The model in {folder} is damaged: {error}.") from error


def check_destination(folder: Path) -> None:
    """Refuse, before any training, a folder that cannot be written or holds other files."""
    if folder.exists() and not _is_model(folder) and (folder.is_file() or any(folder.iterdir())):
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


def save_folder(folder: Path, model: FastModel, card: str) -> None:
    """An earlier model in the folder stays as it was until the new one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as temporary:
        draft = Path(temporary)
        model.save(draft)
        (draft / CARD).write_text(card, encoding="utf-8")
        (draft / MANIFEST).write_text(json.dumps({"format": FORMAT, "recipe": "fast"}) + "\n")
        for file in sorted(draft.iterdir()):
            file.replace(folder / file.name)
