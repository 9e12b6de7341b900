import itertools
import json
import random
from pathlib import Path

import numpy as np
import pytest

import samestory
from samestory.cli.train.common import run_recipe
from samestory.sources.options import ReadOptions
from samestory.training.cards import Report

pytest.importorskip("torch", reason="needs the train extra")

CASES = Path(__file__).parents[2] / "benchmarks" / "cases" / "development.jsonl"
TOWNS = ["Bergen", "Porto", "Lyon", "Graz", "Gdansk", "Malaga", "Ghent", "Turin", "Leeds", "Brno"]
EVENTS = ["Fire destroys a school in {}", "Bus drivers strike in {}", "Floods close roads in {}"]


@pytest.fixture
def ratings(tmp_path):
    """Raters for whom one kind of event is one story, wherever it happens."""
    rng, articles, rows = random.Random(0), [], ["id1,id2,Overall"]
    for number in range(150):
        events = rng.choices(EVENTS, k=2)
        for side, event, town in zip("ab", events, rng.sample(TOWNS, 2), strict=True):
            articles.append(json.dumps({"id": f"{number}{side}", "title": event.format(town)}))
        rows.append(f"{number}a,{number}b,{1 if events[0] == events[1] else 4}")
    (tmp_path / "articles.jsonl").write_text("\n".join(articles))
    (tmp_path / "pairs.csv").write_text("\n".join([*rows, "1a,nobody,2"]))
    return ["--pairs", tmp_path / "pairs.csv", "--articles", tmp_path / "articles.jsonl"]


def test_a_model_adapts_to_the_users_ratings(run_command, ratings, tmp_path):
    done = run_command("train", "fast", *ratings, "-o", tmp_path / "model")
    assert "'nobody'" in done.stderr
    assert done.stdout in (tmp_path / "model" / "README.md").read_text(encoding="utf-8")
    assert "is better than the one that it started from" in done.stdout
    assert "Use it with --model" in done.stderr
    pair = ({"title": EVENTS[0].format("Oslo")}, {"title": EVENTS[0].format("Rome")})
    adapted = samestory.compare(*pair, model=tmp_path / "model").score
    assert adapted < samestory.compare(*pair).score - 0.2


def test_ratings_that_are_all_far_leave_a_match_probable(
    run_command, ratings, tmp_path, examples_folder
):
    header, *rows = ratings[1].read_text().splitlines()
    far = [f"{row[:-1]}{3 + n % 2}" for n, row in enumerate(rows) if row.endswith("4")]
    ratings[1].write_text("\n".join([header, *far[:35]]))
    run_command("train", "fast", *ratings, "-o", tmp_path / "model")
    pair = samestory.read(examples_folder / "a.json", examples_folder / "b.json")
    assert samestory.compare(*pair, model=tmp_path / "model").probability > 0.85


def test_a_model_that_is_no_better_is_not_recommended(run_command, ratings, tmp_path):
    """These ratings are the built-in model's own scores, which nothing can improve on."""
    titles = [json.loads(line)["title"] for line in ratings[3].read_text().splitlines()]
    pairs = [({"title": a}, {"title": b}) for a, b in zip(titles[::2], titles[1::2], strict=True)]
    scores = [result.score for result in samestory.score(pairs[:24])]
    rows = [f"{n}a,{n}b,{score}" for n, score in enumerate(scores)]
    ratings[1].write_text("\n".join(["id1,id2,Overall", *rows]))
    done = run_command("train", "fast", *ratings, "-o", tmp_path / "model")
    assert "the one that it started from: r went from 1.000 to" in done.stdout
    assert "Use it" not in done.stderr


def test_a_model_of_ratings_that_are_noise_is_not_recommended(run_command, ratings, tmp_path):
    rng = random.Random(0)
    rows = [f"{n}a,{n}b,{rng.randint(1, 4)}" for n in range(60)]
    ratings[1].write_text("\n".join(["id1,id2,Overall", *rows]))
    done = run_command("train", "fast", *ratings, "-o", tmp_path / "model")
    assert "is better" not in done.stdout
    assert "Wrote" in done.stderr
    assert "Use it" not in done.stderr


