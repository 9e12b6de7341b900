"""The `search` command."""

import os
import re
from typing import Annotated

import typer

from samestory.article import Article
from samestory.cli.inputs import only_article, with_reading_options
from samestory.cli.options import AsJson, model_option
from samestory.cli.printing import (
    print_json,
    print_story,
    say,
)
from samestory.cli.store_options import Languages, MinSize, Since, Sources, StorePath, Top, Until
from samestory.sources.options import ReadOptions

_FILE_NAME = re.compile(r"\S+\.(jsonl?|csv|tsv|txt|html?|xml|parquet|xlsx)(\.gz)?", re.IGNORECASE)
_MATCHES = {"same": "The same story", "related": "A related story", "words": "Has the words"}


@with_reading_options
def search(
    query: Annotated[
        list[str],
        typer.Argument(
            metavar="QUERY", help="Words in any language, or one article's file or URL."
        ),
    ],
    reading: ReadOptions,
    db: StorePath,
    since: Since = None,
    until: Until = None,
    lang: Languages = None,
    source: Sources = None,
    min_size: MinSize = 1,
    top: Top = 10,
    as_json: AsJson = False,
    model: Annotated[
        str | None, model_option("Score with this model. The store keeps its own.")
    ] = None,
) -> None:
    """Find the stories, in all languages, that match some words or an article.

    Example: samestory search Erdbeben --db news.db
    """
    from samestory.store.store import Store
    from samestory.stories.results import headline_of

    with Store(db, model=model, create=False) as store:
        wanted = _as_article(" ".join(query), reading)
        hits = store.search(
            wanted, limit=top, since=since, until=until, lang=lang, source=source, min_size=min_size
        )
    if as_json:
        print_json([hit.to_dict() for hit in hits])
        return
    for hit in hits:
        best = "" if hit.article.id == hit.story.lead.id else f": {headline_of(hit.article)}"
        print_story(hit.story, _MATCHES[hit.match] + best)
    if not hits:
        say("No story matches.")


def _as_article(query: str, reading: ReadOptions) -> Article:
    from samestory.sources.identity import is_url

    # Unlike Path.is_file, this takes any text, however long.
    if not (query == "-" or is_url(query) or _FILE_NAME.fullmatch(query) or os.path.isfile(query)):  # noqa: PTH113
        return Article(text=query)
    return only_article(query, reading)
