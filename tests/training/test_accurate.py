import itertools
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import samestory

pytest.importorskip("peft", reason="needs the train extra")

import torch

from samestory.article import Article
from samestory.errors import SamestoryError
from samestory.models.accurate import encoder as encoding
from samestory.models.accurate.encoder import Encoder, Tokens
from samestory.models.accurate.passages import MOST_TOKENS, passages_of, side_by_side
from samestory.models.accurate.reading import TERMS, Findings
from samestory.models.folder import built_in_model, save_folder
from samestory.models.outputs import LINK, OUTPUTS, OVERALL
from samestory.sources.objects import to_articles
from samestory.training.accurate import curriculum, recipe, tuning
from samestory.training.accurate.drills import scaled
from samestory.training.accurate.joining import Observed, adapt_join
from samestory.training.accurate.networks import Cross, Siamese
from samestory.training.accurate.packing import pack
from samestory.training.examples.corpora import Corpora, Story
from samestory.training.examples.pairs import Example
from samestory.training.fast import curriculum as fast_curriculum


def short_stage(drills, steps, rate, contrast=0):
    return tuning.Stage(scaled(drills, 0.2), 3, 0.02, contrast)


@pytest.fixture(scope="module", autouse=True)
def private_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "user_cache_path", lambda name: folder)
        yield


@pytest.fixture(scope="module")
def stories(examples_folder):
    found = samestory.cluster(samestory.read(examples_folder / "articles.jsonl"))
    articles = {a.id: a for a in samestory.read(examples_folder / "articles.jsonl")}
    return [[articles[member.id] for member in story.articles] for story in found]


@pytest.fixture(scope="module")
def rated(stories):
    articles = [(number, a) for number, story in enumerate(stories) for a in story]
    pairs = list(itertools.combinations(articles, 2))
    rng = random.Random(0)
    return [
        Example(a, b, rng.randrange(2), 1.0 if one == other else 4.0)
        for (one, a), (other, b) in pairs
        if one == other or rng.random() < 0.1
    ]


@pytest.fixture(scope="module")
def corpora(stories):
    def in_every_fold():
        return [
            Story([replace(a, extra={"variant": "eng"}) for a in story], fold, f"{fold} {number}")
            for fold in (1, 4)
            for number, story in enumerate(stories[:4])
        ]

    articles = [article for story in stories for article in story]
    grouped = [in_every_fold() for _ in range(6)]
    return Corpora(Path(), *grouped, articles, in_every_fold(), [], [], [])


