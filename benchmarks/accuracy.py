"""Measures a built-in model's accuracy, with MiniLM and TF-IDF beside it.

Needs the `train` and `bench` extras. On two cores the whole takes about ten minutes for `fast`.
For `accurate`, `body_cv` trains the adapters, which takes about an hour more.
"""

import argparse
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import torch
from measures import (
    bcubed_f1,
    hard_cases,
    look_alikes_merged,
    partly_overlapping,
    read,
    scores_of,
    undated,
)
from peers import load_minilm, text_of
from platformdirs import user_cache_path
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.feature_extraction.text import TfidfVectorizer

import samestory
from samestory.evaluation.labels import read_labelled_pairs
from samestory.evaluation.metrics import calibration_error, pearson, pearson_interval, score_pairs
from samestory.evaluation.stories import score_stories
from samestory.models.cascade import CascadeModel
from samestory.training.accurate.recipe import train_anew
from samestory.training.examples.corpora import read_corpora
from samestory.training.examples.pairs import as_examples
from samestory.training.fast.curriculum import SCORING, make_datasets
from samestory.training.fast.recipe import cross_validate
from samestory.training.held_aside import HeldAside
from samestory.training.rated_pairs import join_ratings

CASES = Path(__file__).with_name("cases")
minilm = cache(load_minilm)


def text(article: samestory.Article) -> str:
    return text_of({name: getattr(article, name) for name in ("title", "description", "text")})


def minilm_cosines(pairs) -> np.ndarray:
    texts = sorted({text(article) for pair in pairs for article in pair})
    vectors = dict(zip(texts, minilm().encode(texts, normalize_embeddings=True), strict=True))
    return np.array([vectors[text(a)] @ vectors[text(b)] for a, b in pairs])


def labelled(data: Path, pairs: str, articles: str):
    known = {str(article.id): article for article in read(data / "semeval" / articles)}
    labels = read_labelled_pairs(data / "semeval" / pairs)
    sides = [tuple(known.get(id_, samestory.Article()) for id_ in label.ids) for label in labels]
    return labels, sides, np.array([label.overall for label in labels])


@cache
def minilm_on_bodies(data: Path) -> tuple[float, np.ndarray]:
    """Its r, and the line that maps its cosine to the 1-4 scale."""
    _, sides, gold = labelled(data, "body_pairs.csv", "train_articles.jsonl.gz")
    cosines = minilm_cosines(sides)
    return pearson(-cosines, gold), np.polyfit(cosines, gold, 1)


def held_aside(data: Path, model) -> HeldAside:
    """`fast` is trained without each fold of every set in turn, `accurate` without fold 0 only."""
    labels = read_labelled_pairs(data / "semeval" / "train_pairs.csv")
    articles = read(data / "semeval" / "train_articles.jsonl.gz")
    rated, corpora = as_examples(join_ratings(labels, articles)[0]), read_corpora(data)
    if isinstance(model, CascadeModel):
        base, checkpoints = (
            model.reranker.adapters[0].base,
            user_cache_path("samestory") / "adapters",
        )
        return train_anew(rated, corpora, model.fast, base, 0, checkpoints)[1]
    datasets = make_datasets(rated, corpora, model.reader, np.random.default_rng(0))
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    aside = cross_validate(rated, datasets, model.reader, SCORING, seed=0)
    torch.set_num_threads(threads)
    return aside


def body_cv(data: Path, model, peers: bool) -> None:
    labels, _, gold = labelled(data, "body_pairs.csv", "train_articles.jsonl.gz")
    aside = held_aside(data, model)
    rated = aside.pairs
    if isinstance(model, CascadeModel):
        labels = [label for label in labels if label.fold == 0]
        gold = np.array([label.overall for label in labels])
    row_of = {frozenset((str(pair.a.id), str(pair.b.id))): n for n, pair in enumerate(rated)}
    rows = np.array([row_of.get(frozenset(label.ids), -1) for label in labels])
    scores = np.where(rows >= 0, aside.overall[rows], model.mean_score)
    low, high = pearson_interval(scores, gold)
    print(f"Body CV: r {pearson(scores, gold):.4f} ({low:.3f} to {high:.3f}), {len(gold)} pairs")
    first = np.array([label.fold == 0 for label in labels])
    print(f"  Fold 0 alone: r {pearson(scores[first], gold[first]):.3f}")
    print(f"  Micro F1 of the four classes: {score_pairs(scores, gold).micro_f1:.3f}")
    if peers:
        print(f"  MiniLM: {minilm_on_bodies(data)[0]:.3f}")
    crossing = np.array([label.lang1 != label.lang2 for label in labels])
    for name, part in (("German-English", crossing), ("one language", ~crossing)):
        found, false = (np.mean(scores[part & kind] < 2.5) for kind in (gold <= 2, gold >= 3))
        r = pearson(scores[part], gold[part])
        print(f"  {name}: r {r:.3f}; below 2.5: {found:.0%} rated 1-2, {false:.0%} rated 3-4")
    errors = (
        calibration_error(aside.probability[rows[rows >= 0]], gold[rows >= 0] < 2.5),
        calibration_error(aside.probability, np.array([pair.overall < 2.5 for pair in rated])),
    )
    print("  Calibration error: {:.3f} on these, {:.3f} on all rated pairs".format(*errors))


