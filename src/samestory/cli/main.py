"""The `samestory` command."""

import errno
import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

import samestory
from samestory.cli.add import add, imports, remove
from samestory.cli.alerts import alerts
from samestory.cli.brief import brief
from samestory.cli.cluster import cluster
from samestory.cli.collect import collect
from samestory.cli.compare import compare
from samestory.cli.coverage import coverage
from samestory.cli.evaluate import evaluate
from samestory.cli.feeds import feeds
from samestory.cli.help import Command, Group
from samestory.cli.outlets import outlets
from samestory.cli.printing import say
from samestory.cli.review import review
from samestory.cli.score import score
from samestory.cli.search import search
from samestory.cli.serve import serve
from samestory.cli.stories import stories
from samestory.cli.storylines import storylines
from samestory.cli.train import train
from samestory.cli.watch import watch
from samestory.errors import SamestoryError

app = typer.Typer(
    help="Tell whether news articles, in any languages, report the same story.\n\n"
    "Example: samestory cluster examples/articles.jsonl",
    cls=Group,
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (compare, score, cluster, collect):
    app.command(cls=Command)(command)
for command in (
    add,
    watch,
    search,
    stories,
    storylines,
    review,
    coverage,
    outlets,
    imports,
    remove,
    serve,
):
    app.command(cls=Command, rich_help_panel="A store of stories")(command)
app.command(cls=Command, rich_help_panel="Monitoring")(brief)
app.add_typer(feeds, name="feeds", cls=Group, rich_help_panel="Monitoring")
app.add_typer(alerts, name="alerts", cls=Group, rich_help_panel="Monitoring")
app.add_typer(evaluate, name="evaluate", cls=Group)
app.add_typer(train, name="train", cls=Group)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"samestory {samestory.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


class _SayingHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(*self.format(record).split("\n"))


def _open_closed_streams() -> None:
    """Python gives None for a closed stream. Writing results there must fail in words."""
    if sys.stdout is None:
        unwritable = io.FileIO(os.open(os.devnull, os.O_RDONLY), "w")
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(unwritable))
    if sys.stderr is None:
        sys.stderr = io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8", "replace")


def main() -> None:
    # Commands make millions of objects and few cycles; the default setting would rescan them.
    gc.set_threshold(200_000, 50, 100)
    _open_closed_streams()
    # Unlike the signal's default, an exception lets drafts and temporary files be removed.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
    # Windows would otherwise write redirected output in a code page that lacks most scripts.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("samestory")
    log.addHandler(_SayingHandler())
    log.setLevel(logging.INFO)
    try:
        try:
            app()
        finally:
            sys.stdout.flush()  # here a failure can still be reported
    except SamestoryError as error:
        say(*f"Error: {error}".split("\n"))
        sys.exit(1)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            place = f"{error.filename}: " if error.filename else ""
            if error.errno == errno.EBADF and not place:
                place = "Standard output is closed: "
            say(f"Error: {place}{error.strerror or error}.")
        # Python would otherwise try to write the rest once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    finally:
        gc.freeze()  # spares the interpreter a last scan of everything as it exits
