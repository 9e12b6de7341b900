"""The `search` command."""

import os
import re
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samestory.article import Article
from samestory.cli.inputs import only_article, with_reading_options
from samestory.cli.options import AsJson, PerUnit, ReaderLanguage, model_option
from samestory.cli.printing import print_json, print_styled, say
from samestory.cli.store_options import (
    Groups,
    Languages,
    MinSize,
    ReportFile,
    RowsFile,
    Since,
    Sources,
    StorePath,
    TopOrAll,
    Until,
)
from samestory.cli.stories import print_summary, say_names_meant, write_report, write_table
from samestory.plurals import counted
from samestory.sources.options import ReadOptions
from samestory.stories.units import Per

if TYPE_CHECKING:
    from samestory.store.results import Hit
    from samestory.store.store import Store

_PRINTED = 10
_FILE_NAME = re.compile(r"\S+\.(jsonl?|csv|tsv|txt|html?|xml|parquet|xlsx)(\.gz)?", re.IGNORECASE)


class Order(StrEnum):
    RELEVANCE = "relevance"
    SIZE = "size"
    OUTLETS = "outlets"
    GROWTH = "growth"
    RECENT = "recent"


@with_reading_options
def search(
    query: Annotated[
        list[str],
        typer.Argument(
            metavar="QUERY",
            help='Words in any language, "a phrase", OR, -word, (brackets), title:, source: and '
            "lang:, all in one pair of quotes. Or a headline, or one article's file or URL.",
        ),
    ],
    reading: ReadOptions,
    db: StorePath,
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
    order: Annotated[
        Order, typer.Option(help="The best, largest, most widely covered, growing or latest first.")
    ] = Order.RELEVANCE,
    top: TopOrAll = None,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip when printing.")] = 0,
    as_json: AsJson = False,
    model: Annotated[
        str | None, model_option("Score with this model. The store keeps its own.")
    ] = None,
) -> None:
    """Find the stories, in all languages, that match a query, a headline or an article.

    Example: samestory search 'earthquake (Turkey OR Greece) -drill' --db news.db
    """
    from samestory.store.store import Store

    where: dict[str, Any] = {"since": since, "until": until, "lang": lang, "source": source}
    where |= {"group": group, "min_size": min_size, "reader": reader}
    options: dict[str, Any] = where | {"order": order.value}
    with Store(db, model=model, create=False) as store:
        wanted = _wanted(store, " ".join(query), reading)
        writes = bool(output) or per is not Per.ARTICLE
        limit = 0 if writes else top or _PRINTED
        hits = store.search(wanted, limit=limit, offset=0 if writes else offset, **options)
        say_names_meant(store, source, lang)
        if report:
            if not isinstance(wanted, str):
                raise typer.BadParameter("It takes words, not an article.", param_hint="--report")
            write_report(store, report, wanted, **where)
        if writes:
            write_table(store, output, wanted, per=per, limit=top, **options)
    if as_json and not writes:
        print_json([hit.to_dict() for hit in hits])
    else:
        _print_hits(hits)
    say(*(f"No article has {field}." for field in dict.fromkeys(hits.unknown)))
    for name in hits.names:
        say(f"{name} was taken for a name, and not translated. {name.lower()} is the common word.")
    shown = (
        min(top or hits.total, hits.total) if writes else sum(h.match != "related" for h in hits)
    )
    more = f" {shown:,} {'written' if writes else 'shown; see --top, --offset and -o'}."
    total = (
        counted(hits.total, "story matches", "stories match") if hits.total else "No story matches"
    )
    say(f"{total}.{more if shown < hits.total else ''}")


def _print_hits(hits: "list[Hit]") -> None:
    from samestory.stories.headlines import headline_of

    looser = [hit for hit in hits if hit.match == "related"]
    for hit in hits:
        if looser and hit is looser[0]:
            print_styled("Looser matches:", "italic")
        why = {"same": "The same story", "related": "A related story"}.get(hit.match)
        if not why:
            why = (
                f"{hit.matching:,} of {hit.story.size:,} match" if hit.story.size > 1 else "Matches"
            )
            why += f": {', '.join(hit.words)}" if hit.words else ""
        elif headline_of(hit.article) != hit.story.headline:
            why += f": {headline_of(hit.article)}"
        print_summary(hit.story, why, *filter(None, [hit.passage]))


def _wanted(store: "Store", query: str, reading: ReadOptions) -> Article | str:
    from samestory.sources.identity import is_url

    if is_url(query) and (stored := store.article_at(query)):
        return stored
    # Unlike Path.is_file, this takes any text, however long.
    if query == "-" or is_url(query) or _FILE_NAME.fullmatch(query) or os.path.isfile(query):  # noqa: PTH113
        return only_article(query, reading)
    return query
