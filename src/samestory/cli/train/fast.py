"""The `train fast` command."""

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
def fast(
    pairs: RatedPairs,
    articles: ArticleInputs,
    output: ModelFolder,
    reading: ReadOptions,
    more_articles: MoreArticleInputs = None,
    corpora: Annotated[
        Path | None,
        typer.Option(help="The folder of public corpora. With it, the networks start anew."),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            help="With --corpora, also build the lexicon: from this BERT encoder, "
            "or from the word vectors of this fast model's folder."
        ),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Adapt the fast model to your ratings, or with --corpora train it anew.

    Example: samestory train fast --pairs rated.csv --articles news.jsonl -o my-model
    """
    check_built_in_recipe(corpora, encoder)
    from samestory.sources.web.cache import cache_root
    from samestory.training.fast.run import Settings, train_fast

    settings = Settings(corpora, encoder, cache_root(reading.download.cache_dir) / "words", seed)
    run_recipe(
        lambda rated, command: train_fast(rated, settings, output, command),
        pairs,
        [*articles, *(more_articles or [])],
        reading,
        output,
    )
