"""The `evaluate` commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from samestory.cli.help import Command
from samestory.cli.inputs import report_counts, with_reading_options
from samestory.cli.options import AsJson
from samestory.cli.printing import printable, say
from samestory.sources.options import ReadCounts, ReadOptions

if TYPE_CHECKING:
    from samestory.evaluation.tables import Table

evaluate = typer.Typer(help="Measure scores or stories against gold labels.", no_args_is_help=True)


@evaluate.command(cls=Command)
@with_reading_options
def pairs(
    predictions: Annotated[Path, typer.Argument(help="The table that `score` wrote.")],
    gold: Annotated[Path, typer.Option(metavar="PAIRS", help="Pairs with an Overall label.")],
    reading: ReadOptions,
    articles: Annotated[
        list[str] | None,
        typer.Option(
            metavar="INPUT",
            help="The articles, to find the pairs with bodies where PREDICTIONS does not say.",
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the figures to this HTML file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure predicted scores: Pearson's r, F1 and label divergence, overall and by language.

    Example: samestory evaluate pairs predictions.csv --gold pairs.csv --report report.html
    """
    from samestory.evaluation.labels import read_labelled_pairs, read_predictions
    from samestory.evaluation.pairs import evaluate_pairs
    from samestory.evaluation.report import render_report
    from samestory.evaluation.tables import PAIR_LEGEND, pair_notes, pair_tables
    from samestory.outputs.writing import atomic_path

    counts = ReadCounts()
    result = evaluate_pairs(
        read_predictions(predictions, counts),
        read_labelled_pairs(gold, counts, reading.encoding),
        _ids_with_bodies(articles, reading) if articles else None,
    )
    if report:
        with atomic_path(report) as draft:
            page = render_report(result, f"{predictions.name} against {gold.name}")
            draft.write_text(page, encoding="utf-8", errors="replace")
    if as_json:
        print(json.dumps(asdict(result), indent=2))
    else:
        _print_tables(pair_tables(result), PAIR_LEGEND)
    _print_notes(pair_notes(result), counts)


@evaluate.command(cls=Command)
@with_reading_options
def stories(
    stories: Annotated[Path, typer.Argument(help="The table that `cluster` wrote.")],
    gold: Annotated[
        Path, typer.Option(metavar="ARTICLES", help="Articles with a gold story or storyline.")
    ],
    reading: ReadOptions,
    level: Annotated[
        Literal["story", "storyline"] | None,
        typer.Option(
            help="What to measure. By default stories, unless the gold has only storylines."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure stories or storylines: B-cubed and pairwise precision, recall and F1.

    Example: samestory evaluate stories stories.jsonl --gold examples/articles.jsonl
    """
    from samestory.evaluation.story_files import evaluate_stories, read_gold_stories, read_stories
    from samestory.evaluation.tables import story_notes, story_table

    counts = ReadCounts()
    result = evaluate_stories(
        read_stories(stories, counts), read_gold_stories(gold, reading, counts), level
    )
    if as_json:
        about = {"counts": asdict(result.counts), "level": result.level}
        print(json.dumps(asdict(result.scores) | about, indent=2))
    else:
        _print_tables([story_table(result)])
    _print_notes(story_notes(result), counts)


def _ids_with_bodies(inputs: list[str], reading: ReadOptions) -> set[str]:
    from samestory.cleaning.articles import clean
    from samestory.progress import showing_progress, track
    from samestory.sources.reading import read_articles

    counts = ReadCounts()
    with showing_progress():
        cleaned = map(clean, track(read_articles(inputs, reading, counts), "Reading articles"))
        ids = {str(a.id).strip() for a in cleaned if a.text and not a.problem}
    report_counts(counts)
    return ids


def _print_tables(tables: "list[Table]", legend: str = "") -> None:
    import rich.box
    import rich.table
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    for table in tables:
        drawn = rich.table.Table(
            box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for position, header in enumerate(table.headers):
            # Two-word headers take two lines, so that a table fits 80 columns.
            drawn.add_column(
                header.replace(" ", "\n"),
                justify="right" if position else "left",
                overflow="fold",
                min_width=0 if position else len("with bodies"),
            )
        for row in table.rows:
            drawn.add_row(*map(printable, row))
        console.print(table.title, style="bold")
        console.print(drawn)
        console.print()
    if legend:
        console.print(legend, style="dim")


def _print_notes(notes: list[str], counts: ReadCounts) -> None:
    if counts.empty_rows:
        notes = [*notes, f"Empty rows (skipped): {counts.empty_rows:,}."]
    say(*notes, *counts.notes())
