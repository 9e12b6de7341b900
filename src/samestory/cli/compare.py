"""The `compare` command."""

from itertools import islice
from typing import Annotated

import typer

from samestory.article import Article
from samestory.cli.inputs import with_reading_options
from samestory.cli.options import AsJson, ModelName
from samestory.cli.printing import print_json, printable, say
from samestory.errors import InputError
from samestory.sources.options import ReadCounts, ReadOptions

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
    one, other = _only_article(a, reading), _only_article(b, reading)
    from samestory.comparison import compare_pair
    from samestory.models.folder import load_model

    result = compare_pair(one, other, load_model(model))
    if as_json:
        print_json(result.to_dict())
        return
    print(printable(result.verdict))
    for heading, text in result.findings():
        print(f"  {heading:<18}" + f"\n{'':20}".join(map(printable, text.split("\n"))))


def _only_article(name: str, reading: ReadOptions) -> Article:
    from samestory.sources.reading import read_articles

    counts = ReadCounts()
    articles = list(islice(read_articles([name], reading, counts), 2))
    if len(articles) > 1:
        raise InputError(
            f"{name} holds more than one article, and `compare` takes one a side. "
            "Use `samestory cluster` or `samestory score` for many."
        )
    say(*counts.notes())
    return articles[0] if articles else Article(problem=f"there is nothing in {name}")
