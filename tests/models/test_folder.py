import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import samestory
from samestory.models.folder import built_in_folder, built_in_model, check_destination, save_folder

RELEASED = Path(__file__).with_name("release_0_1_0")
CASES = Path(__file__).parents[2] / "benchmarks" / "cases" / "development.jsonl"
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


def test_a_fast_model_of_0_1_0_scores_much_as_it_did():
    """The folder has that release's scoring network, and its scores of the undated cases."""
    lines = CASES.read_text(encoding="utf-8").splitlines()
    pairs = [[case[side] | {"published": None} for side in "ab"] for case in map(json.loads, lines)]
    before = np.array(json.loads((RELEASED / "scores.json").read_bytes()), float)
    after = np.array([result.score for result in samestory.score(pairs, model=RELEASED)], float)
    assert np.nanmean(np.abs(after - before)) < 0.15
    assert not np.allclose(
        after, [result.score or np.nan for result in samestory.score(pairs)], atol=0.3
    )
    assert len(set(samestory.cluster(PAIR[:1] * 2, model=RELEASED).labels)) == 1


def test_an_accurate_model_of_0_1_0_weighs_its_old_terms_as_it_did(tmp_path):
    pytest.importorskip("ctranslate2", reason="needs the accurate extra")
    from samestory.models.accurate.reading import TERM_NAMES

    folder = shutil.copytree(built_in_folder("accurate"), tmp_path / "model")
    shutil.copy(RELEASED / "join.safetensors", folder)
    (folder / "model.json").write_text('{"format": 1, "recipe": "accurate"}')
    join, old = samestory.load_model(folder).reranker.join, load_file(folder / "join.safetensors")
    assert (join.terms[:, :10] == old["terms"]).all()
    assert (join.terms[:, TERM_NAMES.index("costs")] == -1).all()
    assert join.adaptation.shape[1] - len(TERM_NAMES) == old["adaptation"].shape[1] - 10
