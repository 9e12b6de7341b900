"""The `train` commands, one for each recipe."""

import typer

from samestory.cli.train.accurate import accurate
from samestory.cli.train.fast import fast
from samestory.cli.train.forest import forest
from samestory.cli.train.stack import stack

train = typer.Typer(help="Train a model on rated pairs.", no_args_is_help=True)
train.command()(fast)
train.command()(accurate)
train.command()(forest)
train.command()(stack)
