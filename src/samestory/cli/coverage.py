"""The `coverage` command."""

from enum import StrEnum
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samestory.cli.options import AsJson, output_option
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import (
    print_json,
    print_story,
    printable,
    say,
)
from samestory.cli.store_options import MinSize, Since, StorePath, Until
from samestory.plurals import counted

if TYPE_CHECKING:
    from samestory.stories.coverage import Coverage

_MISSED_COLUMNS = ("story", "headline", "size")


class By(StrEnum):
    SOURCE = "source"
    LANG = "lang"


def coverage(
    db: StorePath,
    by: Annotated[By, typer.Option(help="Compare outlets or languages.")] = By.SOURCE,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--name", help="Compare this outlet or language, not the largest. Repeatable."
        ),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, help="How many to show. By default 10, or 100 for a file or JSON."),
    ] = None,
    missed: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="List the largest stories that this outlet or language did not cover.",
        ),
    ] = None,
    since: Since = None,
    until: Until = None,
    min_size: MinSize = 1,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, output_option("Write a row for each pair of them to a file.")
    ] = None,
) -> None:
    """Show how much outlets or languages cover the same stories, and who is first.

    Example: samestory coverage --db news.db --by lang
    """
    from samestory.outputs.writing import check_output, write_rows
    from samestory.store.store import Store
    from samestory.stories.coverage import COLUMNS

    check_output(output)
    guard_output(output, [db])
    top = top or (100 if output or as_json else 10)
    span: dict[str, Any] = {"since": since, "until": until}
    with Store(db, create=False) as store:
        if missed:
            page = store.missed_stories(by.value, missed, limit=top, min_size=min_size, **span)
            rows = [story.to_dict() for story in page]
        else:
            found = store.coverage(by.value, names=names or (), top=top, min_size=min_size, **span)
            rows = list(found.rows())
    if output:
        write_rows(rows, output, _MISSED_COLUMNS if missed else COLUMNS)
    elif as_json:
        print_json(rows)
    elif missed:
        for story in page:
            print_story(story)
    elif rows:
        _print_matrix(found)
    if not rows:
        say("It missed no story." if missed else f"There are not two of {by.value} to compare.")


def _print_matrix(found: "Coverage") -> None:
    from rich.cells import cell_len, set_cell_size

    names = [printable(name) for name in found.names]
    width = min(max(map(cell_len, names)), 24)
    places = range(len(names))
    heads = "".join(f"{column + 1:>5}" for column in places)
    print(f"{'':{width + 4}}{'stories':>8}{'first':>6} {heads}")
    for row, name in enumerate(names):
        ahead, behind = sum(found.earlier[row]), sum(other[row] for other in found.earlier)
        first = f"{ahead / (ahead + behind):.0%}" if ahead + behind else "-"
        shares = ("·" if row == column else f"{found.share(row, column):.0%}" for column in places)
        cells = "".join(f"{share:>5}" for share in shares)
        print(
            f"{row + 1:>3} {set_cell_size(name, width)}{found.stories[row]:>8,}{first:>6} {cells}"
        )
    say("A cell is the share of the row's stories that the column covers too.")
    say("`first` is how often the row published before another that has the story.")
    pairs = list(combinations(places, 2))
    ties = sum(found.ties[row][column] for row, column in pairs)
    unknown = sum(found.unknown(row, column) for row, column in pairs)
    if ties or unknown:
        say(
            f"It leaves out {counted(ties, 'tie')}, and {counted(unknown, 'case')} with the order "
            "unknown, where a date or its time is missing."
        )
