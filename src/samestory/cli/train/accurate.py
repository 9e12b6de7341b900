"""The `train accurate` command."""

from pathlib import Path
from typing import Annotated

import typer

from samestory.cli.inputs import with_reading_options
from samestory.cli.options import ArticleInputs, MoreArticleInputs
from samestory.cli.train.common import (
    ModelFolder,
    RatedPairs,
    Seed,
    check_built_in_recipe,
    run_recipe,
)
from samestory.sources.options import ReadOptions


@with_reading_options
def accurate(
    pairs: RatedPairs,
    articles: ArticleInputs,
    output: ModelFolder,
    reading: ReadOptions,
    more_articles: MoreArticleInputs = None,
    corpora: Annotated[
        Path | None,
        typer.Option(help="The folder of public corpora. With it, the adapters start anew."),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(help="With --corpora, a BERT encoder in place of LaBSE."),
    ] = None,
    keep_adapters: Annotated[
        bool,
        typer.Option(
            "--keep-adapters",
            help="With --corpora, only join the built-in adapters to `fast` anew.",
        ),
    ] = False,
    seed: Seed = 0,
) -> None:
    """Adapt the accurate model to your ratings, or with --corpora train it anew.

    Example: samestory train accurate --pairs rated.csv --articles news.jsonl -o my-model
    """
    check_built_in_recipe(corpora, encoder)
    if keep_adapters and (encoder or not corpora):
        raise typer.BadParameter("--keep-adapters needs --corpora, and takes no --encoder.")
    from samestory.training.accurate.run import Settings, train_accurate

    settings = Settings(corpora, encoder, seed, keep_adapters)
    run_recipe(
        lambda rated, command: train_accurate(rated, settings, output, command),
        pairs,
        [*articles, *(more_articles or [])],
        reading,
        output,
    )
