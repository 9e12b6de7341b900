"""The `compare` command."""

from typing import Annotated

import typer

from samestory.cli.inputs import only_article, with_reading_options
from samestory.cli.options import AsJson, ModelName
from samestory.cli.printing import print_json, printable
from samestory.sources.options import ReadOptions

_SIDE = "A file or a page URL that holds one article, or - for standard input."


@with_reading_options
def compare(
    a: Annotated[str, typer.Argument(metavar="A", help=_SIDE)],
    b: Annotated[str, typer.Argument(metavar="B", help="The other article.")],
    reading: ReadOptions,
    as_json: AsJson = False,
    model: ModelName = "fast",
) -> None:
    """Tell whether two articles report the same story, and why.

    Example: samestory compare examples/a.json examples/b.json
    """
    one, other = only_article(a, reading), only_article(b, reading)
    from samestory.comparison import compare_pair
    from samestory.models.folder import load_model

    result = compare_pair(one, other, load_model(model))
    if as_json:
        print_json(result.to_dict())
        return
    print(printable(result.verdict))
    for heading, text in result.findings():
        print(f"  {heading:<18}" + f"\n{'':20}".join(map(printable, text.split("\n"))))
