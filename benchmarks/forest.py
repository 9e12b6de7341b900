"""Redoes the TMA paper's tables on the rated pairs that have both texts.

Needs the `papers` extra. The embeddings are kept in the cache, so only the first run is long.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from samestory.cli.train.forest import DEFAULT_ENCODER
from samestory.evaluation.labels import read_labelled_pairs
from samestory.evaluation.metrics import calibration_error, pearson, score_pairs
from samestory.models.forest.groups import Group
from samestory.progress import showing_progress
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles
from samestory.sources.web.cache import cache_root
from samestory.training.forest.run import Settings, fit_reranker
from samestory.training.forest.tables import Study
from samestory.training.rated_pairs import join_ratings


def main(data: Path, encoder: str, seeds: int, output: Path | None) -> None:
    labels = read_labelled_pairs(data / "semeval" / "body_pairs.csv")
    # With their dates, which are one of the paper's features.
    articles = read_articles(
        [data / "semeval" / "train_articles.jsonl.gz"], ReadOptions(offline=True)
    )
    rated, left_out = join_ratings(labels, articles)
    settings = Settings(Group.ALL, False, encoder, cache_root(None) / "embeddings", seed=0)
    reranker, study = fit_reranker(rated, settings)
    dated = np.array([bool(pair.a.published and pair.b.published) for pair in rated])
    print(f"{len(rated)} pairs, {dated.sum()} with both dates. Left out: {len(left_out)}.")
    print(study.tables())

    gold = study.data.gold
    print(f"Always the commonest class: micro F1 {score_pairs(0 * gold + 4, gold).micro_f1:.3f}")
    probability = reranker.description.calibration.probability(study.held_aside(Group.ALL)[1])
    print(f"Calibration error: {calibration_error(probability, gold < 2.5):.3f}")
    for seed in range(1, seeds):
        overall, _ = Study(study.data, seed).held_aside(Group.ALL)
        print(f"Seed {seed}: micro F1 {score_pairs(overall, gold).micro_f1:.3f}")

    print(f"All {len(labels)} rows, with the mean for one left out:")
    row_of = {(str(pair.a.id), str(pair.b.id)): row for row, pair in enumerate(rated)}
    rows = np.array([row_of.get(label.ids, -1) for label in labels])
    gold, folds = np.array([(label.overall, label.fold) for label in labels]).T
    columns = {"pair_id": ["_".join(label.ids) for label in labels], "fold": folds.astype(int)}
    for name in ("classifier", "regressor"):
        overall, _ = study.held_aside(Group.ALL, regressor=name == "regressor")
        columns[name] = scores = np.where(rows >= 0, overall[rows], reranker.mean_score)
        found, first = score_pairs(scores, gold), pearson(scores[folds == 0], gold[folds == 0])
        print(f"  {name}: micro F1 {found.micro_f1:.3f}, r {found.pearson:.3f}, fold 0 {first:.3f}")
    if output:
        with output.open("w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of public data.")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--seeds", type=int, default=5, help="How many seeds to try.")
    parser.add_argument("-o", "--output", type=Path, help="A CSV of the out-of-fold scores.")
    with showing_progress():
        main(**vars(parser.parse_args()))
