"""Trains a forest on rated pairs and writes its model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from samestory.errors import InputError
from samestory.evaluation.metrics import calibration_error
from samestory.models.folder import save_folder
from samestory.models.forest.encoder import load_encoder
from samestory.models.forest.groups import Group
from samestory.models.forest.reranker import Calibration, Description, ForestReranker
from samestory.models.scale import CUTS
from samestory.training.calibration import calibrate
from samestory.training.cards import Report, model_card
from samestory.training.forest.dataset import make_dataset
from samestory.training.forest.embedding_cache import embed_texts
from samestory.training.forest.fitting import TREES, Forests
from samestory.training.forest.tables import Study
from samestory.training.rated_pairs import RatedPair

_SOURCES = """\
The method is that of TMA's system for SemEval-2022 Task 8. The trees hold none of the articles'
text. The ratings and any encoder keep their own licences.
"""


@dataclass(frozen=True)
class Settings:
    features: Group
    regressor: bool
    encoder: str
    cache: Path | None
    """The folder for the embeddings. None keeps none."""
    seed: int


def fit_reranker(rated: Sequence[RatedPair], settings: Settings) -> tuple[ForestReranker, Study]:
    group = settings.features
    if group is Group.DATE and not _dated(rated):
        raise InputError("--features DATE needs dates, and no pair has one on both sides.")
    encoder = load_encoder(group, settings.encoder)
    embed = None if encoder is None else partial(embed_texts, encoder=encoder, cache=settings.cache)
    data = make_dataset(rated, group, embed)
    study = Study(data, settings.seed)
    _, expected = study.held_aside(group, settings.regressor)
    name = None if encoder is None or Path(settings.encoder).is_dir() else settings.encoder
    calibration = Calibration(*calibrate(expected, data.gold))
    description = Description(group, name, calibration, float(data.gold.mean()))
    trees = Forests(settings.regressor, settings.seed).fit(data.features, data.gold)
    return ForestReranker(description, trees, encoder), study


def train_forest(
    rated: Sequence[RatedPair], settings: Settings, output: Path, command: str
) -> Report:
    reranker, study = fit_reranker(rated, settings)
    kind = "regressor" if settings.regressor else "classifier"
    _, expected = study.held_aside(settings.features, settings.regressor)
    probability = reranker.description.calibration.probability(expected)
    error = calibration_error(probability, study.data.gold < CUTS[1])
    scores = (
        f"{len(rated):,} pairs in {len(set(study.data.folds))} folds; "
        f"{_dated(rated):,} have a date on both sides.\n"
        f"The model is the {kind}. The calibration error of its probability is {error:.3f}.\n\n"
        f"{study.tables()}"
    )
    summary = f"A random forest {kind} of {TREES} trees, on the features {settings.features}."
    if reranker.encoder is not None:
        summary += f" Its encoder is `{settings.encoder}`."
    save_folder(output, reranker, model_card(reranker.recipe, summary, command, scores, _SOURCES))
    return Report(scores)


def _dated(rated: Sequence[RatedPair]) -> int:
    return sum(bool(pair.a.published and pair.b.published) for pair in rated)
