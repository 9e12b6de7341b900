"""Check the measures against scikit-learn and SciPy, and time those of stories."""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import jensenshannon
from scipy.stats import pearsonr
from sklearn.metrics import f1_score, pair_confusion_matrix

from samestory.evaluation.labels import read_labelled_pairs
from samestory.evaluation.metrics import score_pairs
from samestory.evaluation.stories import score_stories


def check_pairs(data: Path) -> None:
    """People's Narrative labels stand in for predictions of Overall: they have real ties."""
    pairs = read_labelled_pairs(data / "semeval" / "train_pairs.csv")
    gold = np.array([pair.overall for pair in pairs])
    predicted = np.array([pair.dimensions["narrative"] for pair in pairs])
    true, found = (np.floor(scores + 0.5).astype(int) for scores in (gold, predicted))
    peers = {
        "pearson": pearsonr(predicted, gold).statistic,
        "micro_f1": f1_score(true, found, average="micro"),
        "macro_f1": f1_score(true, found, average="macro"),
        "f1_same": f1_score(true == 1, found == 1),
        "f1_same_or_close": f1_score(true <= 2, found <= 2),
        "js_divergence": jensenshannon(np.bincount(true), np.bincount(found), base=2) ** 2,
    }
    ours = score_pairs(predicted, gold)
    gap = max(abs(getattr(ours, name) - value) for name, value in peers.items())
    print(f"{len(pairs):,} pairs: the largest difference from the peers is {gap:.0e}")


def check_stories(size: int) -> None:
    predicted, gold = [i // 7 for i in range(size)], [i // 5 for i in range(size)]
    start = time.process_time()
    ours = score_stories(predicted, gold).pairwise
    middle = time.process_time()
    (_, wrong), (missed, right) = pair_confusion_matrix(gold, predicted)
    end = time.process_time()
    gap = abs(ours.f1 - 2 * right / (2 * right + wrong + missed))
    print(
        f"{size:,} articles: {middle - start:.2f} s of CPU; scikit-learn, pairwise only, "
        f"{end - middle:.2f} s; their F1 differs by {gap:.0e}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds semeval/train_pairs.csv.")
    check_pairs(parser.parse_args().data)
    for articles in (50_000, 500_000):
        check_stories(articles)
