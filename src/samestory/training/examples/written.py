"""Examples from `events.txt`: invented reports of look-alike events, written by a model."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import combinations

import numpy as np

from samestory.article import Article
from samestory.training.examples.corpora import fold_by_hash
from samestory.training.examples.dates import dated_at_random, far_gap, near_gap
from samestory.training.examples.pairs import Example
from samestory.training.examples.shapes import headline

_SAME, _LOOK_ALIKE = 1.3, 3.4


def written_examples(rng: np.random.Generator) -> Iterator[Example]:
    """Each pair of reports within a family, once. The file's head describes its form."""
    text = files(__package__).joinpath("events.txt").read_text(encoding="utf-8")
    for family in text.split("\n\n")[1:]:
        lines = [[cell.strip() for cell in line.split("|")] for line in family.strip().splitlines()]
        reports = [(cells[0], Article("", cells[1], text=" ".join(cells[2:]))) for cells in lines]
        fold = fold_by_hash(lines[0][1])
        for (one, a), (other, b) in combinations(reports, 2):
            if "~" not in one + other and rng.random() < 0.15:
                a, b = (headline(side) if rng.random() < 0.7 else side for side in (a, b))
            same = one[0] == other[0]
            example = Example(a, b, fold, _SAME if same else _LOOK_ALIKE, float(same))
            if "+" in one + other:
                yield replace(example, gap=far_gap(rng, 7))
            elif "@" in one + other:
                yield replace(example, gap=near_gap(rng) if same else far_gap(rng, 5))
            else:
                yield from dated_at_random([example], rng)
