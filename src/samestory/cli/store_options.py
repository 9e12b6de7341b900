"""What the commands that work on a store share."""

import json
import re
import sys
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samestory.cli.options import model_option, printable
from samestory.plurals import counted

if TYPE_CHECKING:
    from samestory.store.results import Outcome, StorySummary

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_SPAN = re.compile(r"(\d{1,4}(?:\.\d+)?) ?([smhdw]?)")
_NAMES_SHOWN = 8
_PROBLEMS_SHOWN = 3


def parse_span(text: str) -> timedelta:
    if not (match := _SPAN.fullmatch(text)):
        raise typer.BadParameter(f"{text!r} is no length of time, such as 90s, 5m, 12h or 30d.")
    return timedelta(seconds=float(match[1]) * _UNITS[match[2]])


def parse_age(text: str) -> timedelta:
    """An age past which articles are removed. `30` or `6m` would take nearly all of them."""
    if not text.endswith(("h", "d", "w")):
        raise typer.BadParameter(f"Give {text!r} in hours, days or weeks, as in 12h, 180d or 8w.")
    return parse_span(text)


def parse_cutoff(text: str) -> datetime:
    """A time before which articles are removed."""
    return datetime.now(UTC) - parse_age(text) if _SPAN.fullmatch(text) else parse_time(text)


def parse_time(text: str, time_of_day: time = time.min) -> datetime:
    if text[-1:].isalpha() and _SPAN.fullmatch(text):
        return datetime.now(UTC) - parse_span(text)
    try:
        if len(text) <= len("2025-05-12"):
            return datetime.combine(date.fromisoformat(text), time_of_day)
        return datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(
            f"{text!r} is no time, such as 2025-05-12, 2025-05-12T06:00 or 24h (ago)."
        ) from None


def time_option(help: str, time_of_day: time = time.min) -> Any:
    return typer.Option(
        parser=lambda text: parse_time(text, time_of_day), metavar="TIME", help=help
    )


StorePath = Annotated[
    Path,
    typer.Option("--db", metavar="FILE", help="The store: a file that `add` or `watch` makes."),
]
AddingModel = Annotated[
    str | None,
    model_option("By default the store's own, or else fast. Another one becomes the store's own."),
]
MovedModel = Annotated[str | None, model_option("The store's model, if its folder has moved.")]
Strictness = Annotated[
    float | None,
    typer.Option(
        min=0.01,
        max=0.99,
        help="Between 0 and 1. Higher makes tighter stories. The store remembers it.",
    ),
]
Since = Annotated[
    datetime | None,
    time_option("Only stories still reported after a date (2025-05-12) or within an age (24h)."),
]
Until = Annotated[datetime | None, time_option("Only stories that began by this time.", time.max)]
Languages = Annotated[
    list[str] | None,
    typer.Option(
        "--lang",
        metavar="CODE",
        help="Only stories reported in this language, such as de. Repeatable.",
    ),
]
Sources = Annotated[
    list[str] | None, typer.Option("--source", help="Only stories of this outlet. Repeatable.")
]
MinSize = Annotated[int, typer.Option(min=1, help="Only stories of at least this many articles.")]
Top = Annotated[int, typer.Option(min=1, help="How many to print.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def say_problems(outcomes: "Iterable[Outcome]") -> None:
    for outcome in list(outcomes)[:_PROBLEMS_SHOWN]:
        say(f"  {outcome.origin}: {outcome.problem}")


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def print_story(story: "StorySummary", *notes: str) -> None:
    from rich.console import Console
    from rich.text import Text

    facts = [counted(story.size, "article")]
    if story.independent_reports < story.size:
        facts.append(f"{story.independent_reports:,} independent")
    if story.sources:
        facts.append(counted(len(story.sources), "outlet"))
    if languages := list(story.languages):
        hidden = len(languages) - _NAMES_SHOWN
        facts.append(" ".join(languages[:_NAMES_SHOWN]) + (f" +{hidden}" if hidden > 0 else ""))
    facts.append(" to ".join(dict.fromkeys(str(end.date()) for end in (story.first, story.last))))
    console = Console(soft_wrap=True)
    console.print(Text(printable(f"{story.id:>6}  {story.headline}"), "bold"))
    for note in (" · ".join(facts), *notes):
        console.print(Text(printable(f"{'':8}{note}"), "dim"))
