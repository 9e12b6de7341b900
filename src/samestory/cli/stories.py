"""The `stories` command."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samestory.cli.options import AsJson, PerUnit, ReaderLanguage
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import print_json, print_story, print_styled, printable, say, total_of
from samestory.cli.store_options import (
    Groups,
    Languages,
    MinSize,
    MovedModel,
    ReportFile,
    RowsFile,
    Since,
    Sources,
    StorePath,
    TopOrAll,
    Until,
)
from samestory.plurals import counted
from samestory.stories.units import Per

if TYPE_CHECKING:
    from samestory.store.results import Member, StoryDetail, StorySummary
    from samestory.store.store import Store

_PRINTED = 15
_FIRSTS_NAMED = 4
_OUTLETS_NAMED = 5


class Order(StrEnum):
    SIZE = "size"
    OUTLETS = "outlets"
    GROWTH = "growth"
    RECENT = "recent"


def stories(
    db: StorePath,
    story: Annotated[int | None, typer.Argument(metavar="ID", help="Show this one story.")] = None,
    output: RowsFile = None,
    per: PerUnit = Per.ARTICLE,
    reader: ReaderLanguage = None,
    report: ReportFile = None,
    since: Since = None,
    until: Until = None,
    lang: Languages = None,
    source: Sources = None,
    group: Groups = None,
    min_size: MinSize = 1,
    max_size: Annotated[
        int | None, typer.Option(min=1, help="Only stories of at most this many articles.")
    ] = None,
    order: Annotated[
        Order | None,
        typer.Option(
            help="The largest (by default), most widely covered, growing or latest first."
        ),
    ] = None,
    top: TopOrAll = None,
    as_json: AsJson = False,
    model: MovedModel = None,
) -> None:
    """List a store's stories, show one, or write their rows to a file.

    Example: samestory stories --db news.db --since 24h --order growth
    """
    from samestory.store.store import Store

    writes = bool(output) or per is not Per.ARTICLE
    if story is not None and (writes or report):
        raise typer.BadParameter(
            "It writes all stories that match; for one, use --json.", param_hint="-o"
        )
    where: dict[str, Any] = {"since": since, "until": until, "lang": lang, "source": source}
    where |= {"group": group, "min_size": min_size, "max_size": max_size, "reader": reader}
    with Store(db, model=model, create=False) as store:
        if story is not None:
            found = store.story(story, reader=reader)
            most = top or (_PRINTED // 2 if reader else _PRINTED)  # a gloss takes a line too
            print_json(found.to_dict()) if as_json else _show(store, found, most, reader)
            return
        limit = 0 if writes else top or _PRINTED
        page = store.stories(order=(order or Order.SIZE).value, limit=limit, **where)
        say_names_meant(store, source, lang)
        if report:
            write_report(store, report, "", **where)
        if writes:
            write_table(
                store, output, None, per=per, order=order and order.value, limit=top, **where
            )
    if as_json and not writes:
        print_json([summary.to_dict() for summary in page])
    else:
        for summary in page:
            print_summary(summary)
    cut = f", of which {top:,} were written" if writes and top and top < page.total else ""
    say(f"{total_of(page, 'story', 'stories')}{cut}.")


def write_table(store: "Store", output: Path | None, query: Any, **options: Any) -> None:
    """Without a file, to standard output. The options are those of `Store.rows`."""
    from samestory.outputs.writing import check_output, write_rows
    from samestory.stories.tables import table_columns

    check_output(output)
    guard_output(output, [store.path])
    columns = table_columns(options["per"], options["reader"])
    settings = store.table_settings(query, **options)
    write_rows(store.rows(query, **options), output, columns, settings=settings)


def write_report(store: "Store", path: Path, query: str, **options: Any) -> None:
    """It has all the stories that pass the filters, the largest first."""
    from samestory.web.store_report import write_store_report

    guard_output(path, [store.path], option="--report")
    write_store_report(store, path, query=query, **options)
    say(f"The report is in {path}.")


def print_summary(story: "StorySummary", *notes: str) -> None:
    print_story(story, *filter(None, [story.note]), *notes)


def say_names_meant(store: "Store", outlets: list[str] | None, languages: list[str] | None) -> None:
    for name in languages or ():
        if not store.names_meant("lang", name):
            say(f"The store has no article in the language {name!r}.")
    for name in outlets or ():
        if not (meant := store.names_meant("source", name)):
            say(f"The store has no outlet {name!r}. `samestory outlets` lists them.")
        elif meant != [name]:
            others = " and others" if meant[_OUTLETS_NAMED:] else ""
            say(f"{name!r} stands for {', '.join(meant[:_OUTLETS_NAMED])}{others}.")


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


def _show(store: "Store", story: "StoryDetail", most: int, reader: str | None) -> None:
    print_summary(story, f"First report: {_who_was_first(story)}")
    members = _screenful(story.members, most)
    headlines = store.headlines([member.article for member in members], reader)
    for member, headline in zip(members, headlines, strict=True):
        article = member.article
        note = "" if member.copy_of is None else f", a reprint of {member.copy_of}"
        when = f"{member.time:%Y-%m-%d %H:%M}" if article.has_time else f"{article.published}"[:10]
        when = when if member.dated else "no date"
        report = ": ".join(filter(None, (article.source, headline.text)))
        print(printable(f"{'':8}{when:16}  {article.lang or '--'}  {report} ({article.ref}{note})"))
        if headline.note:
            print_styled(f"{'':30}{headline.note}", "italic")
    if hidden := story.size - len(members):
        print_styled(
            f"{'':8}and {counted(hidden, 'more article')}: --top {story.size} shows all", "dim"
        )
    for hit in story.related:
        print(printable(f"{'':8}Related: story {hit.story.id}, {hit.story.headline}"))


def _screenful(members: list["Member"], most: int) -> list["Member"]:
    """In order of time. The first in each language has priority, and a reprint has least."""
    firsts = {member.article.lang: n for n, member in reversed(list(enumerate(members)))}
    chosen = sorted(
        range(len(members)),
        key=lambda n: (n != firsts[members[n].article.lang], members[n].copy_of is not None),
    )
    return [members[n] for n in sorted(chosen[:most])]
