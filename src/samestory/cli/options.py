"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

from samestory.errors import InputError
from samestory.stories.units import Per


def model_option(help: str) -> Any:
    return typer.Option("--model", metavar="fast|accurate|DIR", help=help)


ModelName = Annotated[str, model_option("A built-in model, or a folder that `train` wrote.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ArticleInputs = Annotated[
    list[str],
    typer.Option("--articles", metavar="INPUT...", help="The articles that the ids refer to."),
]
# An option takes one value, so the other INPUTs after --articles arrive as arguments.
MoreArticleInputs = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")]
RayAddress = Annotated[
    str | None,
    typer.Option(
        "--ray",
        metavar="ADDRESS",
        help="Run on the Ray cluster at auto or HOST:PORT, or start one with local.",
        rich_help_panel="Ray",
    ),
]
PartitionSize = Annotated[
    int, typer.Option(min=10, help="About how many articles a task holds.", rich_help_panel="Ray")
]
PerUnit = Annotated[
    Per,
    typer.Option(
        "--per",
        case_sensitive=False,
        help="What a row of -o is.",
        metavar="article|story|storyline|day",
    ),
]
OutletTable = Annotated[
    Path | None,
    typer.Option("--outlets", metavar="FILE", help="A table with outlet, aliases and any groups."),
]


def _language(name: str | None) -> str | None:
    if name is None:
        return None
    from samestory.stories.headlines import reader_language

    try:
        return reader_language(name)
    except InputError as error:
        raise typer.BadParameter(str(error)) from error


ReaderLanguage = Annotated[
    str | None,
    typer.Option(
        "--reader",
        metavar="LANG",
        callback=_language,
        help="Choose headlines in this language, and gloss the others in English.",
    ),
]


def output_option(help: str) -> Path | None:
    option: Path | None = typer.Option("--output", "-o", metavar="FILE", help=help)
    return option