@pytest.fixture(scope="module")
def trained(rated, corpora, tiny_encoder, tmp_path_factory):
    """The whole recipe, on a tiny encoder and with few steps."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(curriculum, "Stage", short_stage)
        patch.setattr(recipe, "SCORING", replace(recipe.SCORING, steps=60))
        patch.setattr(fast_curriculum, "_corpus_plan", lambda *_: ())
        checkpoints = tmp_path_factory.mktemp("checkpoints")
        return recipe.train_anew(
            rated, corpora, built_in_model(), str(tiny_encoder), 0, checkpoints
        )


@pytest.fixture(scope="module")
def folder(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("accurate")
    save_folder(folder, trained[0], "card")
    return folder


@pytest.fixture(scope="module")
def stages(rated, corpora, trained):
    tokenizer = trained[0].transformers.siamese.tokenizer
    made = curriculum.make_curriculum(rated, corpora, built_in_model().reader, tokenizer, 0)
    return [short_stage(**vars(stage)) for stage in made.for_siamese()[:-1]]


def test_packing_keeps_every_sequence_whole():
    rng = np.random.default_rng(0)
    for count in (1, 2, 7, 60):
        sequences = [rng.integers(1, 99, rng.integers(1, 40)).tolist() for _ in range(count)]
        tokens, positions, owners = pack(sequences)
        for number, sequence in enumerate(sequences):
            assert tokens[owners == number].tolist() == sequence
            assert positions[owners == number].tolist() == list(range(len(sequence)))
            assert (owners == number).any(axis=1).sum() == 1
    assert np.mean(owners == count) < 0.15


def test_a_passage_is_the_headline_and_the_start_of_the_body(trained):
    tokenizer = trained[0].transformers.siamese.tokenizer
    long, bare = Article(title="ship", text="people " * 900), Article(title="ship")
    long, bare = passages_of([long, bare], tokenizer)
    assert len(long.tokens()) == MOST_TOKENS
    assert long.tokens(0) == long.tokens()[:3] == bare.tokens()


def test_the_held_out_pairs_are_in_no_drill(stages):
    assert all(4 not in drill.folds for drill in stages[0].drills)
    assert all(0 not in drill.folds for drill in stages[1].drills[:3])
    assert all(drill.pairs for drill in stages[1].drills[:3])


@pytest.mark.parametrize("kind", [Siamese, Cross])
def test_the_converted_encoder_reads_as_the_trained_one(kind, stories, tiny_encoder):
    network = kind(str(tiny_encoder))
    for weight in network.learnt().values():
        torch.nn.init.normal_(weight, std=0.1, generator=torch.Generator().manual_seed(0))
    encoder = Encoder(network.to_adapter())
    sequences = [passage.tokens() for passage in passages_of(stories[0][:4], encoder.tokenizer)]
    if kind is Cross:
        converted = encoder.vectors([Tokens(*side_by_side(*sequences[:2]))])
    else:
        converted = encoder.vectors(list(map(Tokens, sequences[:2]))).prod(0, keepdims=True)
    with torch.no_grad():
        learnt, untrained = (
            each.eval().read_pairs(sequences)[0][:1].cpu().numpy()
            for each in (network, kind(str(tiny_encoder)))
        )
    assert np.abs(converted - learnt).max() < np.abs(untrained - learnt).max() / 5


def test_a_killed_run_resumes_to_the_same_adapter(stages, tiny_encoder, monkeypatch, tmp_path):
    unbroken = tuning.train_adapter(Siamese, str(tiny_encoder), stages, 0, tmp_path / "unbroken")
    steps, find_gradients = itertools.count(1), tuning._find_gradients

    def dying_once(*arguments):
        if next(steps) == 5:
            raise KeyboardInterrupt
        find_gradients(*arguments)

    monkeypatch.setattr(tuning, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(tuning, "_find_gradients", dying_once)
    with pytest.raises(KeyboardInterrupt):
        tuning.train_adapter(Siamese, str(tiny_encoder), stages, 0, tmp_path / "killed")
    resumed = tuning.train_adapter(Siamese, str(tiny_encoder), stages, 0, tmp_path / "killed")
    assert (resumed.digest(), next(steps)) == (unbroken.digest(), 8)
    other_seed = tuning.train_adapter(Siamese, str(tiny_encoder), stages, 1, tmp_path / "killed")
    assert other_seed.digest() != unbroken.digest()


def test_a_pair_scores_the_same_in_any_order_and_batch(folder, example_rows):
    articles = list(to_articles(example_rows))
    left, right = np.random.default_rng(0).integers(len(articles), size=(2, 30))
    together = samestory.load_model(folder).encode(articles).score(left, right)
    for number in range(0, 30, 6):
        alone = samestory.load_model(folder).encode(
            [articles[right[number]], articles[left[number]]]
        )
        scores = alone.score(np.array([0]), np.array([1]))
        assert scores.overall[0] == together.overall[number]
        assert scores.dimensions[0].tolist() == together.dimensions[number].tolist()


def test_the_recipe_reports_on_the_first_fold_alone(trained, rated):
    held_aside = trained[1]
    assert len(held_aside.pairs) == sum(pair.fold == 0 for pair in rated)
    assert np.corrcoef(held_aside.overall, [pair.overall for pair in held_aside.pairs])[0, 1] > 0.5


def test_joining_anew_keeps_the_adapters(trained, rated, corpora):
    in_the_gate = [replace(pair, fold=4) for pair in rated]
    joined, _ = recipe.refit_join(in_the_gate, corpora, trained[0], built_in_model(), seed=1)
    assert joined.adapters == trained[0].adapters
    assert not np.allclose(joined.join.terms, trained[0].join.terms)


def test_adapting_follows_the_users_ratings_and_leaves_the_links(trained, rated):
    base = trained[0]
    contrary = [replace(pair, overall=5 - pair.overall) for pair in rated]
    adapted, held_aside, before = recipe.adapt(contrary, base, built_in_model())
    gold = [pair.overall for pair in contrary]
    assert (
        np.corrcoef(before, gold)[0, 1] < -0.5 < 0.5 < np.corrcoef(held_aside.overall, gold)[0, 1]
    )
    assert not adapted.join.adaptation[LINK].any()


def test_adapting_does_not_let_the_transformers_lift_a_plain_pair():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(200, OUTPUTS, TERMS))
    follows_the_passages = (terms[..., 1] > 0).astype(np.float32)
    products, zeros = np.zeros((200, 4), np.float32), np.zeros(200)
    observed = Observed(terms, products, zeros, follows_the_passages, zeros)
    join = adapt_join(observed, recipe.even_join(4))
    taken_in = np.zeros((2, OUTPUTS, TERMS))
    taken_in[..., 0], taken_in[..., 1] = -2, 9
    findings = Findings(taken_in, products[:2], np.array([0.0, 1.0]))
    unclear, plain = (join.logits(findings) - recipe.even_join(4).logits(findings))[:, OVERALL]
    assert plain < unclear / 4


def test_a_store_keeps_working_with_the_model(folder, example_rows, tmp_path):
    with samestory.Store(tmp_path / "news.db", model=folder) as store:
        store.add(example_rows[:20])
    with samestory.Store(tmp_path / "news.db") as store:
        store.add(example_rows[20:])
        assert store.search(example_rows[0])


def test_a_missing_encoder_is_named_and_leaves_no_half_made_copy(trained, tmp_path):
    with pytest.raises(SamestoryError, match="absent"):
        Encoder(replace(trained[0].adapters[0], base=str(tmp_path / "absent")), tmp_path)
    assert not any(path.is_dir() for path in tmp_path.iterdir())
