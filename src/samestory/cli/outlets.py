"""The `outlets` command."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from samestory.cli.options import AsJson, output_option
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import print_json, printable, say
from samestory.cli.store_options import StorePath, Top
from samestory.plurals import counted

_COLUMNS = ("outlet", "aliases")


def outlets(
    db: StorePath,
    table: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="Load a table with outlet, aliases and any groups, such as country.",
        ),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget the table.")] = False,
    output: Annotated[
        Path | None, output_option("Write all outlets as a table, to edit and load again.")
    ] = None,
    top: Top = 20,
    as_json: AsJson = False,
) -> None:
    """List a store's outlets, or load a table that gives them aliases and groups.

    Example: samestory outlets outlets.csv --db news.db
    """
    from samestory.outputs.writing import check_output, write_rows
    from samestory.store.store import Store

    if table and clear:
        raise typer.BadParameter("Give a table or --clear, not both.", param_hint="--clear")
    check_output(output)
    guard_output(output, [db, table])
    with Store(db, create=False) as store:
        if table or clear:
            store.set_outlets(table or [])
        by_source = store.outlets()
        tallies = store.tallies("source", limit=len(by_source))
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for source, outlet in by_source.items():
        spellings[outlet.name] += [source, *outlet.aliases]
    named = {outlet.name: outlet for outlet in by_source.values()}
    rows = [
        {
            "outlet": tally.name,
            "aliases": "; ".join(sorted(set(spellings[tally.name]) - {tally.name})),
            **named[tally.name].groups,
        }
        for tally in tallies
    ]
    if output:
        write_rows(rows, output, _COLUMNS)
    elif as_json:
        counts = ({"articles": tally.articles, "stories": tally.stories} for tally in tallies)
        print_json([row | own for row, own in zip(rows[:top], counts, strict=False)])
    else:
        for row, tally in zip(rows[:top], tallies, strict=False):
            facts = counted(tally.stories, "story", "stories"), *list(row.values())[1:]
            print(printable(f"{tally.name}: {' · '.join(filter(None, facts))}"))
    listed = sum(outlet.listed for outlet in named.values())
    in_table = f", {listed:,} of them in the table" if listed or table else ""
    say(f"{counted(len(named), 'outlet')}{in_table}.")
