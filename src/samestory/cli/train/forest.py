"""The `train forest` command."""

from typing import Annotated

import typer

from samestory.cli.inputs import with_reading_options
from samestory.cli.options import ArticleInputs, MoreArticleInputs
from samestory.cli.train.common import ModelFolder, RatedPairs, Seed, model_name, run_recipe
from samestory.extras import require_extra
from samestory.models.forest.groups import Group
from samestory.sources.options import ReadOptions

DEFAULT_ENCODER = "sentence-transformers/LaBSE"


@with_reading_options
def forest(
    pairs: RatedPairs,
    articles: ArticleInputs,
    output: ModelFolder,
    reading: ReadOptions,
    more_articles: MoreArticleInputs = None,
    features: Annotated[
        Group,
        typer.Option(
            case_sensitive=False,
            metavar="GROUP",
            help="ALL, LEX+EMB, LEX (shared words and phrases), EMB (embeddings) or DATE.",
        ),
    ] = Group.ALL,
    regressor: Annotated[
        bool, typer.Option("--regressor", help="Predict any score from 1 to 4, not a class.")
    ] = False,
    encoder: Annotated[
        str,
        typer.Option(
            metavar="NAME|DIR",
            callback=model_name,
            help="The sentence encoder: on Hugging Face, or a folder.",
            show_default="LaBSE",
        ),
    ] = DEFAULT_ENCODER,
    seed: Seed = 0,
) -> None:
    """Train TMA's system: a random forest over shared words, embeddings and dates.

    Example: samestory train forest --pairs rated.csv --articles news.jsonl -o my-model
    """
    require_extra("papers" if Group.EMB in features.parts else "forest", "Training this forest")
    from samestory.sources.web.cache import cache_root
    from samestory.training.forest.run import Settings, train_forest

    download = reading.download
    cache = cache_root(download.cache_dir) / "embeddings" if download.cache else None
    settings = Settings(features, regressor, encoder, cache, seed)
    run_recipe(
        lambda rated, command: train_forest(rated, settings, output, command),
        pairs,
        [*articles, *(more_articles or [])],
        reading,
        output,
    )
