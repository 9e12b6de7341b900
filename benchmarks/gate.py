"""Fails when the built-in model gets worse on the slice of the training files that it never saw."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from measures import bcubed_f1, look_alikes_merged, partly_overlapping, read, scores_of, undated

import samestory
from samestory.evaluation.labels import read_labelled_pairs
from samestory.evaluation.metrics import pearson
from samestory.training.examples.corpora import HELD_OUT, gate_pairs, read_corpora
from samestory.training.examples.dates import with_dates
from samestory.training.examples.shapes import headline
from samestory.training.examples.written import written_examples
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
    held_out = {}
    for name in ("allsides", "ecbplus", "shootings", "telegram", "ntrex"):
        stories = [story for story in getattr(corpora, name) if story.fold == HELD_OUT]
        articles = held_out[name] = [article for story in stories for article in story.articles]
        gold = [number for number, story in enumerate(stories) for _ in story.articles]
        figures[f"B-cubed F1, {name}"] = bcubed_f1(undated(articles), gold, model)
        if name == "shootings":
            figures["B-cubed F1, dated shootings"] = bcubed_f1(articles, gold, model)
    other, same = look_alikes_merged(undated(held_out["ecbplus"]), model)
    figures["ECB+ pairs, two events apart"], figures["ECB+ pairs, one together"] = 1 - other, same
    rng = np.random.default_rng(0)
    written = [e for _ in range(5) for e in written_examples(rng) if e.fold == HELD_OUT]
    near = scores_of(map(with_dates, written), model) < 2.5
    figures["written look-alikes, right"] = np.mean(near == [e.link > 0.5 for e in written])
    passages, same = partly_overlapping(held_out["ntrex"], "zho-CN")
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
