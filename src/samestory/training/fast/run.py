"""Runs the fast recipe from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from samestory.models.fast.head import predict
from samestory.models.folder import built_in_model, save_folder
from samestory.models.outputs import OVERALL, to_scale
from samestory.training.cards import Report
from samestory.training.examples.corpora import read_corpora
from samestory.training.examples.pairs import as_examples
from samestory.training.fast.card import write_card
from samestory.training.fast.datasets import features_of
from samestory.training.fast.recipe import adapt, train_anew
from samestory.training.rated_pairs import RatedPair


@dataclass(frozen=True)
class Settings:
    corpora: Path | None
    encoder: str | None
    cache: Path
    seed: int


def train_fast(
    pairs: Sequence[RatedPair], settings: Settings, folder: Path, command: str
) -> Report:
    # The networks are tiny: more threads only wait for each other.
    torch.set_num_threads(1)
    rated = as_examples(pairs)
    before = None
    if settings.corpora is None:
        base = built_in_model()
        rows = features_of(rated, base.reader)
        before = to_scale(predict(base.scoring, rows)[:, OVERALL])
        model, held_aside = adapt(rated, base, settings.seed)
    else:
        corpora = read_corpora(settings.corpora)
        if settings.encoder is None:
            reader = built_in_model().reader
        else:
            from samestory.training.fast.reader import build_reader

            rng = np.random.default_rng(settings.seed)
            reader = build_reader(settings.encoder, corpora, rated, settings.cache, rng)
        model, held_aside = train_anew(rated, corpora, reader, settings.seed)
    report = held_aside.report(before)
    save_folder(folder, model, write_card(command, report.scores, adapted=before is not None))
    return report
