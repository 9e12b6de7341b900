"""`python -m samestory.training.storylines DATA` trains the storyline linker."""

from pathlib import Path
from typing import Annotated

import typer

from samestory.models.folder import load_model
from samestory.stories.storylines.network import BUILT_IN
from samestory.training.storylines.datasets import SOURCES, build
from samestory.training.storylines.run import train, validate


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public corpora.")],
    output: Annotated[Path, typer.Option("-o", help="By default, the built-in one.")] = BUILT_IN,
    model: str = "fast",
    seed: int = 0,
    check: Annotated[
        bool, typer.Option(help="First train without a third of the affairs, and measure on those.")
    ] = False,
) -> None:
    loaded = load_model(model)
    datasets = {name: build(loaded, *source(data)) for name, source in SOURCES.items()}
    if check:
        network = train(datasets, seed, hold_out=True)
        for shape, score in validate(datasets, network.predict).items():
            print(f"{shape:26} P {score.precision:.3f}  R {score.recall:.3f}  F1 {score.f1:.3f}")
    train(datasets, seed).save(output)


if __name__ == "__main__":
    typer.run(main)
