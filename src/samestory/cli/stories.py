"""The `stories` command."""

from enum import StrEnum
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
    total_of,
)
from samestory.cli.store_options import (
    Languages,
    MinSize,
    MovedModel,
    Since,
    Sources,
    StorePath,
    Top,
    Until,
)

if TYPE_CHECKING:
    from samestory.store.results import StoryDetail

_FIRSTS_NAMED = 4


class Order(StrEnum):
    SIZE = "size"
    GROWTH = "growth"
    RECENT = "recent"


def stories(
    db: StorePath,
    story: Annotated[
        int | None, typer.Argument(metavar="ID", help="Show this one story in full.")
    ] = None,
    output: Annotated[
        Path | None,
        output_option("Write a row for each article to a .jsonl, .csv, .parquet or .xlsx file."),
    ] = None,
    since: Since = None,
    until: Until = None,
    lang: Languages = None,
    source: Sources = None,
    min_size: MinSize = 1,
    max_size: Annotated[
        int | None, typer.Option(min=1, help="Only stories of at most this many articles.")
    ] = None,
    order: Annotated[
        Order, typer.Option(help="The largest, fastest-growing or latest first.")
    ] = Order.SIZE,
    top: Top = 15,
    as_json: AsJson = False,
    model: MovedModel = None,
) -> None:
    """List a store's stories, show one, or write every article's story to a file.

    Example: samestory stories --db news.db --since 24h --order growth
    """
    from samestory.outputs.writing import check_output, write_rows
    from samestory.store.store import Store
    from samestory.stories.results import COLUMNS, DETAILS

    if story is not None and output:
        raise typer.BadParameter(
            "It writes all stories that match; for one, use --json.", param_hint="-o"
        )
    check_output(output)
    guard_output(output, [db])
    where: dict[str, Any] = {"since": since, "until": until, "lang": lang, "source": source}
    where |= {"min_size": min_size, "max_size": max_size}
    with Store(db, model=model, create=False) as store:
        if story is not None:
            _show(store.story(story), as_json)
            return
        page = store.stories(order=order.value, limit=top, **where)
        if output:
            write_rows(store.rows(**where), output, (*COLUMNS, *DETAILS))
        elif as_json:
            print_json([found.to_dict() for found in page])
        else:
            for found in page:
                print_story(found)
    say(f"{total_of(page, 'story', 'stories')}.")


def _who_was_first(story: "StoryDetail") -> str:
    if not story.dated:
        return "order unknown, as no article has a date"
    names = [*dict.fromkeys(str(m.article.source or m.article.id) for m in story.first_reports)]
    listed = ", ".join(names[:_FIRSTS_NAMED]) + (" and others" if names[_FIRSTS_NAMED:] else "")
    return {
        "certain": listed,
        "tie": f"a tie between {listed}",
        "unknown": f"order unknown between {listed}, as a date has no time",
    }[story.first_order]


def _show(story: "StoryDetail", as_json: bool) -> None:
    from samestory.stories.results import headline_of

    if as_json:
        print_json(story.to_dict())
        return
    print_story(story, f"First report: {_who_was_first(story)}")
    for member in story.members:
        article = member.article
        note = "" if member.copy_of is None else f", a reprint of {member.copy_of}"
        when = f"{member.time:%Y-%m-%d %H:%M}" if article.has_time else f"{article.published}"[:10]
        when = when if member.dated else "no date"
        report = ": ".join(filter(None, (article.source, headline_of(article))))
        print(printable(f"{'':8}{when:16}  {article.lang or '--'}  {report} ({article.ref}{note})"))
    for hit in story.related:
        print(printable(f"{'':8}Related: story {hit.story.id}, {hit.story.headline}"))
