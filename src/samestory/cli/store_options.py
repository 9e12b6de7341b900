"""Options of the commands that work on a store."""

from datetime import datetime, time
from pathlib import Path
from typing import Annotated, Any

import typer

from samestory.cli.options import model_option, output_option
from samestory.cli.times import parse_time


def time_option(help: str, time_of_day: time = time.min) -> Any:
    return typer.Option(
        parser=lambda text: parse_time(text, time_of_day), metavar="TIME", help=help
    )


StorePath = Annotated[
    Path,
    typer.Option("--db", metavar="FILE", help="The store: a file that `add` or `watch` makes."),
]
AddingModel = Annotated[
    str | None,
    model_option("By default the store's own, or else fast. Another one becomes the store's own."),
]
MovedModel = Annotated[str | None, model_option("The store's model, if its folder has moved.")]
Strictness = Annotated[
    float | None,
    typer.Option(
        min=0.01,
        max=0.99,
        help="Between 0 and 1. Higher makes tighter stories. The store remembers it.",
    ),
]
Since = Annotated[
    datetime | None,
    time_option("Count only articles from a date (2025-05-12) or within an age (24h)."),
]
Until = Annotated[datetime | None, time_option("Count only articles up to this time.", time.max)]
Languages = Annotated[
    list[str] | None,
    typer.Option(
        "--lang",
        metavar="CODE",
        help="Only stories reported in this language, such as de. Repeatable.",
    ),
]
Sources = Annotated[
    list[str] | None, typer.Option("--source", help="Only stories of this outlet. Repeatable.")
]
Groups = Annotated[
    list[str] | None,
    typer.Option(
        "--group", help="Only stories of a group of `outlets`, such as country=UK. Repeatable."
    ),
]
RowsFile = Annotated[
    Path | None, output_option("Write the stories' rows to a .jsonl, .csv, .parquet or .xlsx file.")
]
ReportFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the stories as one searchable HTML file.")
]
TopOrAll = Annotated[
    int | None, typer.Option("--top", min=1, help="How many stories. A file gets all by default.")
]
MinSize = Annotated[int, typer.Option(min=1, help="Only stories of at least this many articles.")]
Top = Annotated[int, typer.Option(min=1, help="How many to print.")]
