import csv
import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import samestory
from samestory.errors import InputError, SamestoryError

pytest.importorskip("sentence_transformers", reason="needs the papers extra")

from safetensors.numpy import load_file, save_file
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from samestory.evaluation.labels import read_labelled_pairs
from samestory.models.folder import save_folder
from samestory.models.forest.groups import Group
from samestory.models.forest.reranker import Calibration
from samestory.models.pretrained import load_sentence_encoder
from samestory.training.calibration import calibrate
from samestory.training.forest.embedding_cache import embed_texts
from samestory.training.forest.fitting import Forests, as_arrays
from samestory.training.forest.run import Settings, fit_reranker
from samestory.training.rated_pairs import join_ratings

TOWNS = ["Bergen", "Porto", "Lyon", "Graz", "Gdansk", "Malaga", "Ghent", "Turin", "Leeds", "Brno"]
EVENTS = ["Fire destroys a school in {}", "Bus drivers strike in {}", "Floods close roads in {}"]
FIRE, STRIKE = ({"title": event.format("Oslo")} for event in EVENTS[:2])
WITHOUT_PYTORCH = """
from importlib.machinery import PathFinder
find, absent = PathFinder.find_spec, ("torch", "transformers", "sentence_transformers")
PathFinder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
from samestory.cli.main import main
main()
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Raters for whom one kind of event is one story, wherever it happens."""
    folder, rng = tmp_path_factory.mktemp("rated"), random.Random(0)
    articles, rows = [], ["id1,id2,Overall,fold"]
    for number in range(60):
        events = rng.choices(EVENTS, k=2)
        for side, event, town in zip("ab", events, rng.sample(TOWNS, 2), strict=True):
            articles.append(json.dumps({"id": f"{number}{side}", "title": event.format(town)}))
        rows.append(f"{number}a,{number}b,{1.2 if events[0] == events[1] else 3.8},{number % 2}")
    (folder / "articles.jsonl").write_text("\n".join(articles))
    (folder / "pairs.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def rated(data):
    labels = read_labelled_pairs(data / "pairs.csv")
    return join_ratings(labels, samestory.read(data / "articles.jsonl"))[0]


@pytest.fixture
def lexical(tmp_path):
    return Settings(Group.LEX, regressor=True, encoder="unused", cache=tmp_path / "cache", seed=0)


def test_the_command_writes_a_folder_that_stands_alone(run_command, data, tiny_encoder, tmp_path):
    encoder, folder = shutil.copytree(tiny_encoder, tmp_path / "encoder"), tmp_path / "model"
    inputs = ["--pairs", data / "pairs.csv", "--articles", data / "articles.jsonl"]
    options = ["--encoder", encoder, "--cache-dir", tmp_path / "cache", "--no-cache", "-o", folder]
    done = run_command("train", "forest", *inputs, *options)
    assert done.returncode == 0, done.stderr
    assert not (tmp_path / "cache").exists()
    assert done.stdout in (folder / "README.md").read_text(encoding="utf-8")
    assert "60 pairs in 2 folds; 0 have a date" in done.stdout
    assert "| LEX+EMB | 1.000 | 1.000 |" in done.stdout
    assert {path.suffix for path in folder.rglob("*.*")} <= {".json", ".md", ".safetensors", ".txt"}

    shutil.rmtree(encoder)
    model = samestory.load_model(shutil.move(folder, tmp_path / "moved"))
    same = samestory.compare(FIRE, {"title": EVENTS[0].format("Rome")}, model=model)
    other = samestory.compare(FIRE, STRIKE, model=model)
    assert (same.score, other.score) == (1, 4)
    assert same.probability > 0.8 > 0.2 > other.probability
    assert other.dimensions == samestory.compare(FIRE, STRIKE).dimensions


def test_a_pair_gets_one_result_in_any_order_or_batch(rated, lexical, tiny_encoder, example_rows):
    noisy = [replace(pair, overall=1 + number % 4) for number, pair in enumerate(rated)]
    reranker, _ = fit_reranker(
        noisy, replace(lexical, features=Group.ALL, encoder=str(tiny_encoder))
    )
    articles = [
        samestory.Article("", row["title"], text=row.get("text", "")) for row in example_rows
    ]
    for together, article in zip(reranker.read(articles), articles, strict=True):
        assert together.vectors == pytest.approx(reranker.read([article])[0].vectors, abs=5e-3)

    save_folder(folder := lexical.cache.with_name("model"), reranker, "")
    model, left = samestory.load_model(folder), np.arange(len(articles) - 1)
    batch = model.encode(articles).score(left, left + 1)
    assert len(set(batch.overall)) > 10
    for row in left:
        alone = model.encode(articles[row : row + 2]).score(np.array([1]), np.array([0]))
        expected = (batch.overall[row], batch.probability[row])
        assert (*alone.overall, *alone.probability) == pytest.approx(expected, abs=0.05)


def test_texts_are_embedded_together_and_never_padded(rated, lexical, tiny_encoder):
    reranker, _ = fit_reranker(
        rated, replace(lexical, features=Group.EMB, encoder=str(tiny_encoder))
    )
    masks = []
    reranker.encoder[-1].register_forward_hook(
        lambda _, __, out: masks.append(out["attention_mask"])
    )
    titles = {event.format(town) for event in EVENTS for town in TOWNS}
    reranker.read([samestory.Article(title=title) for title in titles])
    assert sum(map(len, masks)) == len(titles) > 2 * len(masks)
    assert all(mask.all() for mask in masks)


def test_only_embeddings_need_pytorch(data, tmp_path):
    def without_pytorch(*arguments):
        command = [sys.executable, "-c", WITHOUT_PYTORCH, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)

    inputs, model = [data / "pairs.csv", "--articles", data / "articles.jsonl"], tmp_path / "model"
    train = ["train", "forest", "--pairs", *inputs, "-o", model]
    assert "needs the 'papers' extra" in without_pytorch(*train).stderr
    done = without_pytorch(*train, "--features", "LEX")
    assert done.returncode == 0, done.stderr
    done = without_pytorch("score", *inputs, "--model", model, "-o", tmp_path / "scores.csv")
    assert done.returncode == 0, done.stderr
    assert len((tmp_path / "scores.csv").read_text(encoding="utf-8").splitlines()) == 61


def test_a_lexical_regressor_scores_and_groups(run_command, rated, lexical, data, tmp_path):
    save_folder(folder := tmp_path / "model", fit_reranker(rated, lexical)[0], "")
    inputs = [data / "pairs.csv", "--articles", data / "articles.jsonl"]
    run_command("score", *inputs, "--model", folder, "-o", tmp_path / "scores.csv")
    rows = csv.DictReader((tmp_path / "scores.csv").read_text(encoding="utf-8-sig").splitlines())
    found = [float(row["Overall"]) for row in rows]
    assert found == pytest.approx([pair.overall for pair in rated], abs=0.1)
    one, two, three = samestory.cluster([FIRE, STRIKE, FIRE], model=folder).labels
    assert one == three != two


@pytest.mark.parametrize(("recipe", "option"), [("forest", "--encoder"), ("stack", "--english")])
def test_an_empty_name_for_a_model_is_refused(run_command, data, tmp_path, recipe, option):
    inputs = ["--pairs", data / "pairs.csv", "--articles", data / "articles.jsonl"]
    done = run_command("train", recipe, *inputs, option, "", "-o", tmp_path / "model")
    assert done.returncode == 2
    assert "It needs a name" in done.stderr


def test_the_date_alone_needs_dates(rated, lexical):
    with pytest.raises(InputError, match="no pair has one"):
        fit_reranker(rated, replace(lexical, features=Group.DATE))


def test_a_damaged_folder_is_refused(rated, lexical, tmp_path):
    save_folder(folder := tmp_path / "model", fit_reranker(rated, lexical)[0], "")
    arrays = load_file(folder / "trees.safetensors")
    save_file(arrays | {"left": np.zeros_like(arrays["left"])}, folder / "trees.safetensors")
    with pytest.raises(InputError, match="damaged: its trees"):
        samestory.load_model(folder)
    (folder / "forest.json").write_text("{}")
    with pytest.raises(InputError, match=r"damaged.*features"):
        samestory.load_model(folder)


@pytest.fixture
def noise():
    rng = np.random.default_rng(0)
    features = rng.integers(8, size=(300, 4)).astype(np.float32)
    features[rng.random(300) < 0.3, 0] = np.nan
    return features, rng.choice([1.0, 2.0, 4.0], 300)


def test_the_arrays_predict_as_scikit_learn_does(noise):
    features, gold = noise
    unseen = np.concatenate([features + 0.5, features[:, ::-1]])
    regressor = RandomForestRegressor(10, random_state=0).fit(features, gold)
    assert as_arrays(regressor).predict(unseen)[0] == pytest.approx(regressor.predict(unseen))
    classifier = RandomForestClassifier(10, random_state=0).fit(features, gold.astype(int) - 1)
    overall, expected = as_arrays(classifier).predict(unseen)
    assert np.array_equal(overall, classifier.predict(unseen) + 1)
    assert expected == pytest.approx(classifier.predict_proba(unseen) @ [1, 2, 4])


def test_cross_validation_is_seeded_and_sees_no_fold_that_it_scores(noise):
    folds = np.arange(300) % 2
    first, again, other = (
        Forests(False, seed).cross_validate(*noise, folds)[0] for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert np.mean(first == noise[1]) < 0.45


def test_calibration_recovers_a_known_curve_and_bears_one_sided_ratings():
    rng = np.random.default_rng(0)
    expected = rng.uniform(1, 4, 5000)
    chance = 1 / (1 + np.exp(2 * expected - 4))
    curve = Calibration(*calibrate(expected, np.where(rng.random(5000) < chance, 1.0, 4.0)))
    assert curve.probability(expected) == pytest.approx(chance, abs=0.03)
    one_sided = Calibration(*calibrate(np.full(30, 4.0), np.full(30, 4.0)))
    assert one_sided.probability(expected).max() < 0.5


def test_embedding_resumes_and_never_takes_another_encoders_vectors(tiny_encoder, tmp_path):
    encoder, texts = load_sentence_encoder(tiny_encoder), [f"Bus {n}" for n in range(400)]
    whole, batches = embed_texts(texts, encoder, tmp_path / "whole"), []

    def interrupt_once(module, inputs, outputs):
        batches.append(len(outputs["sentence_embedding"]))
        if len(batches) == 2:
            raise KeyboardInterrupt

    encoder[-1].register_forward_hook(interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        embed_texts(texts, encoder, tmp_path)
    resumed = embed_texts(texts * 2, encoder, tmp_path)
    assert len(texts) < sum(batches) == len(texts) + batches[1]
    assert all(np.array_equal(whole[text], resumed[text]) for text in texts)

    next(encoder.parameters()).data.neg_()
    assert not np.allclose(embed_texts(texts, encoder, tmp_path)["Bus 1"], whole["Bus 1"])


def test_a_damaged_cache_is_named(tiny_encoder, tmp_path):
    encoder = load_sentence_encoder(tiny_encoder)
    embed_texts(["Bus"], encoder, tmp_path)
    [path] = tmp_path.iterdir()
    path.write_text("not a database" * 10)
    with pytest.raises(SamestoryError, match=path.name):
        embed_texts(["Bus"], encoder, tmp_path)
