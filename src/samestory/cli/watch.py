"""The `watch` command."""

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

USUAL_PAUSE = timedelta(minutes=5)
Every = Annotated[
    timedelta | None,
    typer.Option(parser=parse_span, metavar="TIME", help="The time between polls. Default: 5m."),
]
Keep = Annotated[
    timedelta | None,
    typer.Option(
        parser=parse_age,
        metavar="TIME",
        help="After each poll, remove articles past this age, such as 30d.",
    ),
]


@partial(with_reading_options, only=("archive", "archive_url", "site_rules", "timeout", "delay"))
def watch(
    reading: ReadOptions,
    db: StorePath,
    feeds: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FEED",
            help="Feed URLs, a file that lists them, or an OPML file. By default the store's own.",
        ),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Poll once and stop, as for cron.")] = False,
    every: Every = None,
    bodies: Annotated[
        bool, typer.Option("--fetch/--no-fetch", help="Download the page of each new item.")
    ] = True,
    keep: Keep = None,
    strictness: Strictness = None,
    model: AddingModel = None,
) -> None:
    """Poll feeds, add their new articles to a store, and print each event as a JSON line.

    It also sends the store's alerts and briefs.

    Example: samestory watch feeds.opml --db news.db --every 10m --keep 90d
    """
    started = time.time()

    from samestory.monitor.monitor import Monitor
    from samestory.monitor.polling import Polling, watching
    from samestory.monitor.service import follow
    from samestory.sources.web.subscriptions import list_feeds
    from samestory.store.store import Store

    places = list_feeds(feeds) if feeds else None
    pause = USUAL_PAUSE if every is None else every
    polling = Polling(places, reading.download, bodies, keep, pause)
    with Store(db, model=model, strictness=strictness, create=bool(places)) as store:
        monitor = Monitor(store)
        count = len(places or monitor.feeds())
        if not (count or monitor.destinations()):
            raise SamestoryError(f"{db} has no feeds. Name some, or keep them with `feeds add`.")
        if not once:
            say(f"Watching {counted(count, 'feed')} for {db} (Ctrl-C stops it).")
            for result in follow(store, polling):
                _report(result, False)
        with watching(store, polling) as poll:
            _report(result := poll(started), True)
        monitor.deliver()
    if skipped := count - result.polled:
        say(f"Skipped {counted(skipped, 'feed')}: resting after failures, or polled just now.")
    if result.polled and len(result.failed_feeds) == result.polled:
        raise SamestoryError("No feed could be read.")


def _report(poll: "Poll", always: bool) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for event in poll.added.events:
        print_json(event.to_dict() | {"time": now})
    say(*poll.warnings())
    say_problems(poll.added.problems)
    if always or poll.added.outcomes or poll.removed:
        counts = poll.added.counts
        say(
            f"{now}: {counted(counts['added'], 'article')} added, {counts['updated']:,} updated, "
            f"{counts['problem']:,} with a problem, {poll.removed:,} removed."
        )
