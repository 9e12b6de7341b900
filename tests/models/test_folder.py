import json
import shutil

import pytest

import samestory
from samestory.models.folder import built_in_folder, built_in_model, check_destination, save_folder

PAIR = ("Storm closes the port of Bergen", "Bergen harbour shut by gales")


def test_a_saved_model_scores_as_before(tmp_path):
    save_folder(tmp_path / "model", built_in_model(), "card")
    assert samestory.compare(*PAIR, model=tmp_path / "model") == samestory.compare(*PAIR)


def test_a_missing_newer_or_damaged_model_is_named(tmp_path):
    with pytest.raises(samestory.InputError, match="no model"):
        samestory.load_model(tmp_path)
    folder = shutil.copytree(built_in_folder("fast"), tmp_path / "model")
    (folder / "head.safetensors").write_bytes(b"cut short")
    with pytest.raises(samestory.InputError, match="damaged"):
        samestory.load_model(folder)
    (folder / "model.json").write_text(json.dumps({"format": 99, "recipe": "fast"}))
    with pytest.raises(samestory.InputError, match="newer"):
        samestory.load_model(folder)


def test_training_does_not_write_over_other_files(tmp_path):
    (tmp_path / "README.md").write_text("my notes")
    with pytest.raises(samestory.InputError, match="not a model"):
        check_destination(tmp_path)


def test_training_refuses_another_tools_model_and_a_path_through_a_file(tmp_path):
    (tmp_path / "model.json").write_text('{"format": "layers-model"}')
    with pytest.raises(samestory.InputError, match="is not a model"):
        check_destination(tmp_path)
    with pytest.raises(samestory.InputError, match="is not a folder"):
        check_destination(tmp_path / "model.json" / "new")
    check_destination(tmp_path / "new" / "deeper")
    (tmp_path / "model.json").write_text('{"format": 1, "recipe": "fast"}')
    check_destination(tmp_path)
