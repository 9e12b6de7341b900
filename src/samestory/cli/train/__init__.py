"""The `train` commands, one for each recipe."""

import typer

from samestory.cli.help import Command
from samestory.cli.train.accurate import accurate
from samestory.cli.train.fast import fast
from samestory.cli.train.forest import forest
from samestory.cli.train.stack import stack

train = typer.Typer(help="Train a model on rated pairs.", no_args_is_help=True)
train.command(cls=Command)(fast)
train.command(cls=Command)(accurate)
train.command(cls=Command)(forest)
train.command(cls=Command)(stack)
