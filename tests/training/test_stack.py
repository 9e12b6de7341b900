import json
import random
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

pytest.importorskip("sentence_transformers", reason="needs the papers extra")

import torch
from sklearn.linear_model import ElasticNet, Lasso, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import samestory
from samestory.article import Article
from samestory.cli.main import app
from samestory.errors import InputError, SamestoryError
from samestory.evaluation.metrics import calibration_error, pearson
from samestory.models.stack.members import MEMBERS
from samestory.models.stack.siamese import Siamese
from samestory.models.stack.stacker import Stacker
from samestory.models.translation.translator import Translator
from samestory.training.calibration import calibrate
from samestory.training.rated_pairs import RatedPair
from samestory.training.stack import tuning
from samestory.training.stack.recipe import plan_courses, train
from samestory.training.stack.run import train_stack
from samestory.training.stack.settings import Settings, StackerName, Tuning
from samestory.training.stack.split import split
from samestory.training.stack.stackers import cross_validate, fit_stacker

TOPICS = [("earthquake", "Erdbeben"), ("ship", "Schiff"), ("people", "Menschen")]


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAMESTORY_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def whole(tmp_path_factory, examples_folder, tiny_encoder, tiny_translator):
    """The folder of all fourteen members, and what the command printed."""
    folder = tmp_path_factory.mktemp("stack") / "model"
    arguments = [
        *("--pairs", examples_folder / "pairs.csv"),
        *("--articles", examples_folder / "articles.jsonl"),
        *("--multilingual", tiny_encoder, "--english", tiny_encoder),
        *("--translator", tiny_translator, "--epochs", 1, "--checks-per-epoch", 1, "-o", folder),
    ]
    done = CliRunner().invoke(app, ["train", "stack", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0
    return folder, done.stdout


@pytest.fixture
def pairs():
    """Words that share no spelling mean the same, which only training can teach."""
    rng, rated = random.Random(0), []
    for _ in range(60):
        one = rng.choice(TOPICS)
        other = rng.choice([one, rng.choice(TOPICS)])
        a, b = Article(title=one[0], lang="en"), Article(title=other[1], lang="de")
        rated.append(RatedPair(a, b, 0, 1.0 if one == other else 4.0, ()))
    return rated


@pytest.fixture
def settings(tiny_encoder):
    quick = Tuning(learning_rate=0.01, batch_size=8, checks_per_epoch=1)
    return Settings(("T",), str(tiny_encoder), tuning=quick, checkpoint_minutes=0)


@pytest.fixture
def course(pairs, settings):
    return plan_courses(split(pairs, 0), settings, Translator())[0]


def test_every_member_and_stacker_trains_and_is_reported(whole):
    folder, printed = whole
    assert len(MEMBERS) == 14
    assert all(f"| member {name} |" in printed for name in MEMBERS)
    assert all(f"| stacker {name}" in printed for name in StackerName)
    assert printed in (folder / "README.md").read_text(encoding="utf-8")
    tokens = json.loads((folder / "stack.json").read_text())["tokens"]
    assert tokens == {name: 512 if name in ("B", "Bt") else 256 for name in MEMBERS}
    suffixes = {path.suffix for path in folder.rglob("*") if path.is_file()}
    assert suffixes == {".json", ".md", ".safetensors"}


def test_a_pair_scores_the_same_in_any_order_and_batch(whole, example_rows):
    rows = example_rows[:5]
    together = list(samestory.score([(rows[0], row) for row in rows], model=whole[0]))
    alone = samestory.compare(rows[3], rows[0], model=whole[0])
    expected = (together[3].score, together[3].probability)
    assert (alone.score, alone.probability) == pytest.approx(expected, abs=1e-3)
    assert alone.dimensions == samestory.compare(rows[3], rows[0]).dimensions
    assert len({result.score for result in together}) > 1


def test_a_trained_stack_keeps_no_translation_on_the_disk(
    whole, phrase_book, tmp_path, monkeypatch
):
    monkeypatch.setenv("SAMESTORY_CACHE", str(tmp_path))
    first, second, _ = phrase_book
    samestory.compare(first, second, model=shutil.copytree(whole[0], tmp_path / "model"))
    assert not (tmp_path / "translations").exists()


def test_a_folder_that_lacks_a_member_is_called_damaged(whole, tmp_path):
    shutil.copytree(whole[0], tmp_path / "model", ignore=shutil.ignore_patterns("T"))
    with pytest.raises(InputError, match="damaged"):
        samestory.load_model(tmp_path / "model")


def test_a_stack_learns_the_ratings_and_loads_as_it_was(pairs, settings, tmp_path):
    train_stack(pairs, replace(settings, members=("T", "TD")), tmp_path, "")
    model = samestory.load_model(tmp_path)
    same = samestory.compare({"title": "ship"}, {"title": "Schiff"}, model=model)
    other = samestory.compare({"title": "ship"}, {"title": "Erdbeben"}, model=model)
    assert same.score < 1.5 < 3.5 < other.score
    assert other.probability < 0.2 < 0.8 < same.probability


def test_a_stopped_run_resumes_to_the_same_model(pairs, settings, tmp_path, monkeypatch, capsys):
    settings = replace(settings, members=("T", "TD"))
    unbroken = train(pairs, settings, tmp_path / "unbroken")
    learn, steps = tuning._learn, iter(range(18 + 8))

    def stopping(*arguments):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        learn(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tuning, "_learn", stopping)
        train(pairs, settings, tmp_path / "stopped")
    resumed = train(pairs, settings, tmp_path / "stopped")
    told = capsys.readouterr().err
    assert "T: already trained" in told
    assert "TD: resuming after step 8 of 18" in told
    assert np.array_equal(resumed.cosines, unbroken.cosines)


def test_other_pairs_or_settings_start_anew(pairs, settings, tmp_path, capsys):
    settings = replace(settings, tuning=replace(settings.tuning, epochs=1))
    train(pairs, settings, tmp_path)
    train([replace(pairs[0], overall=2.0), *pairs[1:]], settings, tmp_path)
    train(pairs, replace(settings, tuning=replace(settings.tuning, s_min=0.0)), tmp_path)
    assert "already trained" not in capsys.readouterr().err


def test_the_best_check_is_kept_and_not_the_last(course, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tuning, "_SECONDS_BETWEEN_LINES", 0)
    opposite = [5 - rating for rating in course.validation.ratings]
    course = replace(course, validation=replace(course.validation, ratings=opposite))
    network, history = tuning.fine_tune(course, tmp_path / "checkpoint")
    assert max(history) > history[-1]
    kept = pearson(-course.validation.cosines(network), np.array(opposite))
    assert kept == pytest.approx(max(history), abs=0.002)
    assert "Member T: step 18 of 18" in capsys.readouterr().err


def test_a_batch_in_several_passes_learns_the_same(course, tmp_path, monkeypatch):
    monkeypatch.setattr(Siamese, "train", lambda network: network.encoder.eval() and network)
    course = replace(course, tuning=replace(course.tuning, epochs=1))
    at_once, _ = tuning.fine_tune(course, tmp_path / "checkpoint")
    monkeypatch.setattr(tuning, "_TOKENS_IN_A_CPU_PASS", 70)
    in_parts, _ = tuning.fine_tune(course, tmp_path / "checkpoint")
    expected = course.validation.cosines(at_once)
    assert course.validation.cosines(in_parts) == pytest.approx(expected, abs=1e-3)


def test_a_missing_base_model_stops_the_run_before_any_training(pairs, settings, tmp_path):
    settings = replace(settings, members=("T", "Tt"), english=str(tmp_path / "absent"))
    with pytest.raises(SamestoryError, match="absent"):
        train(pairs, settings, tmp_path / "checkpoints")
    assert not (tmp_path / "checkpoints").exists()


@pytest.mark.parametrize("option", [("--members", "T,X"), ("--s-min", "nan"), ("--epochs", "0")])
def test_a_bad_option_is_wrong_usage(option):
    arguments = ["train", "stack", "--pairs", "p.csv", "--articles", "a.csv", "-o", "m", *option]
    assert CliRunner().invoke(app, arguments).exit_code == 2


def test_the_papers_targets_and_schedule():
    assert tuning.wanted_cosines([1, 2.5, 4], -0.1).tolist() == pytest.approx([1, 0.45, -0.1])
    rates = [tuning.learning_rate(step, 100, Tuning()) for step in (0, 9, 55, 99)]
    assert rates == pytest.approx([2e-6, 2e-5, 1e-5, 2e-5 / 90])


def test_the_joining_layer_starts_as_xavier_says(tiny_encoder):
    torch.manual_seed(0)
    network = Siamese(tiny_encoder, fields=3, tokens=9999)
    assert network.joiner.weight.shape == (32, 96)
    assert network.joiner.weight.std().item() == pytest.approx((2 / (32 + 96)) ** 0.5, rel=0.05)
    assert network.embed([("ship " * 2000, "a", "b")]).shape == (1, 32)


@pytest.mark.parametrize(
    ("given", "original", "english"),
    [
        ({"title": "t", "description": "d", "text": "b"}, "tdb", "TDB"),
        ({"title": "t", "text": "b"}, "tbb", "TBB"),
        ({"description": "d", "text": "b"}, "ddb", "DDB"),
        ({"title": "t"}, "ttt", "TTT"),
        ({"title": "t", "text": "b", "extra": {"description_en": "e"}}, "tbb", "TeB"),
    ],
)
def test_missing_fields_are_filled(given, original, english):
    def translate(texts, _):
        return [text.upper() for text in texts]

    articles = [Article(lang="tr", **given)]
    assert MEMBERS["TDB"].texts(articles, translate) == [tuple(original)]
    assert MEMBERS["TDBt"].texts(articles, translate) == [tuple(english)]


def test_the_split_keeps_a_fifth_of_each_stratum():
    sizes = {("en", 1): 50, ("en", 3): 25, ("de", 1): 10, ("tr", 2): 1}
    pairs = [
        RatedPair(Article(n, lang=lang), Article(lang="en"), 0, whole + n / 100, ())
        for (lang, whole), size in sizes.items()
        for n in range(size)
    ]
    training, validation = split(pairs, seed=0)
    assert sorted(map(id, training + validation)) == sorted(map(id, pairs))
    counts = Counter((pair.a.lang, int(pair.overall)) for pair in validation)
    assert all(abs(counts[stratum] - size / 5) < 1 for stratum, size in sizes.items())
    assert validation == split(pairs, seed=0)[1] != split(pairs, seed=1)[1]


def noisy_cosines(pairs):
    rng = np.random.default_rng(0)
    ratings = rng.uniform(1, 4, pairs)
    return 1 - ratings[:, None] / 4 + rng.normal(0, 0.15, (pairs, 3)), ratings


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("lasso", Lasso(0.005)),
        ("ridge", Ridge()),
        ("elasticnet", ElasticNet(0.01)),
        ("svr", SVR()),
        ("knn", KNeighborsRegressor(10)),
        ("mlp", MLPRegressor(hidden_layer_sizes=[10] * 3, learning_rate_init=0.03, random_state=0)),
    ],
)
def test_a_stored_stacker_predicts_as_scikit_learn_does(name, reference, tmp_path):
    cosines, ratings = noisy_cosines(150)
    fit_stacker(StackerName(name), cosines[:100], ratings[:100], 0).save(tmp_path / "stacker")
    reference = make_pipeline(StandardScaler(), reference).fit(cosines[:100], ratings[:100])
    predicted = Stacker.load(tmp_path / "stacker").predict(cosines[100:])
    assert predicted == pytest.approx(reference.predict(cosines[100:]).clip(1, 4))
    assert pearson(predicted, ratings[100:]) > max(
        pearson(-c, ratings[100:]) for c in cosines[100:].T
    )


def test_the_probability_is_calibrated_even_where_all_ratings_agree():
    cosines, ratings = noisy_cosines(2000)
    scores = cross_validate(StackerName.RIDGE, cosines, ratings, 0)
    slope, intercept = calibrate(scores[:1000], ratings[:1000])
    probability = 1 / (1 + np.exp(-slope * scores[1000:] - intercept))
    assert calibration_error(probability, ratings[1000:] < 2.5) < 0.04
    assert 1 < sum(calibrate(np.ones(4), np.ones(4))) < 3
