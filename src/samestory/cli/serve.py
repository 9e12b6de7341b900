"""The `serve` command."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from samestory.cli.inputs import with_reading_options
from samestory.cli.options import model_option
from samestory.cli.printing import (
    say,
)
from samestory.cli.store_options import StorePath
from samestory.cli.watch import USUAL_PAUSE, Every, Keep
from samestory.sources.options import ReadOptions
from samestory.web.settings import TOKEN_VARIABLE, Settings


@with_reading_options
def serve(
    reading: ReadOptions,
    db: StorePath = Path("news.db"),
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on; 0 takes any free one.")
    ] = 8000,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="The address to listen on. Any but loopback needs a token."
        ),
    ] = Settings().host,
    token: Annotated[
        str | None,
        typer.Option(
            envvar=TOKEN_VARIABLE,
            metavar="SECRET",
            help=f"A secret that clients must know. Better set {TOKEN_VARIABLE}.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name to answer to. It needs a token too."),
    ] = None,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Let requests download from private addresses.")
    ] = False,
    every: Every = None,
    keep: Keep = None,
    model: Annotated[
        str | None,
        model_option("Compare, search and add with it. Adding makes it the store's own."),
    ] = None,
) -> None:
    """Browse, search and review a store in a web app, with an HTTP API.

    It follows the store's feeds, and sends its alerts and briefs.

    Example: samestory serve --db news.db
    """
    pause = USUAL_PAUSE if every is None else every
    settings = Settings(host, token, tuple(allow_host or ()), allow_private, reading, pause, keep)
    from samestory.store.store import Store
    from samestory.web.server import address_of, create_server, listen

    with (
        listen(host, port) as listener,
        Store(db, model=model) as store,
        create_server(store, settings) as server,
    ):
        # uvicorn sends a signal again once it has stopped, and SIGTERM would skip all cleaning up.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        say(f"Serving {db} at {address_of(listener)} (Ctrl-C stops it).")
        try:
            server.run([listener])
        except KeyboardInterrupt:
            say("Stopping.")
