"""The paper's tables 2 to 5 and its features' correlations, redone on a dataset."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from samestory.evaluation.metrics import pearson, score_pairs
from samestory.models.forest.features import COMPARISONS, COSINE, DAYS, MOVER, feature_names
from samestory.models.forest.groups import Group
from samestory.models.forest.wording import MEASURES
from samestory.models.scale import CUTS
from samestory.progress import track
from samestory.training.cards import figure, markdown_table
from samestory.training.forest.dataset import Dataset
from samestory.training.forest.fitting import Forests, Ratings

_KINDS = {"classifier": False, "regressor": True}


@dataclass(frozen=True)
class Study:
    data: Dataset
    seed: int
    _done: dict[tuple[Group, bool], tuple[Ratings, Ratings]] = field(default_factory=dict)

    def held_aside(self, group: Group, regressor: bool = False) -> tuple[Ratings, Ratings]:
        """Each pair's score and expected score under cross-validation."""
        if (group, regressor) not in self._done:
            self._done[group, regressor] = Forests(regressor, self.seed).cross_validate(
                self.data.columns(group), self.data.gold, self.data.folds
            )
        return self._done[group, regressor]

    def tables(self) -> str:
        sections = {
            "Classifier and regressor, cross-validated": self._both_kinds,
            "On the pairs that they were trained on (the paper's table 2)": self._on_training_pairs,
            "The classifier by languages (tables 3 and 4)": self._by_languages,
            "The classifier by group of features (table 5)": self._by_group,
            "Each feature's correlation with the rating (1 is the same story)": self._correlations,
        }
        return "\n".join(
            f"### {title}\n\n{make()}" for title, make in track(sections.items(), "Making tables")
        )

    def _both_kinds(self) -> str:
        rows = []
        for name, regressor in _KINDS.items():
            found = score_pairs(self.held_aside(self.data.group, regressor)[0], self.data.gold)
            rows.append([name, *map(figure, (found.micro_f1, found.macro_f1, found.pearson))])
        return markdown_table(("forest", "micro F1", "macro F1", "Pearson's r"), rows)

    def _on_training_pairs(self) -> str:
        features, gold, rows = self.data.features, self.data.gold, []
        for name, regressor in _KINDS.items():
            overall, _ = Forests(regressor, self.seed).fit(features, gold).predict(features)
            found = score_pairs(overall, gold)
            divergence = f"{found.js_divergence:.4f}"
            rows.append([name, figure(found.micro_f1), figure(found.macro_f1), divergence])
        return markdown_table(("forest", "micro F1", "macro F1", "JS divergence"), rows)

    def _by_languages(self) -> str:
        data, rows = self.data, []
        overall, _ = self.held_aside(data.group)
        # As in the paper, each two-class problem has a forest of its own.
        targets = [np.where(data.gold < cut, 1.0, 4.0) for cut in CUTS[:2]]
        classifier = Forests(regressor=False, seed=self.seed)
        binary = [(classifier.cross_validate(data.features, t, data.folds)[0], t) for t in targets]
        for name, chosen in data.subsets.items():
            if chosen.any():
                found = score_pairs(overall[chosen], data.gold[chosen])
                f1s = (score_pairs(said[chosen], true[chosen]).f1_same for said, true in binary)
                figures = map(figure, (found.micro_f1, found.macro_f1, *f1s))
                rows.append([name, f"{found.pairs:,}", *figures])
        headers = ("subset", "pairs", "micro F1", "macro F1", "F1, 1 vs rest", "F1, 1+2 vs rest")
        return markdown_table(headers, rows)

    def _by_group(self) -> str:
        rows = []
        for group in Group:
            if group.parts <= self.data.group.parts:
                found = score_pairs(self.held_aside(group)[0], self.data.gold)
                rows.append([group.value, figure(found.micro_f1), figure(found.macro_f1)])
        return markdown_table(("features", "micro F1", "macro F1"), rows)

    def _correlations(self) -> str:
        r = dict(self._each_correlation())
        measures = [name for name in (*MEASURES, COSINE) if f"{COMPARISONS[0]}: {name}" in r]
        grid = [[fields, *(r[f"{fields}: {name}"] for name in measures)] for fields in COMPARISONS]
        others = [[name, r[name]] for name in (MOVER, DAYS) if name in r]
        tables = [markdown_table(("fields", *measures), grid)] if measures else []
        return "\n".join(tables + ([markdown_table(("feature", "r"), others)] if others else []))

    def _each_correlation(self) -> Iterator[tuple[str, str]]:
        columns = self.data.features.astype(float).T
        for name, values in zip(feature_names(self.data.group), columns, strict=True):
            known = ~np.isnan(values)
            r = pearson(values[known], self.data.gold[known]) if known.any() else None
            yield name, figure(r)
