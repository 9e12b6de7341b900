"""The `watch` command."""

import gc
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from samestory.cli.inputs import with_reading_options
from samestory.cli.printing import (
    print_json,
    say,
    say_problems,
)
from samestory.cli.store_options import AddingModel, StorePath, Strictness
from samestory.cli.times import parse_age, parse_span
from samestory.errors import SamestoryError
from samestory.plurals import counted
from samestory.sources.options import ReadOptions

if TYPE_CHECKING:
    from samestory.monitor.polling import Poll

_USUAL_PAUSE = timedelta(minutes=5)


@partial(with_reading_options, only=("archive", "archive_url", "site_rules", "timeout", "delay"))
def watch(
    feeds: Annotated[
        list[str],
        typer.Argument(metavar="FEED", help="Feed URLs, a file that lists them, or an OPML file."),
    ],
    reading: ReadOptions,
    db: StorePath,
    once: Annotated[bool, typer.Option("--once", help="Poll once and stop, as for cron.")] = False,
    every: Annotated[
        timedelta | None,
        typer.Option(
            parser=parse_span, metavar="TIME", help="The time between polls. Default: 5m."
        ),
    ] = None,
    bodies: Annotated[
        bool, typer.Option("--fetch/--no-fetch", help="Download the page of each new item.")
    ] = True,
    keep: Annotated[
        timedelta | None,
        typer.Option(
            parser=parse_age,
            metavar="TIME",
            help="After each poll, remove articles past this age, such as 30d.",
        ),
    ] = None,
    strictness: Strictness = None,
    model: AddingModel = None,
) -> None:
    """Poll feeds, add their new articles to a store, and print each event as a JSON line.

    Example: samestory watch feeds.opml --db news.db --every 10m --keep 90d
    """
    from samestory.monitor.polling import watching
    from samestory.sources.web.subscriptions import list_feeds
    from samestory.store.store import Store

    places, pause = list_feeds(feeds), _USUAL_PAUSE if every is None else every
    with (
        Store(db, model=model, strictness=strictness) as store,
        watching(store, places, reading.download, fetch=bodies, keep=keep) as poll,
    ):
        if not once:
            say(f"Watching {counted(len(places), 'feed')} for {db} (Ctrl-C stops it).")
        while True:
            due = time.monotonic() + pause.total_seconds()
            _report(result := poll(), once)
            if once:
                break
            gc.collect(1)  # `main` has made collections rare, which suits only short runs
            time.sleep(max(0, due - time.monotonic()))
    if len(result.failed_feeds) == len(places):
        raise SamestoryError("No feed could be read.")


def _report(poll: "Poll", always: bool) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for event in poll.added.events:
        print_json(event.to_dict() | {"time": now})
    for feed, reason in poll.failed_feeds:
        say(f"Could not read the feed {feed}: {reason}.")
    for url, reason in poll.downloads.failures:
        say(f"Could not download {url}: {reason}.")
    say_problems(poll.added.problems)
    if always or poll.added.outcomes or poll.removed:
        counts = poll.added.counts
        say(
            f"{now}: {counted(counts['added'], 'article')} added, {counts['updated']:,} updated, "
            f"{counts['problem']:,} with a problem, {poll.removed:,} removed."
        )
