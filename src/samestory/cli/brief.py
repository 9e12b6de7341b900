"""The `brief` command."""

from datetime import datetime, time
from pathlib import Path
from typing import Annotated

import typer

from samestory.cli.alerts import Notify, print_alert
from samestory.cli.options import ReaderLanguage, output_option
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import say
from samestory.cli.store_options import MovedModel, StorePath, time_option
from samestory.errors import SamestoryError
from samestory.plurals import counted

_HTML, _MARKDOWN = (".html", ".htm"), (".md", ".markdown", ".txt")


def brief(
    db: StorePath,
    since: Annotated[
        datetime | None, time_option("From a date (2025-05-12) or an age (7d). Default: 24 hours.")
    ] = None,
    until: Annotated[datetime | None, time_option("Up to this time.", time.max)] = None,
    query: Annotated[
        str, typer.Option("--query", metavar="QUERY", help="Only stories that match.")
    ] = "",
    reader: ReaderLanguage = None,
    zone: Annotated[
        str | None,
        typer.Option(
            "--zone",
            metavar="ZONE",
            help="Such as Europe/Berlin. Default: UTC, and for --daily this machine's.",
        ),
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, max=200, help="How many stories. Default: 20.")
    ] = None,
    output: Annotated[Path | None, output_option("Write it to a .md or .html file.")] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the period's full HTML report.")
    ] = None,
    notify: Notify = None,
    daily: Annotated[
        str | None,
        typer.Option(metavar="HH:MM", help="Have `serve` or `watch` send it daily at this time."),
    ] = None,
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="What to call a brief that is sent.")
    ] = "Brief",
    model: MovedModel = None,
) -> None:
    """Write a period's top stories, as Markdown or as HTML for mail.

    Example: samestory brief --db news.db --reader en -o brief.html
    """
    from samestory.monitor import destinations
    from samestory.monitor.brief import STORIES
    from samestory.monitor.monitor import Monitor
    from samestory.outputs.writing import atomic_path, check_writable
    from samestory.store.store import Store

    if daily and (since or until or top or output or report):
        raise typer.BadParameter("--daily takes only --zone, --query, --reader, --name, --notify.")
    output = None if str(output) == "-" else output
    if output and output.suffix.lower() not in (*_HTML, *_MARKDOWN):
        raise SamestoryError(f"{output} must end in .md or .html.")
    guard_output(output, [db])
    guard_output(report, [db, output], option="--report")
    for path in filter(None, (output, report)):
        check_writable(path)
    labels = {url: destinations.label_of(url) for url in notify or ()}

    with Store(db, model=model, create=bool(daily)) as store:
        monitor = Monitor(store)
        if daily:
            if not (labels or any(each.for_all for each in monitor.destinations())):
                raise SamestoryError("A daily brief needs a destination. Give it with --notify.")
            print_alert(
                monitor.schedule_brief(
                    daily, zone, name=name, query=query, reader=reader, notify=labels
                )
            )
            say("`serve` or `watch` sends it. `alerts remove` ends it.")
            return
        made = monitor.brief(
            since=since, until=until, query=query, reader=reader, zone=zone, top=top or STORIES
        )
        if report:
            from samestory.web.store_report import write_store_report

            write_store_report(store, report, reader, query, since=made.since, until=made.until)
    if output:
        text = made.html() if output.suffix.lower() in _HTML else made.markdown()
        with atomic_path(output) as draft:
            draft.write_bytes(text.encode())
    elif not labels:
        print(made.markdown(), end="")
    say(f"{counted(len(made.entries), 'story', 'stories')}.")
    failures = []
    for url, label in labels.items() if made.entries else ():
        try:
            destinations.send(url, made.message(name))
        except destinations.DeliveryError as error:
            failures.append(f"Could not send to {label}: {error}.")
    if failures:
        raise SamestoryError("\n".join(failures))
