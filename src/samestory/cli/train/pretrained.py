"""The check on an option that names a pretrained model."""

import typer


def model_name(given: str) -> str:
    """An empty name, as from an unset shell variable, would load a model without layers."""
    if not given.strip():
        raise typer.BadParameter("It needs a name or a folder.")
    return given
