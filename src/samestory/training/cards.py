"""The parts that every model card shares."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Verdict = Literal["better", "worse", "unclear"]


class Report(NamedTuple):
    """What a recipe says of the model that it wrote."""

    scores: str
    """In Markdown, as the card holds them."""
    verdict: Verdict | None = None
    """How it compares with the model that it started from, if there was one."""


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def figure(value: float | None) -> str:
    """A measure for a table's cell, which stays empty where it is undefined."""
    return "" if value is None else f"{value:.3f}"


def model_card(recipe: str, summary: str, command: str, scores: str, sources: str) -> str:
    """`scores` and `sources` are Markdown that ends with a line break."""
    article = "An" if recipe[0] in "aeiou" else "A"
    return (
        f"# {article} `{recipe}` model for samestory\n\n{summary}\n\n"
        f"## Made by\n\n```sh\n{command}\n```\n\n## Scores\n\n{scores}\n## Sources\n\n{sources}"
    )
