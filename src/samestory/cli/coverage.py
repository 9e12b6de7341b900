"""The `coverage` command."""

from enum import StrEnum
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samestory.cli.options import AsJson, ReaderLanguage, output_option
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import (
    print_json,
    printable,
    say,
)
from samestory.cli.store_options import Groups, MinSize, Since, StorePath, Until
from samestory.cli.stories import print_summary
from samestory.plurals import counted

if TYPE_CHECKING:
    from samestory.stories.coverage import Coverage

_MISSED_COLUMNS = ("story", "headline", "size")


class Row(StrEnum):
    PAIR = "pair"
    STORY = "story"


def coverage(
    db: StorePath,
    by: Annotated[
        str,
        typer.Option(
            metavar="source|lang|COLUMN",
            help="Compare outlets, languages, or the groups in a column of `outlets`.",
        ),
    ] = "source",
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
            help="List the stories that this outlet or language did not cover.",
        ),
    ] = None,
    since: Since = None,
    until: Until = None,
    group: Groups = None,
    min_size: MinSize = 1,
    per: Annotated[
        Row,
        typer.Option(help="A row for each pair, or for each story with a column for each name."),
    ] = Row.PAIR,
    reader: ReaderLanguage = None,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, output_option("Write the rows to a .jsonl, .csv, .parquet or .xlsx file.")
    ] = None,
) -> None:
    """Show how much outlets or languages cover the same stories, and who is first.

    Example: samestory coverage --db news.db --by lang
    """
    from samestory.outputs.writing import check_output, write_rows
    from samestory.store.browse.coverage import STORY_COLUMNS
    from samestory.store.store import Store
    from samestory.stories.coverage import COLUMNS

    check_output(output)
    guard_output(output, [db])
    top = top or (100 if output or as_json else 10)
    where: dict[str, Any] = {"since": since, "until": until, "min_size": min_size, "group": group}
    compared: dict[str, Any] = {"names": names or (), "top": top, **where}
    with Store(db, create=False) as store:
        if by not in ("source", "lang") and not any(
            by in o.groups for o in store.outlets().values()
        ):
            cause = "It is source, lang, or a column of the table that `samestory outlets` loaded."
            raise typer.BadParameter(cause, param_hint="--by")
        settings = store.table_settings(None, by=by, **where)
        if per is Row.STORY and not missed:
            table = store.coverage_rows(by, **compared)
            if as_json and not output:
                print_json(list(table))
            else:
                write_rows(table, output, STORY_COLUMNS, ".csv", settings=settings)
            return
        if missed:
            page = store.missed_stories(by, missed, limit=top, reader=reader, **where)
            rows = [story.to_dict() for story in page]
        else:
            found = store.coverage(by, **compared)
            rows = list(found.rows())
    if output:
        write_rows(rows, output, _MISSED_COLUMNS if missed else COLUMNS, settings=settings)
    elif as_json:
        print_json(rows)
    elif missed:
        for story in page:
            print_summary(story)
    elif rows:
        _print_matrix(found)
    if not rows:
        say("It missed no story." if missed else f"There are not two of {by} to compare.")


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
