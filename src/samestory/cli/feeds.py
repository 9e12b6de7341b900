"""The `feeds` commands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from samestory.cli.help import Command
from samestory.cli.inputs import with_reading_options
from samestory.cli.options import AsJson, output_option
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import print_styled, say
from samestory.cli.store_options import StorePath
from samestory.errors import InputError
from samestory.plurals import counted
from samestory.sources.options import ReadOptions

if TYPE_CHECKING:
    from samestory.monitor.feeds import Feed

feeds = typer.Typer(help="Keep the feeds that `serve` and `watch` follow.", no_args_is_help=True)

_FILE_ENDINGS = (".opml", ".xml", ".txt", ".rss", ".atom", ".json", ".gz")


@feeds.command("add", cls=Command)
@partial(with_reading_options, only=("timeout", "delay"))
def add_feeds(
    addresses: Annotated[
        list[str],
        typer.Argument(
            metavar="FEED",
            help="The address of a feed, a news sitemap or a site; an OPML file or a list of URLs.",
        ),
    ],
    reading: ReadOptions,
    db: StorePath,
) -> None:
    """Add feeds to a store, which is made on first use.

    Example: samestory feeds add feeds.opml --db news.db
    """
    from samestory.monitor.monitor import Monitor
    from samestory.store.store import Store

    refused = []
    with Store(db) as store:
        monitor = Monitor(store, reading.download)
        for address in addresses:
            try:
                is_file = _names_a_file(address)
                new = monitor.import_feeds(address) if is_file else monitor.add_feeds(address)
            except InputError as error:
                refused.append(str(error))
                continue
            for feed in new:
                _print(feed)
        say(f"{db} follows {counted(len(monitor.feeds()), 'feed')}.")
    if refused:
        raise InputError("\n".join(refused))


def _names_a_file(address: str) -> bool:
    """A mistyped file's name must not be looked up as a site."""
    if "://" in address:
        return False
    site = address.partition("/")[0].lower()
    is_site = ("." in site.strip(".") or ":" in site[2:]) and not site.endswith(_FILE_ENDINGS)
    return Path(address).exists() or not is_site


@feeds.command("list", cls=Command)
def list_feeds(
    db: StorePath,
    output: Annotated[Path | None, output_option("Write them as OPML.")] = None,
    with_secrets: Annotated[
        bool, typer.Option("--with-secrets", help="Keep passwords and tokens in the OPML file.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the feeds, each with its last success, last error and rate.

    Example: samestory feeds list --db news.db
    """
    from samestory.monitor.files import keep_to_owner
    from samestory.monitor.monitor import Monitor
    from samestory.outputs.cells import to_json
    from samestory.outputs.writing import atomic_path
    from samestory.store.store import Store

    guard_output(output, [db])
    with Store(db, create=False) as store:
        found, opml = Monitor(store).feeds(), Monitor(store).opml(with_secrets=with_secrets)
    if output and str(output) == "-":
        print(opml.decode(), end="")
    elif output:
        with atomic_path(output) as draft:
            draft.touch()
            if with_secrets:
                keep_to_owner(draft)
            draft.write_bytes(opml)
    elif as_json:
        print(to_json([feed.overview() for feed in found]).decode())
    else:
        for feed in found:
            _print(feed)
    say(f"{counted(len(found), 'feed')}.")


@feeds.command("remove", cls=Command)
def remove_feeds(
    names: Annotated[list[str], typer.Argument(metavar="FEED", help="A feed's id or URL.")],
    db: StorePath,
) -> None:
    """Stop following feeds. Their articles stay.

    Example: samestory feeds remove 3 --db news.db
    """
    from samestory.monitor.monitor import Monitor
    from samestory.store.store import Store

    with Store(db, create=False) as store:
        for name in names:
            say(f"Removed {Monitor(store).remove_feed(name).url}.")


def _print(feed: "Feed") -> None:
    read = f"Read {feed.last_success:%Y-%m-%d %H:%M} UTC" if feed.last_success else "Not read yet"
    notes = [read if feed.items_a_day is None else f"{read} · Items a day: {feed.items_a_day:,g}"]
    if feed.last_failure:
        state = f"Failing ({feed.failures:,} in a row)" if feed.failures else "Last error"
        notes.append(f"{state}, {feed.last_failure:%Y-%m-%d %H:%M} UTC: {feed.last_error}")
    if feed.rests_until:
        notes.append(f"Resting until {feed.rests_until:%Y-%m-%d %H:%M} UTC")
    print_styled(f"{feed.id:>6}  {feed.title}", "bold")
    for note in (feed.url, *notes):
        print_styled(f"{'':8}{note}", "dim")
