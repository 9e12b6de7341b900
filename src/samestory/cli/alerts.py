"""The `alerts` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from samestory.cli.help import Command
from samestory.cli.options import AsJson, ReaderLanguage
from samestory.cli.printing import print_json, print_styled, say
from samestory.cli.store_options import StorePath
from samestory.plurals import counted

if TYPE_CHECKING:
    from samestory.monitor.alerts import Alert, Destination

alerts = typer.Typer(help="Be told when a new story matches a query.", no_args_is_help=True)

Notify = Annotated[
    list[str] | None,
    typer.Option(metavar="URL", help="Send it to a webhook or an Apprise URL. Repeatable."),
]


@alerts.command("add", cls=Command)
def add_alert(
    name: Annotated[str, typer.Argument(help="What to call it.")],
    db: StorePath,
    query: Annotated[str, typer.Argument(help="A query, as `search` takes it.")] = "",
    storyline: Annotated[
        int | None, typer.Option(metavar="ID", help="Follow this storyline in place of a query.")
    ] = None,
    min_outlets: Annotated[
        int, typer.Option(min=1, help="Wait until this many outlets have the story.")
    ] = 1,
    reader: ReaderLanguage = None,
    notify: Notify = None,
) -> None:
    """Add an alert. It fires once for each story that comes to match.

    Example: samestory alerts add quakes "earthquake OR tsunami" --min-outlets 2 --db news.db
    """
    from samestory.monitor.monitor import Monitor
    from samestory.store.store import Store

    if bool(query.strip()) == (storyline is not None):
        raise typer.BadParameter("Give either a QUERY or --storyline.")
    with Store(db) as store:
        added = Monitor(store).add_alert(
            name,
            query,
            storyline=storyline,
            min_outlets=min_outlets,
            reader=reader,
            notify=notify or (),
        )
    print_alert(added)
    say("It fires for stories that meet it from now on.")


@alerts.command("list", cls=Command)
def list_alerts(db: StorePath, as_json: AsJson = False) -> None:
    """List the alerts, the daily briefs and their destinations.

    Example: samestory alerts list --db news.db
    """
    from samestory.monitor.monitor import Monitor
    from samestory.store.store import Store

    with Store(db, create=False) as store:
        found, destinations = Monitor(store).alerts(), Monitor(store).destinations()
    if as_json:
        print_json([alert.overview() for alert in found])
    else:
        for alert in found:
            print_alert(alert)
        for destination in destinations:
            _print_destination(destination)
    say(f"{counted(len(found), 'alert')}.")


@alerts.command("remove", cls=Command)
def remove_alerts(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="An alert or a daily brief.")],
    db: StorePath,
) -> None:
    """Remove alerts, with what they found.

    Example: samestory alerts remove quakes --db news.db
    """
    from samestory.monitor.monitor import Monitor
    from samestory.store.store import Store

    with Store(db, create=False) as store:
        for name in names:
            Monitor(store).remove_alert(name)
            say(f"Removed the alert {name}.")


@alerts.command("notify", cls=Command)
def add_destination(
    url: Annotated[str, typer.Argument(help="A webhook or an Apprise URL.")],
    db: StorePath,
    alert: Annotated[str | None, typer.Option(metavar="NAME", help="Only for this alert.")] = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Remove the destination with this URL or number.")
    ] = False,
) -> None:
    """Send all alerts and daily briefs to a destination, those made on the site too.

    Example: samestory alerts notify https://example.org/hook --db news.db
    """
    from samestory.monitor.monitor import Monitor
    from samestory.store.store import Store

    if remove and alert:
        raise typer.BadParameter("--remove takes a destination from all alerts, so drop --alert.")
    with Store(db, create=not (remove or alert)) as store:
        monitor = Monitor(store)
        if remove:
            monitor.remove_destination(url)
        else:
            monitor.add_destination(url, alert)
        destinations = monitor.destinations()
    for destination in destinations:
        _print_destination(destination)
    say(f"{counted(len(destinations), 'destination')}.")


@alerts.command("send", cls=Command)
def send_alerts(db: StorePath) -> None:
    """Send what is queued now. `add`, `watch` and `serve` do so by themselves.

    Example: samestory alerts send --db news.db
    """
    from samestory.errors import SamestoryError
    from samestory.monitor.monitor import Monitor
    from samestory.store.store import Store

    with Store(db, create=False) as store:
        say(f"Sent {counted(Monitor(store).deliver(), 'message')}.")
        failing = [d for d in Monitor(store).destinations() if d.waiting and d.error]
    if failing:
        raise SamestoryError("\n".join(f"{d.label} took nothing: {d.error}." for d in failing))


def print_alert(alert: "Alert") -> None:
    print_styled(alert.name + (f" ({alert.unread:,} unread)" if alert.unread else ""), "bold")
    print_styled(f"  {alert.rule}", "dim")
    if alert.destinations:
        print_styled(f"  To: {', '.join(alert.destinations)}", "dim")


def _print_destination(destination: "Destination") -> None:
    notes = ["gets everything"] if destination.for_all else []
    sent = destination.last_sent
    notes.append(f"last sent {sent:%Y-%m-%d %H:%M} UTC" if sent else "nothing sent yet")
    notes += [f"{destination.waiting:,} waiting"] if destination.waiting else []
    notes += [f"failing: {destination.error}"] if destination.error else []
    print_styled(f"Destination {destination.id}: {destination.label}", "bold")
    print_styled(f"  {' · '.join(notes)}", "dim")
