"""The `cluster` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from samestory.cli.inputs import Inputs, report_counts, with_reading_options
from samestory.cli.options import ModelName, PartitionSize, RayAddress, output_option
from samestory.cli.printing import (
    print_styled,
    printable,
    say,
    say_problems,
    story_facts,
)
from samestory.distributed import PARTITION_SIZE
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.stories.strictness import DEFAULT_STRICTNESS

if TYPE_CHECKING:
    from samestory.stories.results import Stories

_MEMBERS_SHOWN = 2


@with_reading_options
def cluster(
    inputs: Inputs,
    reading: ReadOptions,
    output: Annotated[
        Path | None,
        output_option("Write a row for each article to a .jsonl, .csv, .parquet or .xlsx file."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the stories as one searchable HTML file."),
    ] = None,
    strictness: Annotated[
        float,
        typer.Option(min=0.01, max=0.99, help="Between 0 and 1. Higher makes tighter stories."),
    ] = DEFAULT_STRICTNESS,
    top: Annotated[int, typer.Option(min=1, help="How many stories to print.")] = 15,
    model: ModelName = "fast",
    ray: RayAddress = None,
    partition_size: PartitionSize = PARTITION_SIZE,
) -> None:
    """Group articles into stories. Without -o, print the largest.

    Example: samestory cluster examples/articles.jsonl -o stories.csv
    """
    from samestory.models.folder import load_model
    from samestory.outputs.writing import check_output, write_rows
    from samestory.progress import showing_progress, track
    from samestory.sources.reading import read_articles
    from samestory.stories.clustering import cluster_articles
    from samestory.stories.results import COLUMNS, DETAILS

    if ray is not None:
        from samestory.distributed import commands

        if report or not output:
            raise typer.BadParameter("It needs -o, and makes no --report.", param_hint="--ray")
        counts = ReadCounts()
        summary = commands.cluster(
            ray, inputs, output, reading, model, strictness, partition_size, counts
        )
        report_counts(counts)
        say(f"{summary}.")
        return
    check_output(output)
    counts, scorer = ReadCounts(), load_model(model)
    with showing_progress():
        stories = cluster_articles(read_articles(inputs, reading, counts), scorer, strictness)
        if output and str(output) != "-":
            rows = track(stories.rows(), "Writing", len(stories.placements))
            write_rows(rows, output, (*COLUMNS, *DETAILS))
    if report:
        from samestory.web.report import write_report

        write_report(stories, report)
    if output is None:
        _print_largest(stories, top)
    elif str(output) == "-":
        write_rows(stories.rows(), output, (*COLUMNS, *DETAILS))
    unplaced = [p.article for p in stories.placements if p.article.problem]
    counts.problems = len(unplaced)
    report_counts(counts)
    say_problems(unplaced)
    say(f"{stories.summary()}.")
    if report:
        say(f"The report is in {report}.")


def _print_largest(stories: "Stories", top: int) -> None:
    from samestory.stories.results import headline_of

    shared = [story for story in stories[:top] if len(story) > 1]
    for story in shared or stories[:top]:
        facts = story_facts(
            len(story), story.independent_reports, len(story.sources), story.languages
        )
        print_styled(f"{story.id:>2}. {story.headline}", "bold")
        print_styled(f"    {facts}", "dim")
        others = [p.article for p in story.placements if not p.lead and p.copy_of is None]
        for article in others[:_MEMBERS_SHOWN]:
            print(printable(f"    - {headline_of(article)}"))
