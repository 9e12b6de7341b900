"""Runs the accurate recipe from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from samestory.models.accurate.reranker import load_reranker
from samestory.models.folder import CHECKPOINTS, built_in_folder, built_in_model, save_folder
from samestory.models.pretrained import LABSE, REVISIONS
from samestory.training.accurate.recipe import adapt, refit_join, train_anew
from samestory.training.cards import Report, model_card
from samestory.training.examples.corpora import SOURCES, read_corpora
from samestory.training.examples.pairs import as_examples
from samestory.training.rated_pairs import RatedPair


@dataclass(frozen=True)
class Settings:
    corpora: Path | None
    encoder: str | None
    seed: int
    keep_adapters: bool = False


def train_accurate(
    pairs: Sequence[RatedPair], settings: Settings, folder: Path, command: str
) -> Report:
    rated, fast = as_examples(pairs), built_in_model()
    before = None
    if settings.corpora is None:
        reranker, held_aside, before = adapt(
            rated, load_reranker(built_in_folder("accurate")), fast
        )
        summary = "The built-in `accurate` model, adapted to the pairs that the command names."
        method = "Cross-validated on the rated pairs, with repeated pairs averaged."
    elif settings.keep_adapters:
        built_in, corpora = (
            load_reranker(built_in_folder("accurate")),
            read_corpora(settings.corpora),
        )
        reranker, held_aside = refit_join(rated, corpora, built_in, fast, settings.seed)
        summary = (
            "Two low-rank adapters for a transformer, and weights that join them with `fast`. The "
            "command fitted those weights. The adapters are the built-in ones, which the same "
            "command trained in samestory 0.1.0 without `--keep-adapters`."
        )
        method = "On rated pairs that the join and `fast` have not seen, but the adapters have."
    else:
        base = settings.encoder or LABSE
        base = str(Path(base).resolve()) if Path(base).is_dir() else base
        corpora = read_corpora(settings.corpora)
        reranker, held_aside = train_anew(
            rated, corpora, fast, base, settings.seed, folder / CHECKPOINTS
        )
        summary = "Two low-rank adapters for a transformer, and weights that join them with `fast`."
        method = "On the first fold, by adapters and a fast model that had not yet seen that fold."
    report = held_aside.report(before)
    base = reranker.adapters[0].base
    revision = f", revision `{REVISIONS[base]}`" if base in REVISIONS else ""
    sources = (
        f"The transformer is `{base}`{revision}. It is downloaded on first use, and keeps its own "
        f"licence.\n\n| source | used for | licence |\n| --- | --- | --- |\n{SOURCES}\n"
        "The articles belong to their publishers, and the model holds none of their text. Its "
        "weights are under CC BY-SA 4.0, like those of the `fast` model that it needs.\n"
    )
    card = model_card("accurate", summary, command, f"{method}\n\n{report.scores}", sources)
    save_folder(folder, reranker, card)
    return report
