"""The `train` commands, one for each recipe."""

import typer

from samestory.cli.train.fast import fast

train = typer.Typer(help="Train a model on rated pairs.", no_args_is_help=True)
train.command()(fast)
