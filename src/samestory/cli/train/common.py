"""What every recipe's command takes, reads and prints."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from samestory.cli.inputs import report_counts
from samestory.cli.printing import printable
from samestory.extras import require_extra
from samestory.sources.options import ReadCounts, ReadOptions

if TYPE_CHECKING:
    from samestory.training.cards import Report
    from samestory.training.rated_pairs import RatedPair

RatedPairs = Annotated[Path, typer.Option(help="Pairs with an Overall rating from 1 to 4.")]
ModelFolder = Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The seed of all random choices.")]


def model_name(given: str) -> str:
    """An empty name, as from an unset shell variable, would load a model without layers."""
    if not given.strip():
        raise typer.BadParameter("It needs a name or a folder.")
    return given


def check_built_in_recipe(corpora: Path | None, encoder: str | None) -> None:
    """What `train fast` and `train accurate` need before they import anything heavy."""
    if encoder is not None and not corpora:
        raise typer.BadParameter("It needs --corpora too.", param_hint="--encoder")
    require_extra("train", "Training")


def run_recipe(
    recipe: "Callable[[list[RatedPair], str], Report]",
    pairs: Path,
    articles: list[str],
    reading: ReadOptions,
    output: Path,
) -> None:
    """`recipe` takes the pairs and this command line, and writes the folder."""
    from samestory.evaluation.labels import read_labelled_pairs
    from samestory.models.folder import check_destination
    from samestory.progress import showing_progress
    from samestory.sources.reading import read_articles
    from samestory.training.rated_pairs import check_enough, join_ratings

    check_destination(output)
    counts = ReadCounts()
    read = read_articles(articles, reading, counts)
    rated, left_out = join_ratings(read_labelled_pairs(pairs, counts, reading.encoding), read)
    report_counts(counts)
    if left_out:
        print(printable(f"Rows left out: {len(left_out):,}. {left_out[0]}."), file=sys.stderr)
    check_enough(rated)
    with showing_progress():
        report = recipe(rated, shlex.join(["samestory", *sys.argv[1:]]))
    print(report.scores, end="")
    option = f"--model {output}"
    if report.verdict == "worse":
        advice = "Keep to the built-in model, or rate more pairs and train again."
    elif report.verdict == "unclear":
        advice = f"More rated pairs may show a difference. To try it anyway, pass {option}"
    else:
        advice = f"Use it with {option}"
    print(f"Wrote {output}. {advice}", file=sys.stderr)