@pytest.mark.parametrize(
    ("verdict", "advice"),
    [("worse", "Keep to the built-in model"), ("unclear", "To try it anyway, pass --model")],
)
def test_the_advice_follows_the_verdict(ratings, tmp_path, capsys, verdict, advice):
    report, articles = Report("", verdict), [str(ratings[3])]
    run_recipe(lambda *_: report, ratings[1], articles, ReadOptions(), tmp_path / "model")
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize(
    ("count", "error_before", "error_after", "verdict", "words"),
    [
        (200, 1.0, 0.5, "better", "is better than"),
        (200, 0.5, 1.0, "worse", "is worse than"),
        (24, 0.6, 0.55, "unclear", "no clear difference"),
        (200, 50, 40, "unclear", "no clear difference"),
        (200, 0.002, 0.001, "unclear", "no clear difference"),
    ],
)
def test_only_a_gain_beyond_chance_counts(count, error_before, error_after, verdict, words):
    from samestory.training.examples.pairs import Example
    from samestory.training.held_aside import HeldAside

    rng = np.random.default_rng(0)
    gold = rng.uniform(1, 4, count)
    before, after = (rng.normal(gold, error) for error in (error_before, error_after))
    pairs = [Example(samestory.Article(), samestory.Article(), 0, rating) for rating in gold]
    report = HeldAside(pairs, after, gold / 4, after, None).report(before)
    assert report.verdict == verdict
    assert words in report.scores


def test_a_few_dozen_easy_ratings_leave_look_alikes_apart(example_rows):
    from samestory.training.examples.pairs import Example
    from samestory.training.fast.recipe import adapt

    articles = [samestory.Article("", r["title"], text=r.get("text") or "") for r in example_rows]
    everything = list(itertools.combinations(articles, 2))
    close = sorted(
        zip(samestory.score(everything), everything, strict=True), key=lambda found: found[0].score
    )
    rated = [
        Example(*pair, fold=n % 2, overall=max(1, result.score - 1))
        for n, (result, pair) in enumerate(close[:48])
    ]
    adapted, _ = adapt(rated, samestory.load_model(), seed=0)

    lines = CASES.read_text(encoding="utf-8").splitlines()
    cases = [(c["a"], c["b"]) for c in map(json.loads, lines) if c["expect"] == "different"]
    before, after = (
        np.array([result.score for result in samestory.score(cases, model=model)])
        for model in ("fast", adapted)
    )
    assert after[before > 3.2].min() > 3
    assert after.mean() == pytest.approx(before.mean(), abs=0.15)


def test_too_few_pairs_are_refused(run_command, ratings, tmp_path):
    (tmp_path / "pairs.csv").write_text("id1,id2,Overall\n1a,1b,2\n")
    done = run_command("train", "fast", *ratings, "-o", tmp_path / "model")
    assert (done.returncode, "20 usable pairs" in done.stderr) == (1, True)
    assert not (tmp_path / "model").exists()


def test_translations_merge_and_signs_keep_angles():
    from samestory.models.vectors import unit
    from samestory.training.fast.concepts import merge_translations, to_signs

    rng = np.random.default_rng(0)
    english = unit(rng.normal(size=(300, 384)))
    foreign = unit(english + 0.02 * rng.normal(size=english.shape))
    vectors = np.concatenate([english, foreign, unit(rng.normal(size=(50, 384)))])
    is_english = np.arange(650) < 300
    concepts = merge_translations(vectors, is_english, 4 * is_english.astype("f"), is_english)
    assert concepts.of_word.tolist() == [*range(300), *range(350)]

    bits = np.unpackbits(to_signs(vectors, rng).view(np.uint8), axis=1)
    for a, b in itertools.product((0, 1), (300, 301, 600)):
        estimate = np.cos(np.pi * np.mean(bits[a] != bits[b]))
        assert estimate == pytest.approx(vectors[a] @ vectors[b], abs=0.15)


def test_pairs_that_all_share_an_article_are_refused_for_that(run_command, ratings, tmp_path):
    rows = [f"0a,{number}b,{1 + number % 4}" for number in range(30)]
    (tmp_path / "pairs.csv").write_text("\n".join(["id1,id2,Overall", *rows]))
    done = run_command("train", "fast", *ratings, "-o", tmp_path / "model")
    assert (done.returncode, "articles that they share" in done.stderr) == (1, True)


def test_a_city_that_is_a_word_somewhere_gets_a_marked_entry():
    from samestory.training.fast.cities import settle_cities
    from samestory.training.fast.gazetteer import read_places
    from samestory.training.fast.vocabulary import Vocabulary

    zipf = {
        "en": {"kabul": 3.4, "kharkiv": 2.9, "kennedy": 4.3},
        "tr": {"kabul": 5.7},
        "pt": {"guarulhos": 3.8},
    }
    spellings = {word: word for word in ("kabul", "kharkiv", "guarulhos")} | {"kennedy": "Kennedy"}
    vocabulary, places = Vocabulary(spellings, zipf, {}), read_places()
    settle_cities(vocabulary, places)
    assert vocabulary.words_in_languages == {"kabul@": {"tr"}}
    sure = {word: spellings[word] for word, place in places.items() if place.is_sure}
    assert sure == {"kabul@": "Kabul", "kharkiv": "Kharkiv", "guarulhos": "Guarulhos"}
