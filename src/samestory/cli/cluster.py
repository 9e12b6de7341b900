"""The `cluster` command."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from samestory.cli.inputs import Inputs, report_counts, with_reading_options
from samestory.cli.options import (
    ModelName,
    OutletTable,
    PartitionSize,
    PerUnit,
    RayAddress,
    ReaderLanguage,
    output_option,
)
from samestory.cli.printing import (
    print_styled,
    printable,
    say,
    say_problems,
    span_in_days,
    story_facts,
)
from samestory.distributed import PARTITION_SIZE
from samestory.plurals import counted
from samestory.sources.options import ReadCounts, ReadOptions
from samestory.stories.strictness import DEFAULT_STRICTNESS
from samestory.stories.units import Per

if TYPE_CHECKING:
    from samestory.stories.headlines import Headline
    from samestory.stories.results import Stories

_MEMBERS_SHOWN = 2


@with_reading_options
def cluster(
    inputs: Inputs,
    reading: ReadOptions,
    output: Annotated[
        Path | None,
        output_option("Write the rows to a .jsonl, .csv, .parquet or .xlsx file."),
    ] = None,
    per: PerUnit = Per.ARTICLE,
    reader: ReaderLanguage = None,
    outlets: OutletTable = None,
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
    from samestory.cli.overwriting import guard_output
    from samestory.models.folder import load_model
    from samestory.outputs.writing import check_output
    from samestory.progress import showing_progress
    from samestory.sources.outlets import read_outlets
    from samestory.sources.reading import read_articles
    from samestory.stories.clustering import cluster_articles
    from samestory.stories.results import Stories
    from samestory.stories.tables import model_settings, table_columns

    counts = ReadCounts()
    if ray is not None:
        from samestory.distributed import commands

        if not output or report or reader or outlets or per is not Per.ARTICLE:
            cause = "It needs -o, and takes no --report, --per, --reader or --outlets."
            raise typer.BadParameter(cause, param_hint="--ray")
        guard_output(output, inputs)
        summary = commands.cluster(
            ray, inputs, output, reading, model, strictness, partition_size, counts
        )
        report_counts(counts)
        say(f"{summary}.")
        return
    if per is Per.DAY:
        output = output or Path("-")
    check_output(output)
    checked = guard_output(output, [*inputs, outlets], table_columns(per))
    table, scorer = read_outlets(outlets) if outlets else [], load_model(model)
    settings = model_settings(model, scorer) | {"strictness": strictness}
    with showing_progress():
        found = cluster_articles(read_articles(inputs, reading, counts), scorer, strictness)
        stories = Stories(found.placements, model=scorer, outlets=table, settings=settings)
        if output and str(output) != "-":
            stories.write(output, per, reader, checked)
        if report:
            from samestory.web.report import write_report

            write_report(stories, report, reader)
    if output is None:
        (_print_storylines if per is Per.STORYLINE else _print_stories)(stories, top, reader)
    elif str(output) == "-":
        stories.write(output, per, reader)
    unplaced = [p.article for p in stories.placements if p.article.problem]
    counts.problems = len(unplaced)
    report_counts(counts)
    say_problems(unplaced)
    say(f"{stories.summary()}.")
    if report:
        say(f"The report is in {report}.")


def _print_stories(stories: "Stories", top: int, reader: str | None) -> None:
    from samestory.stories.headlines import headline_of

    shown = [story for story in stories[:top] if len(story) > 1] or stories[:top]
    for story, headline in zip(shown, stories.headlines(reader, len(shown)), strict=True):
        facts = story_facts(
            len(story), story.independent_reports, len(story.sources), story.languages
        )
        _print_heading(story.id, headline, facts)
        others = [p.article for p in story.placements if p.copy_of is None]
        others.sort(key=lambda article: bool(reader) and article.lang != reader)
        lines = (headline_of(article) for article in others if article is not headline.article)
        for line in islice(lines, _MEMBERS_SHOWN):
            print(printable(f"    - {line}"))


def _print_storylines(stories: "Stories", top: int, reader: str | None) -> None:
    from samestory.stories.members import Story
    from samestory.stories.tables import storyline_headlines, with_headlines

    shown = stories.storylines[:top]
    for own, headline in zip(shown, storyline_headlines(shown, stories.model, reader), strict=True):
        whole = Story.joined(own)
        facts = counted(len(own), "story", "stories"), counted(len(whole), "article")
        keywords = ", ".join(headline.keywords)
        _print_heading(whole.storyline, headline, *facts, span_in_days(*whole.span), keywords)
        for _, other in with_headlines(own[1 : 1 + _MEMBERS_SHOWN], stories.model, reader):
            print(printable(f"    - {other.text}"))
            if other.note:
                print_styled(f"      {other.note}", "italic")


def _print_heading(number: int, headline: "Headline", *facts: str) -> None:
    print_styled(f"{number:>2}. {headline.text}", "bold")
    if headline.note:
        print_styled(f"    {headline.note}", "italic")
    print_styled(f"    {' · '.join(filter(None, facts))}", "dim")
