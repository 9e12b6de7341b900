"""Fails when the built-in model gets worse on the slice of the training files that it never saw."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from measures import bcubed_f1, partly_overlapping, read, scores_of

import samestory
from samestory.evaluation.labels import read_labelled_pairs
from samestory.evaluation.metrics import pearson
from samestory.training.examples.corpora import HELD_OUT, gate_pairs, read_corpora
from samestory.training.examples.shapes import headline
from samestory.training.rated_pairs import join_ratings

RECORD = Path(__file__).with_name("gate.json")
# Processors round differently, and one moved article shifts a small set by about this much.
TOLERANCE = 0.008


def measure(data: Path, model) -> dict[str, float]:
    labels = read_labelled_pairs(data / "semeval" / "train_pairs.csv")
    pairs = gate_pairs(join_ratings(labels, read(data / "semeval" / "train_articles.jsonl.gz"))[0])
    bodies = [pair for pair in pairs if pair.a.text and pair.b.text]
    figures = {
        "r, bodies": pearson(
            scores_of([(pair.a, pair.b) for pair in bodies], model),
            np.array([pair.overall for pair in bodies]),
        ),
        "r, headlines": pearson(
            scores_of([(headline(pair.a), headline(pair.b)) for pair in pairs], model),
            np.array([pair.overall for pair in pairs]),
        ),
    }
    corpora = read_corpora(data)
    for name in ("allsides", "ecbplus", "telegram", "ntrex"):
        stories = [story for story in getattr(corpora, name) if story.fold == HELD_OUT]
        articles = [article for story in stories for article in story.articles]
        gold = [number for number, story in enumerate(stories) for _ in story.articles]
        figures[f"B-cubed F1, {name}"] = bcubed_f1(articles, gold, model)
    passages, same = partly_overlapping(articles, "zho-CN")
    figures["mean closeness, Chinese-English"] = (4 - scores_of(passages, model)[same].mean()) / 3
    return {name: round(float(figure), 4) for name, figure in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of public data.")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--record", action="store_true", help="Make these figures the standard.")
    given = parser.parse_args()
    found = measure(given.data, samestory.load_model(given.model))
    if given.record:
        RECORD.write_text(json.dumps(found, indent=2) + "\n")
    recorded = json.loads(RECORD.read_text())
    worse = [name for name in recorded if found[name] < recorded[name] - TOLERANCE]
    for name, figure in found.items():
        print(
            f"{name:<34}{figure:.3f}  (recorded {recorded[name]:.3f}){' WORSE' * (name in worse)}"
        )
    sys.exit(1 if worse else 0)
