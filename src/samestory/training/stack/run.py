"""Runs the stack recipe from start to finish, and writes the model's card."""

from collections.abc import Sequence
from pathlib import Path

from samestory.evaluation.metrics import pearson
from samestory.models.folder import CHECKPOINTS, save_folder
from samestory.models.stack.members import MEMBERS
from samestory.training.cards import Report, figure, markdown_table, model_card
from samestory.training.rated_pairs import RatedPair
from samestory.training.stack.recipe import Trained, train
from samestory.training.stack.settings import Settings

_SUMMARY = (
    "Fine-tuned sentence encoders and a regressor over their cosines: DataScience-Polimi's system "
    "for SemEval-2022 Task 8."
)


def train_stack(
    pairs: Sequence[RatedPair], settings: Settings, folder: Path, command: str
) -> Report:
    trained = train(pairs, settings, folder / CHECKPOINTS)
    scores = _score_table(trained, settings, len(pairs))
    card = model_card("stack", _SUMMARY, command, scores, _sources(settings))
    save_folder(folder, trained.reranker, card)
    return Report(scores)


def _score_table(trained: Trained, settings: Settings, pairs: int) -> str:
    predictions = {
        f"member {name}": -cosines
        for name, cosines in zip(settings.members, trained.cosines.T, strict=True)
    }
    for name, scores in trained.held_aside.items():
        predictions[f"stacker {name}{' (used)' * (name == settings.stacker)}"] = scores
    rows = [
        (name, figure(pearson(values, trained.ratings))) for name, values in predictions.items()
    ]
    return (
        f"Pearson's r on {len(trained.ratings):,} validation pairs of {pairs:,}. They also chose "
        "each member's checkpoint, and the stackers are cross-validated on them.\n\n"
        + markdown_table(("part", "r"), rows)
    )


def _sources(settings: Settings) -> str:
    members = [MEMBERS[name] for name in settings.members]
    rows = [(m.name, f"`{settings.base_of(m)}`") for m in members]
    if any(member.english for member in members):
        rows.append(("translation, not included", f"`{settings.translator}`"))
    table = markdown_table(("part", "pretrained model"), rows)
    return f"{table}\nThe licences of those models, and of the rated articles, apply.\n"
