"""The `add` and `remove` commands."""

from collections import Counter
from datetime import datetime
from typing import Annotated

import typer

from samestory.cli.inputs import Inputs, report_counts, with_reading_options
from samestory.cli.printing import (
    print_json,
    say,
    say_problems,
)
from samestory.cli.store_options import AddingModel, MovedModel, StorePath, Strictness
from samestory.cli.times import parse_cutoff
from samestory.plurals import counted
from samestory.sources.options import ReadCounts, ReadOptions


@with_reading_options
def add(
    inputs: Inputs,
    reading: ReadOptions,
    db: StorePath,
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

    from samestory.progress import showing_progress
    from samestory.sources.reading import read_articles
    from samestory.store.intake import note_superseding
    from samestory.store.store import Store

    counts, statuses, problems = ReadCounts(), Counter[str](), []
    articles = read_articles(inputs, reading, counts)
    # An input that cannot be read should leave no empty store behind.
    articles = chain(list(islice(articles, 1)), articles)
    with Store(db, model=model, strictness=strictness) as store, showing_progress():
        for batch in store.add_batches(articles):
            statuses.update(batch.counts)
            problems += batch.problems
            for event in batch.events if events else ():
                print_json(event.to_dict())
            say(f"Saved {counted(statuses.total(), 'row')}.")
        totals = store.totals()
    note_superseding(counts)
    counts.problems = len(problems)
    report_counts(counts)
    say_problems(problems)
    done = [f"{statuses[status]:,} {status}" for status in ("added", "updated", "unchanged")]
    done += [f"{statuses['superseded']:,} superseded"] if statuses["superseded"] else []
    held = f"{counted(totals.articles, 'article')} in {counted(totals.stories, 'story', 'stories')}"
    say(f"{', '.join(done)}. {db} holds {held}.")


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
    model: MovedModel = None,
) -> None:
    """Remove articles from a store, by id or by age.

    Example: samestory remove --before 90d --db news.db
    """
    from samestory.store.store import Store

    if not ids and not before:
        raise typer.BadParameter("Name some article ids, or give --before.")
    with Store(db, model=model, create=False) as store:
        say(f"Removed {counted(store.remove(ids or (), before=before), 'article')}.")
