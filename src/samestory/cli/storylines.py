"""The `storylines` command."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from samestory.cli.options import AsJson, ReaderLanguage
from samestory.cli.printing import print_json, print_styled, printable, say, total_of
from samestory.cli.store_options import Languages, MovedModel, Since, Sources, StorePath, Top, Until
from samestory.plurals import counted

if TYPE_CHECKING:
    from samestory.store.storylines.results import Entry, Storyline, StorylineDetail

_BARS = " ▁▂▃▄▅▆▇█"
_CHART_WIDTH = 60
_LANGUAGES_CHARTED = 6
_FRAGMENTS_SHOWN = 5


def storylines(
    db: StorePath,
    storyline: Annotated[
        int | None, typer.Argument(metavar="ID", help="Show this storyline's timeline.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="With ID, print every story and not only turning points.")
    ] = False,
    move_in: Annotated[
        int | None, typer.Option(metavar="STORY", help="Move a story into storyline ID, for good.")
    ] = None,
    move_out: Annotated[
        int | None,
        typer.Option(metavar="STORY", help="Move a story out of its storyline, for good."),
    ] = None,
    since: Since = None,
    until: Until = None,
    lang: Languages = None,
    source: Sources = None,
    min_stories: Annotated[
        int, typer.Option(min=1, help="Only storylines of at least this many stories.")
    ] = 1,
    order: Annotated[
        Literal["size", "recent"], typer.Option(help="The largest or the latest first.")
    ] = "size",
    top: Top = 15,
    reader: ReaderLanguage = None,
    as_json: AsJson = False,
    model: MovedModel = None,
) -> None:
    """List a store's storylines, show one, or move a story in or out.

    Example: samestory storylines --db news.db --since 7d
    """
    from samestory.errors import InputError
    from samestory.store.store import Store

    if move_in is not None and (storyline is None or move_out is not None):
        advice = "Give it the storyline's ID, and no --move-out."
        raise typer.BadParameter(advice, param_hint="--move-in")
    with Store(db, model=model, create=False) as store:
        if (story := move_out if move_in is None else move_in) is not None:
            if move_in is None and storyline is not None:
                own = store.context(story).storyline.id
                if own != store.storyline(storyline).id:
                    raise InputError(f"Story {story} is in storyline {own}, not in {storyline}.")
            decision = store.move(story, None if move_in is None else storyline)
            say(
                f"Story {decision.story} is now in storyline {store.context(story).storyline.id}. "
                "`samestory review --undo` takes that back."
            )
        elif storyline is not None:
            found = store.storyline(storyline, reader=reader)
            print_json(found.to_dict()) if as_json else _show(found, everything)
        else:
            page = store.storylines(
                since=since,
                until=until,
                lang=lang,
                source=source,
                min_stories=min_stories,
                order=order,
                limit=top,
                reader=reader,
            )
            if as_json:
                print_json([each.to_dict() for each in page])
            for each in () if as_json else page:
                _print_heading(each)
                if each.story_count > 1:
                    print(printable(f"{'':8}{each.largest.headline}"))
            say(f"{total_of(page, 'storyline')}.")


def _print_heading(storyline: "Storyline") -> None:
    sizes = counted(storyline.story_count, "story", "stories"), counted(storyline.size, "article")
    print_styled(f"{storyline.id:>6}  {storyline.label}", "bold")
    print_styled(f"{'':8}{' · '.join([*sizes, storyline.days])}", "dim")


def _show(storyline: "StorylineDetail", everything: bool) -> None:
    _print_heading(storyline)
    _print_chart(storyline)
    print(f"\n{'':2}{'day':10}  {'story':>7}  articles")
    for entry in storyline.stories if everything else storyline.turning_points:
        _print_entry(entry, marked=everything and entry.turning_point)
    if hidden := not everything and storyline.story_count - len(storyline.turning_points):
        say(f"These are its turning points. --all adds {counted(hidden, 'story', 'stories')}.")
    if storyline.fragments:
        print("\nThese may be one story. `samestory review --merge STORY STORY` merges two.")
    entries = {entry.story: entry for entry in storyline.stories}
    for pair in storyline.fragments[: None if everything else _FRAGMENTS_SHOWN]:
        print()
        for story in pair:
            _print_entry(entries[story])


def _print_entry(entry: "Entry", marked: bool = False) -> None:
    day = entry.first.date().isoformat() if entry.dated else "no date"
    facts = f"{day:10}  {entry.story:>7}  {entry.size:>8,}"
    print(printable(f"{'*' if marked else '':2}{facts}  {entry.headline}"))
    if entry.note:
        print_styled(f"{'':{len(facts) + 4}}{entry.note}", "dim")


def _print_chart(storyline: "StorylineDetail") -> None:
    """A line of bars for each language, all on one scale."""
    if not storyline.volume or storyline.volume[0].day == storyline.volume[-1].day:
        return
    first, last = storyline.volume[0].day, storyline.volume[-1].day
    step = (last - first).days // _CHART_WIDTH + 1
    lines: dict[str | None, list[int]] = {}
    for cell in storyline.volume:
        counts = lines.setdefault(cell.lang, [0] * ((last - first).days // step + 1))
        counts[(cell.day - first).days // step] += cell.articles
    peak = max(map(max, lines.values()))
    for lang in sorted(lines, key=lambda lang: -sum(lines[lang]))[:_LANGUAGES_CHARTED]:
        bars = "".join(_BARS[-(-count * (len(_BARS) - 1) // peak)] for count in lines[lang])
        print(f"{lang or '--':>6}  {bars}  {sum(lines[lang]):,}")
    print_styled(f"{'':8}A bar is {counted(step, 'day')}; the tallest is {peak:,} articles.", "dim")
