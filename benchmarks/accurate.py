"""Measures what the accurate model costs: beside a stack, and with and without its cascade.

Needs the `train` and `bench` extras. Its accuracy is in accuracy.py, under `--model accurate`.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from measures import bcubed_f1, read, undated

import samestory
from samestory.evaluation.labels import read_labelled_pairs
from samestory.models.cascade import CascadeModel
from samestory.models.stack.siamese import Siamese
from samestory.training.stack.settings import Settings

PAIRS_TIMED = 16


def fresh():
    """The loaded model, with nothing remembered of what it has read."""
    model = replace(samestory.load_model("accurate"))
    samestory.compare("Loads both transformers.", "Before the clock starts.", model=model)
    return model


def timed(job):
    started = time.perf_counter()
    return job(), time.perf_counter() - started


def speed(data: Path) -> None:
    """The stack's time is that of its encoders alone, which training does not change."""
    known = {str(a.id): a for a in read(data / "semeval" / "train_articles.jsonl.gz")}
    labels = read_labelled_pairs(data / "semeval" / "body_pairs.csv")
    pairs = [[known[id_] for id_ in label.ids] for label in labels[:: len(labels) // PAIRS_TIMED]]
    articles, model = [article for pair in pairs for article in pair], fresh()
    _, own = timed(lambda: samestory.score(pairs, model=model))
    print(f"accurate: {len(pairs) / own:.1f} pairs of full articles a second")
    stack = 0.0
    for base, tokens, texts in (
        (Settings.multilingual, Settings.tokens, [(a.title,) for a in articles]),
        (Settings.english, Settings.tokens, [(a.extra.get("title_en") or "",) for a in articles]),
        (Settings.multilingual, Settings.body_tokens, [(a.text[:4000],) for a in articles]),
    ):
        member = Siamese(base, 1, tokens)
        member.embed(texts[:1])
        stack += timed(lambda member=member, texts=texts: member.embed(texts))[1]
    print(f"stack of T, Tt and B, without translating: {stack / own:.1f} times as long")


class EveryPairReranked(CascadeModel):
    """Hides the fast model from the grouping, so that it settles nothing."""

    def encode(self, articles):
        encoded = super().encode(articles)
        names = ("vectors", "sketches", "days", "terms", "link")
        hidden = SimpleNamespace(**{name: getattr(encoded, name) for name in names})
        hidden.fast = hidden
        return hidden


def cascade(data: Path) -> None:
    articles = undated(read(data / "stories" / "ecbplus-test.jsonl.gz"))
    gold = [article.extra["story"] for article in articles]
    accurate = fresh()
    every = EveryPairReranked(accurate.fast, accurate.reranker, doubtful=(0, 1))
    for label, model in (("fast", "fast"), ("cascade", accurate), ("every pair reranked", every)):
        f1, seconds = timed(lambda model=model: bcubed_f1(articles, gold, model))
        print(f"ecbplus-test, {label}: B-cubed F1 {f1:.4f} in {seconds:.1f} s", flush=True)


PARTS = {part.__name__: part for part in (speed, cascade)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of public data.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    given = parser.parse_args()
    for part in given.only:
        PARTS[part](given.data)
