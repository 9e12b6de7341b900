"""The `samestory` command."""

import sys

import typer

from samestory.cli.collect import collect
from samestory.cli.evaluate import evaluate
from samestory.errors import SamestoryError

app = typer.Typer(
    help="Tell whether news articles, in any languages, report the same story.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


app.command()(collect)
app.add_typer(evaluate, name="evaluate")


@app.callback()
def options() -> None:
    pass


def main() -> None:
    try:
        app()
    except SamestoryError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