def titles(data: Path, model, peers: bool) -> None:
    labels, sides, gold = labelled(data, "test_pairs.csv", "test_titles.jsonl.gz")
    scores = scores_of(sides, model)
    print(f"Official test, titles only: r {pearson(scores, gold):.4f}")
    if peers:
        print(f"  MiniLM: {pearson(-minilm_cosines(sides), gold):.3f}")
    languages = np.array([f"{label.lang1}-{label.lang2}" for label in labels])
    for name in sorted(set(languages)):
        part = languages == name
        found, false = (np.mean(scores[part & kind] < 2.5) for kind in (gold <= 2, gold >= 3))
        r = pearson(scores[part], gold[part])
        print(f"  {name}: r {r:.3f}; below 2.5: {found:.0%} rated 1-2, {false:.0%} rated 3-4")


def stories(data: Path, model, peers: bool) -> None:
    for name in ("allsides-test", "ecbplus-test", "allsides-leads-test", "shootings-test"):
        dated = read(data / "stories" / f"{name}.jsonl.gz")
        articles, gold = undated(dated), [article.extra["story"] for article in dated]
        print(f"{name}: B-cubed F1 {bcubed_f1(articles, gold, model):.3f}")
        if name == "shootings-test":
            print(f"  With dates: {bcubed_f1(dated, gold, model):.3f}")
        if name == "ecbplus-test":
            shares = look_alikes_merged(articles, model)
            print(
                "  Pairs of a topic below 2.5: {:.1%} of two events, {:.1%} of one".format(*shares)
            )
        if peers:
            texts = [text(article) for article in articles]
            tfidf = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)
            for peer, vectors in (("TF-IDF", tfidf.toarray()), ("MiniLM", minilm().encode(texts))):
                tree = linkage(1 - _cosines(vectors), "average")
                cuts = (fcluster(tree, at, "distance") for at in np.arange(0.1, 0.95, 0.025))
                best = max(score_stories(cut.tolist(), gold).bcubed.f1 for cut in cuts)
                print(f"  {peer} with average linkage, tuned on this set: {best:.3f}")


def _cosines(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].clip(None, 1)


def languages(data: Path, model, peers: bool) -> None:
    articles = read(data / "stories" / "ntrex-test.jsonl.gz")
    found = samestory.cluster(articles, model=model).labels
    gold = [article.extra["story"] for article in articles]
    print(f"ntrex-test: B-cubed F1 {score_stories(found, gold).bcubed.f1:.3f}")
    placed = list(zip(articles, gold, found, strict=True))
    original = {story: label for a, story, label in placed if a.extra["variant"] == "eng"}
    joined = defaultdict(list)
    for article, story, label in placed:
        if article.lang != "en":
            joined[article.lang].append(label is not None and label == original[story])
    for low, high in ((0.9, 1.01), (0.7, 0.9), (0.4, 0.7), (0, 0.4)):
        names = sorted(name for name, each in joined.items() if low <= np.mean(each) < high)
        print(f"  {low:.0%} or more join the English original: {len(names)}:", *names)

    print("Partly overlapping passages that score below 2.5 (one document; two documents):")
    for variant in ("eng", "zho-CN", "spa", "arb", "rus", "hin", "jpn"):
        pairs, same = partly_overlapping(articles, variant)
        results = {"samestory": scores_of(pairs, model)}
        if peers:
            results["MiniLM"] = np.polyval(minilm_on_bodies(data)[1], minilm_cosines(pairs))
        for name, scores in results.items():
            near = scores < 2.5
            print(
                f"  eng-{variant}, {name}: {near[same].mean():.0%}; {near[~same].mean():.1%};"
                f" mean score of one document {scores[same].mean():.2f}"
            )


def feeds(data: Path, model, peers: bool) -> None:
    articles = read(data / "stream" / "feeds-2026.jsonl.gz")
    days = defaultdict(list)
    for article, story in zip(
        articles, samestory.cluster(articles, model=model).labels, strict=True
    ):
        if story is not None and article.published:
            days[story].append(article.published.timestamp() / 86_400)
    long = sum(len(found) for found in days.values() if np.ptp(found) >= 6) / len(articles)
    grouped = sum(len(found) for found in days.values() if len(found) > 1) / len(articles)
    print(f"feeds-2026: {long:.1%} in stories of six days or more; {grouped:.1%} not alone")


def cases(data: Path, model, peers: bool) -> None:
    for path in sorted([*data.parent.glob("cases/[ep]*s.jsonl"), *CASES.glob("*.jsonl")]):
        if path.exists():
            count, *wrong = hard_cases(path, model)
            for command, kinds in zip(("compare", "cluster"), wrong, strict=True):
                print(f"{path.name}, {command}: {count - len(kinds)} of {count}; wrong:", *kinds)


PARTS = {part.__name__: part for part in (body_cv, titles, stories, languages, feeds, cases)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of public data.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--model", default="fast")
    parser.add_argument("--no-peers", action="store_true")
    given = parser.parse_args()
    for part in given.only:
        PARTS[part](given.data, samestory.load_model(given.model), not given.no_peers)
