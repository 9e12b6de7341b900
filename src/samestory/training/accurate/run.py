"""Runs the accurate recipe from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from samestory.models.accurate.judge import load_judge
from samestory.models.folder import CHECKPOINTS, built_in_folder, built_in_model, save_folder
from samestory.training.accurate.recipe import adapt, train_anew
from samestory.training.cards import Report, model_card
from samestory.training.examples.corpora import SOURCES, read_corpora
from samestory.training.examples.pairs import as_examples
from samestory.training.rated_pairs import RatedPair

LABSE = "sentence-transformers/LaBSE"


@dataclass(frozen=True)
class Settings:
    corpora: Path | None
    encoder: str | None
    seed: int


def train_accurate(
    pairs: Sequence[RatedPair], settings: Settings, folder: Path, command: str
) -> Report:
    rated, fast = as_examples(pairs), built_in_model()
    before = None
    if settings.corpora is None:
        judge, held_aside, before = adapt(rated, load_judge(built_in_folder("accurate")), fast)
        summary = "The built-in `accurate` model, adapted to the pairs that the command names."
        method = "Cross-validated on the rated pairs, with repeated pairs averaged."
    else:
        base = settings.encoder or LABSE
        base = str(Path(base).resolve()) if Path(base).is_dir() else base
        corpora = read_corpora(settings.corpora)
        judge, held_aside = train_anew(
            rated, corpora, fast, base, settings.seed, folder / CHECKPOINTS
        )
        summary = "Two low-rank adapters for a transformer, and weights that join them with `fast`."
        method = "On the first fold, by adapters and a fast model that had not yet seen that fold."
    report = held_aside.report(before)
    sources = (
        f"The transformer is `{judge.adapters[0].base}`. It is downloaded on first use, and keeps "
        f"its own licence.\n\n| source | used for | licence |\n| --- | --- | --- |\n{SOURCES}\n"
        "The articles belong to their publishers, and the model holds none of their text.\n"
    )
    card = model_card("accurate", summary, command, f"{method}\n\n{report.scores}", sources)
    save_folder(folder, judge, card)
    return report
