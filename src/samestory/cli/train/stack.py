"""The `train stack` command."""

from functools import partial
from math import isfinite
from typing import Annotated

import typer

from samestory.cli.collect import TranslatorName
from samestory.cli.inputs import with_reading_options
from samestory.cli.options import ArticleInputs, MoreArticleInputs
from samestory.cli.train.common import ModelFolder, RatedPairs, Seed, model_name, run_recipe
from samestory.extras import require_extra
from samestory.models.stack.members import MEMBERS
from samestory.sources.options import ReadOptions
from samestory.training.stack.settings import Settings, StackerName, Tuning


def _finite(value: float) -> float:
    if not isfinite(value):
        raise typer.BadParameter(f"{value} is not a finite number.")
    return value


_base = partial(typer.Option, metavar="NAME|DIR", callback=model_name)
_tuning = partial(typer.Option, rich_help_panel="Fine-tuning", callback=_finite)


@with_reading_options
def stack(
    pairs: RatedPairs,
    articles: ArticleInputs,
    output: ModelFolder,
    reading: ReadOptions,
    more_articles: MoreArticleInputs = None,
    members: Annotated[
        str,
        typer.Option(
            help="Some of T, D, B, TD, TB, DB, TDB (title, description, body), with commas. "
            "Add t for English, as in Tt."
        ),
    ] = "all",
    stacker: Annotated[
        StackerName, typer.Option(case_sensitive=False, help="What joins the members' cosines.")
    ] = Settings.stacker,
    multilingual: Annotated[
        str, _base(help="The base model of the members that read the original.")
    ] = Settings.multilingual,
    english: Annotated[
        str, _base(help="The base model of the members that read English.")
    ] = Settings.english,
    translator: TranslatorName = Settings.translator,
    seed: Seed = Tuning.seed,
    epochs: Annotated[int, _tuning(min=1, help="Passes over the pairs.")] = Tuning.epochs,
    batch_size: Annotated[int, _tuning(min=1, help="Pairs in a step.")] = Tuning.batch_size,
    learning_rate: Annotated[
        float, _tuning(min=0, max=1, help="AdamW's highest learning rate.")
    ] = Tuning.learning_rate,
    weight_decay: Annotated[
        float, _tuning(min=0, max=1, help="AdamW's weight decay.")
    ] = Tuning.weight_decay,
    warmup: Annotated[
        float, _tuning(min=0, max=1, help="The share of steps in which the learning rate rises.")
    ] = Tuning.warmup,
    s_min: Annotated[
        float, _tuning(min=-1, max=0.9, help="The cosine that a rating of 4 asks for.")
    ] = Tuning.s_min,
    tokens: Annotated[int, _tuning(min=8, help="Tokens read of each field.")] = Settings.tokens,
    body_tokens: Annotated[
        int, _tuning(min=8, help="Tokens read by B and Bt.")
    ] = Settings.body_tokens,
    checks_per_epoch: Annotated[
        int, _tuning(min=1, max=1000, help="How often to validate. The best weights are kept.")
    ] = Tuning.checks_per_epoch,
    checkpoint_minutes: Annotated[
        float, _tuning(min=0, help="How often to save what a stopped run resumes from.")
    ] = Settings.checkpoint_minutes,
) -> None:
    """Train Polimi's system: fine-tuned sentence encoders, stacked. It wants a GPU.

    Run a stopped command again, and it resumes.

    Example: samestory train stack --pairs rated.csv --articles news.jsonl --members T,B -o my-stack
    """
    settings = Settings(
        members=_member_names(members),
        multilingual=multilingual,
        english=english,
        translator=translator,
        stacker=stacker,
        tokens=tokens,
        body_tokens=body_tokens,
        tuning=Tuning(
            epochs, learning_rate, weight_decay, warmup, s_min, batch_size, checks_per_epoch, seed
        ),
        checkpoint_minutes=checkpoint_minutes,
        download=reading.download,
    )
    require_extra("papers", "Training a stack")
    from samestory.training.stack.run import train_stack

    run_recipe(
        lambda rated, command: train_stack(rated, settings, output, command),
        pairs,
        [*articles, *(more_articles or [])],
        reading,
        output,
    )


def _member_names(given: str) -> tuple[str, ...]:
    names = set(MEMBERS) if given.lower() == "all" else {name.strip() for name in given.split(",")}
    if unknown := sorted(names - MEMBERS.keys()):
        raise typer.BadParameter(
            f"{unknown[0]!r} is not one of {', '.join(MEMBERS)}.", param_hint="--members"
        )
    return tuple(name for name in MEMBERS if name in names)
