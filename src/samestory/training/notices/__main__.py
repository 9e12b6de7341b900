"""Fit the weights in cleaning/notices.json, and print their cross-validated errors."""

import argparse
import json
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from samestory.cleaning.notices import WEIGHTS_FILE, Classifier, logit
from samestory.cleaning.wording import Features, title_features
from samestory.training.notices import examples
from samestory.training.notices.examples import FOLDS, Example

_STRENGTH = 2.0
_SCALE_OF_A_CUE = 0.4
"""A single cue's weight is held closer to 0 than that of its kind, which all languages share."""
_LEAST_WEIGHT = 0.02
_CAUTION = 0.8
"""Under a real headline, emptying a brief is worse than keeping a notice."""
_UNDER_A_SITES_TITLE = "whole body under a site's title"


def fit(rows: list[Features], cases: list[Example]) -> Features:
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(rows)
    names = vectorizer.get_feature_names_out().tolist()
    scales = np.array([_SCALE_OF_A_CUE if name.startswith("cue:") else 1 for name in names])
    regression = LogisticRegression(C=_STRENGTH, max_iter=5000, solver="newton-cg").fit(
        table.multiply(scales).tocsr(), [c.is_notice for c in cases], [c.weight for c in cases]
    )
    weights = dict(zip(names, (regression.coef_[0] * scales).tolist(), strict=True))
    bias = float(regression.intercept_[0])
    if _UNDER_A_SITES_TITLE in weights:
        bias -= _CAUTION
        weights[_UNDER_A_SITES_TITLE] += _CAUTION
    kept = {name: round(w, 2) for name, w in weights.items() if abs(w) >= _LEAST_WEIGHT}
    return {"bias": round(bias, 2)} | kept


def out_of_fold(rows: list[Features], cases: list[Example]) -> NDArray[np.float64]:
    """Each case's logit from weights that saw neither it nor its outlet."""
    logits, folds = np.zeros(len(cases)), np.array([case.fold for case in cases])
    for fold in range(FOLDS):
        seen = np.flatnonzero(folds != fold).tolist()
        weights = fit([rows[at] for at in seen], [cases[at] for at in seen])
        logits[folds == fold] = [logit(weights, rows[at]) for at in np.flatnonzero(folds == fold)]
    return logits


def report(name: str, rows: list[Features], cases: list[Example], real: int) -> list[Example]:
    """Returns the real news that was misjudged."""
    wrong = (out_of_fold(rows, cases) > 0) != [case.is_notice for case in cases]
    origins = np.array([case.origin for case in cases])
    for origin in sorted(set(origins) - {"derived"}):
        total = real if origin == "real" else (origins == origin).sum()
        print(f"{name}, {origin}: {wrong[origins == origin].sum()} wrong of {total:,}")
    return [case for case in compress(cases, wrong) if case.origin == "real"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the training files")
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS_FILE)
    given = parser.parse_args()
    real = examples.real_articles(given.data)

    cases = list(examples.titles(real))
    rows = [title_features(case.title) for case in cases]
    report("Titles", rows, cases, sum(case.origin == "real" for case in cases))
    of_titles = Classifier(fit(rows, cases), {})

    cases = [*examples.passages(real), *examples.real_block_pages(given.data)]
    rows = [of_titles.features(case.passage, case.title, case.is_whole) for case in cases]
    emptied = report("Bodies", rows, cases, sum(bool(a.text or a.description) for a in real))
    dropped = sum(not of_titles.is_headline(case.title) for case in emptied)
    print(f"Of those real ones, {dropped} would be dropped, and the others keep their headline.")
    weights = {"title": of_titles.title, "passage": fit(rows, cases)}
    given.output.write_text(json.dumps(weights, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
