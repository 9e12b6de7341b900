"""The `add`, `imports` and `remove` commands."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from samestory.cli.inputs import Inputs, report_counts, with_reading_options
from samestory.cli.options import AsJson, output_option
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import (
    print_json,
    printable,
    say,
    say_problems,
)
from samestory.cli.store_options import AddingModel, MovedModel, StorePath, Strictness
from samestory.cli.times import parse_cutoff
from samestory.plurals import counted
from samestory.sources.options import ReadCounts, ReadOptions

_IMPORTS_LISTED = 20


@with_reading_options
def add(
    inputs: Inputs,
    reading: ReadOptions,
    db: StorePath,
    output: Annotated[
        Path | None, output_option("Write each row back, with the story columns beside its own.")
    ] = None,
    events: Annotated[
        bool, typer.Option("--events", help="Print each event as a JSON line, as `watch` does.")
    ] = False,
    strictness: Strictness = None,
    model: AddingModel = None,
) -> None:
    """Add articles to a store, which is made on first use. Its stories keep their ids.

    Example: samestory add examples/articles.jsonl --db news.db
    """
    from itertools import chain, islice

    from samestory.monitor.delivery import deliver
    from samestory.outputs.writing import check_output, write_rows
    from samestory.progress import showing_progress
    from samestory.sources.reading import read_articles
    from samestory.store.ingest.imports import Source
    from samestory.store.results import Outcome
    from samestory.store.store import Store
    from samestory.stories.members import COLUMNS

    check_output(output)
    checked = guard_output(output, [*inputs, db], COLUMNS)
    counts, statuses, problems, number = ReadCounts(), Counter[str](), [], None
    namesakes: list[Outcome] = []
    articles = read_articles(inputs, replace(reading, keep_rows=True), counts)
    # An input that cannot be read should leave no empty store behind.
    articles = chain(list(islice(articles, 1)), articles)
    with Store(db, model=model, strictness=strictness) as store, showing_progress():
        for batch in store.add_batches(articles, Source.of(inputs)):
            number = batch.import_id
            statuses.update(batch.counts)
            problems += batch.problems
            namesakes += [row for row in batch.outcomes if row.ref != row.id]
            for event in batch.events if events else ():
                print_json(event.to_dict())
            say(f"Saved {counted(statuses.total(), 'row')}.")
        if output:
            write_rows(checked(store.import_rows(number) if number else ()), output, ())
        deliver(store)
        totals = store.totals()
    counts.notices.pop("id", None)  # only the store can tell a version from a namesake
    for row in namesakes:
        note = f"another article has the id {row.id!r} too. Both are kept; this one is {row.ref}."
        counts.note("id", f"{row.origin}: {note}")
    counts.problems = len(problems)
    report_counts(counts)
    say_problems(problems)
    done = [f"{statuses[status]:,} {status}" for status in ("added", "updated", "unchanged")]
    done += [f"{statuses['superseded']:,} superseded"] if statuses["superseded"] else []
    held = f"{counted(totals.articles, 'article')} in {counted(totals.stories, 'story', 'stories')}"
    say(f"{', '.join(done)}. {db} holds {held}.")
    if number:
        say(f"This is import {number}. `samestory remove --import {number}` takes it back.")


def imports(
    db: StorePath,
    top: Annotated[
        int | None, typer.Option(min=1, help="How many to list. By default 20, or all for JSON.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List what was added to a store and when, the latest first.

    Example: samestory imports --db news.db
    """
    from samestory.store.database.sql import LARGEST_ID
    from samestory.store.store import Store

    limit = top or (LARGEST_ID if as_json else _IMPORTS_LISTED)
    with Store(db, create=False) as store:
        found = store.imports(limit=limit + 1)
    if as_json:
        print_json([each.to_dict() for each in found[:limit]])
        return
    for each in found[:limit]:
        counts = ", ".join(f"{count:,} {status}" for status, count in each.counts.items())
        rows = counted(each.counts.total(), "row") + (f" ({counts})" if counts else "")
        note = "" if each.finished else ", unfinished"
        print(
            printable(
                f"{each.id:>6}  {each.made:%Y-%m-%d %H:%M}  {each.kind} {each.name}: {rows}{note}"
            )
        )
    if len(found) > limit or not found:
        say("There are earlier ones: raise --top." if found else "There are no imports.")


def remove(
    db: StorePath,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help="Article ids.")] = None,
    before: Annotated[
        datetime | None,
        typer.Option(
            parser=parse_cutoff,
            metavar="TIME",
            help="Remove all articles from before a date (2025-05-12) or past an age (30d).",
        ),
    ] = None,
    import_id: Annotated[
        int | None,
        typer.Option("--import", metavar="N", help="Take back this import, as `imports` lists it."),
    ] = None,
    model: MovedModel = None,
) -> None:
    """Erase articles from a store, by id or by age, or take back an import.

    Example: samestory remove --before 90d --db news.db
    """
    from samestory.store.store import Store

    if bool(ids or before) == (import_id is not None):
        raise typer.BadParameter("Give either article ids or --before, or else --import.")
    with Store(db, model=model, create=False) as store:
        if import_id is not None:
            say(f"Took back import {import_id}: {store.remove_import(import_id)}.")
            return
        say(f"Removed {counted(store.remove(ids or (), before=before), 'article')}.")
