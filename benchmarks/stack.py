"""Redoes Polimi's experiments with the `stack` recipe. Needs the `papers` extra and a GPU.

The parts are independent and can run as parallel processes. Nothing is translated: the English
members read the data's `title_en`, or the original where that is missing.
"""

import argparse
import csv
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from samestory.cleaning.articles import clean
from samestory.evaluation.labels import Prediction, read_labelled_pairs
from samestory.evaluation.metrics import calibration_error, pearson, pearson_interval
from samestory.evaluation.pairs import evaluate_pairs
from samestory.models.excerpts import excerpt
from samestory.models.pretrained import best_device
from samestory.models.translation.translator import Translator
from samestory.sources.options import ReadOptions
from samestory.sources.reading import read_articles
from samestory.training.cards import figure
from samestory.training.rated_pairs import join_ratings
from samestory.training.stack.recipe import plan_courses, train
from samestory.training.stack.settings import Settings, StackerName
from samestory.training.stack.split import split
from samestory.training.stack.stackers import fit_stacker
from samestory.training.stack.tuning import fine_tune

S_MINS = (-1.0, -0.5, -0.1, 0.0, 0.2)


class Run:
    def __init__(self, part: str, arguments: argparse.Namespace) -> None:
        self.part, self.started = part, time.monotonic()
        self.folder, self.output = arguments.data / "semeval", arguments.output
        self.limit = arguments.limit
        self.settings = Settings(multilingual=arguments.multilingual, english=arguments.english)

    def say(self, text: str) -> None:
        print(f"[{self.part} {time.monotonic() - self.started:3.0f} s] {text}", flush=True)

    def labels(self, name: str, keep=lambda label: True):
        labels = list(filter(keep, read_labelled_pairs(self.folder / name)))
        return labels[:: max(1, len(labels) // self.limit)][: self.limit] if self.limit else labels

    def articles(self, name: str):
        return read_articles([self.folder / name], ReadOptions(offline=True))

    def rated(self, name: str, keep=lambda label: True):
        labels = self.labels(name, keep)
        pairs, left_out = join_ratings(labels, self.articles("train_articles.jsonl.gz"))
        self.say(f"{name}: {len(pairs)} distinct pairs; {len(left_out)} rows left out")
        return [replace(pair, a=untranslated(pair.a), b=untranslated(pair.b)) for pair in pairs]

    def write(self, name: str, columns: dict) -> None:
        if self.output:
            self.output.mkdir(parents=True, exist_ok=True)
            with (self.output / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                rows = zip(*columns.values(), strict=True)
                rounded = ([c if isinstance(c, str) else f"{c:.4f}" for c in row] for row in rows)
                csv.writer(file).writerows([columns, *rounded])


def untranslated(article):
    """With an English text for every field that it has, it never reaches the translator."""
    own = {f"{name}_en": getattr(article, name) for name in ("title", "description", "text")}
    return replace(article, extra={name: article.extra.get(name) or own[name] for name in own})


def measured(predicted, gold) -> str:
    interval = pearson_interval(predicted, gold) or (None, None)
    return f"r = {figure(pearson(predicted, gold))} ({' to '.join(map(figure, interval))})"


def cosines_of(reranker, sides):
    readings = reranker.read([excerpt(article) for pair in sides for article in pair])
    return reranker.cosines(list(zip(readings[::2], readings[1::2], strict=True)))


def trained_on(run: Run, pairs, members: tuple[str, ...], scratch: Path):
    trained = train(pairs, replace(run.settings, members=members), scratch)
    run.say(f"validation: {len(trained.ratings)} pairs")
    for name, column in zip(members, trained.cosines.T, strict=True):
        run.say(f"validation, member {name}: {measured(-column, trained.ratings)}")
    return trained


def titles(run: Run, scratch: Path, member: str) -> None:
    """Every official row counts. One with an unreadable side gets the mean of the others."""
    reranker = trained_on(run, run.rated("train_pairs.csv"), (member,), scratch).reranker
    labels = run.labels("test_pairs.csv")
    cleaned = map(clean, run.articles("test_titles.jsonl.gz"))
    known = {str(a.id): untranslated(a) for a in cleaned if not a.problem}
    rows = [n for n, label in enumerate(labels) if all(id_ in known for id_ in label.ids)]
    found = cosines_of(reranker, [[known[id_] for id_ in labels[n].ids] for n in rows])
    cosines = np.full((len(labels), 1), found.mean())
    cosines[rows] = found
    gold, scores = np.array([label.overall for label in labels]), reranker.stacker.predict(cosines)
    run.say(f"test: {len(labels)} pairs, {len(labels) - len(rows)} of them unreadable")
    run.say(f"test, member {member}'s cosine: {measured(-cosines[:, 0], gold)}")
    run.say(f"test, its score through the MLP: {measured(scores, gold)}")
    ids = ["_".join(label.ids) for label in labels]
    run.write(run.part, {"pair_id": ids, "gold": gold, member: cosines[:, 0], "Overall": scores})
    predictions = [
        Prediction(*label.ids, -cosine, True, None, "")
        for label, cosine in zip(labels, cosines[:, 0].tolist(), strict=True)
    ]
    for name, group in evaluate_pairs(predictions, labels).language_pairs.items():
        run.say(f"test, cosine, {name}: r = {figure(group.pearson)} on {group.pairs} pairs")


def sweep(run: Run, scratch: Path) -> None:
    """One epoch of member T for each s_min, as in the paper's figure 3."""
    settings = replace(run.settings, members=("T",))
    training, validation = split(run.rated("train_pairs.csv"), settings.tuning.seed)
    (course,) = plan_courses((training, validation), settings, Translator(settings.translator))
    columns = identified(validation)
    for s_min in S_MINS:
        tuning = replace(settings.tuning, epochs=1, checks_per_epoch=5, s_min=s_min)
        network, history = fine_tune(replace(course, tuning=tuning), scratch / str(s_min))
        run.say(f"s_min {s_min}: r after each fifth: {' '.join(map(figure, history))}")
        columns[f"s_min {s_min}"] = course.validation.cosines(network)
        run.write(run.part, columns)


def body(run: Run, scratch: Path) -> None:
    """T, Tt and B, trained outside fold 0 and measured on that fold's pairs with both bodies."""
    members = ("T", "Tt", "B")
    pairs = run.rated("train_pairs.csv", lambda label: label.fold != 0)
    aside = run.rated("body_pairs.csv", lambda label: label.fold == 0)
    trained = trained_on(run, pairs, members, scratch)
    cosines = cosines_of(trained.reranker, [(pair.a, pair.b) for pair in aside])
    columns = identified(aside)
    gold = columns["gold"]
    for name, column in zip(members, cosines.T, strict=True):
        columns[name] = column
        run.say(f"fold 0, member {name}: {measured(-column, gold)}")
    for name in StackerName:
        stacker = fit_stacker(name, trained.cosines, trained.ratings, run.settings.tuning.seed)
        columns[name] = stacker.predict(cosines)
        validated = figure(pearson(trained.held_aside[name], trained.ratings))
        run.say(f"fold 0, stacker {name}: {measured(columns[name], gold)}; validation {validated}")
    columns["Overall"] = columns[run.settings.stacker]
    columns["probability"] = trained.reranker.probability(columns["Overall"])
    run.say(
        f"fold 0, calibration error: {calibration_error(columns['probability'], gold < 2.5):.3f}"
    )
    run.write(run.part, columns)
    by_member = dict(zip(members, trained.cosines.T, strict=True))
    run.write("body-validation", identified(trained.validation) | by_member)


def identified(pairs) -> dict:
    return {
        "pair_id": [f"{pair.a.id}_{pair.b.id}" for pair in pairs],
        "gold": np.array([pair.overall for pair in pairs]),
    }


PARTS = {
    "title": partial(titles, member="T"),
    "title-en": partial(titles, member="Tt"),
    "sweep": sweep,
    "body": body,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--multilingual", default=Settings.multilingual, metavar="NAME_OR_FOLDER")
    parser.add_argument("--english", default=Settings.english, metavar="NAME_OR_FOLDER")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--limit", type=int, metavar="N", help="use N rows of each pairs file")
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="for the predictions")
    arguments = parser.parse_args()
    for part in arguments.only:
        run = Run(part, arguments)
        run.say(f"on {best_device()}")
        with TemporaryDirectory() as scratch:
            PARTS[part](run, Path(scratch))
        run.say("done")


if __name__ == "__main__":
    main()
