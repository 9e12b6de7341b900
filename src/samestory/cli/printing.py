"""What commands print: results to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from samestory.article import Article
from samestory.plurals import counted

if TYPE_CHECKING:
    from samestory.store.results import Outcome, Page, StorySummary

_LANGUAGES_SHOWN = 8
_PROBLEMS_SHOWN = 3


def printable(text: str) -> str:
    """The text without what a terminal would take for a command."""
    return "".join(c if c >= " " and not "\x7f" <= c <= "\x9f" else " " for c in text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def say_problems(rows: "Sequence[Article | Outcome]") -> None:
    say(*(f"  {row.origin}: {row.problem}" for row in rows[:_PROBLEMS_SHOWN]))


def total_of(page: "Page[Any]", *noun: str) -> str:
    return f"{'' if page.exact else 'Over '}{counted(page.total, *noun)}"


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def print_styled(line: str, style: str) -> None:
    from rich.console import Console
    from rich.text import Text

    Console(soft_wrap=True).print(Text(printable(line), style))


def story_facts(size: int, independent: int, outlets: int, languages: Sequence[str]) -> str:
    facts = [counted(size, "article")]
    if independent < size:
        facts.append(f"{independent:,} independent")
    if outlets:
        facts.append(counted(outlets, "outlet"))
    if languages:
        hidden = len(languages) - _LANGUAGES_SHOWN
        facts.append(" ".join(languages[:_LANGUAGES_SHOWN]) + (f" +{hidden}" if hidden > 0 else ""))
    return " · ".join(facts)


def span_in_days(first: date | None, last: date | None) -> str:
    return " to ".join(dict.fromkeys(end.isoformat()[:10] for end in (first, last) if end))


def print_story(story: "StorySummary", *notes: str) -> None:
    facts = story_facts(
        story.size, story.independent_reports, len(story.sources), [*story.languages]
    )
    print_styled(f"{story.id:>6}  {story.headline}", "bold")
    for note in (f"{facts} · {story.days}", *notes):
        print_styled(f"{'':8}{note}", "dim")
