"""The `review` command."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samestory.cli.options import AsJson, output_option
from samestory.cli.overwriting import guard_output
from samestory.cli.printing import (
    print_json,
    printable,
    say,
    total_of,
)
from samestory.cli.store_options import MovedModel, Top
from samestory.plurals import counted

if TYPE_CHECKING:
    from samestory.store.results import ReviewItem
    from samestory.store.store import Store

_ALL = 2**62
_DOUBT_COLUMNS = ("item", "kind", "doubt", "link", "story", "other_story", "id1", "id2")
_CONTRADICTION_COLUMNS = ("id1", "id2", "Overall", "origin", "gap", "against")


class Kind(StrEnum):
    MERGE = "merge"
    MEMBER = "member"
    LINK = "link"


def _action(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Decisions", **settings)


def review(
    pairs: Annotated[
        Path | None,
        typer.Argument(help="Labelled pairs, in place of a store: find labels that contradict."),
    ] = None,
    db: Annotated[Path | None, typer.Option(metavar="FILE", help="The store.")] = None,
    kind: Annotated[
        Kind | None,
        typer.Option(
            help="Only stories that may be one, members that may not fit, or unlinked pairs."
        ),
    ] = None,
    top: Top = 15,
    as_json: AsJson = False,
    output: Annotated[Path | None, output_option("Write all the items to a file.")] = None,
    merge: Annotated[
        tuple[int, int] | None, _action("Make two stories one.", metavar="STORY STORY")
    ] = None,
    split: Annotated[
        list[str] | None,
        _action("Move these articles of one story to a new one. Repeatable.", metavar="ID"),
    ] = None,
    detach: Annotated[
        str | None, _action("Take an article out of its story.", metavar="ID")
    ] = None,
    confirm: Annotated[
        int | None, _action("Say that a listed item is right as it is.", metavar="ITEM")
    ] = None,
    undo: Annotated[bool, _action("Take back the latest decision.", "--undo")] = False,
    export: Annotated[
        Path | None, _action("Write the decisions as labelled pairs, for `train`.", metavar="FILE")
    ] = None,
    export_articles: Annotated[
        Path | None, _action("Write the articles of those pairs.", metavar="FILE")
    ] = None,
    model: MovedModel = None,
) -> None:
    """List the groupings that are most in doubt, and correct them.

    Example: samestory review --db news.db --merge 12 31
    """
    from samestory.outputs.writing import check_output, write_rows
    from samestory.store.store import Store

    actions = sum(action is not None for action in (merge, split, detach, confirm, undo or None))
    exports = export or export_articles
    if actions > 1:
        raise typer.BadParameter("Make one decision at a time.")
    taken = [pairs, db]
    for option, path in {
        "-o": output,
        "--export": export,
        "--export-articles": export_articles,
    }.items():
        check_output(path)
        guard_output(path, taken, option=option)
        taken.append(path)
    if pairs and not (db or actions or exports):
        _review_labels(pairs, top, as_json, output)
        return
    if pairs or not db:
        raise typer.BadParameter("Name either a store with --db or a file of labelled pairs.")
    with Store(db, model=model, create=False) as store:
        if merge:
            say(f"Done: {store.merge(*merge)}.")
        elif split:
            say(f"Done: {store.split(store.member(split[0]).story or 0, split)}.")
        elif detach is not None:
            say(f"Done: {store.detach(detach)}.")
        elif confirm is not None:
            say(f"Done: {store.confirm(confirm)}.")
        elif undo:
            say(f"Undone: {store.undo()}.")
        if exports:
            _export(store, export, export_articles)
        if actions or exports:
            return
        page = store.review(kind=kind.value if kind else None, limit=_ALL if output else top)
    if output:
        write_rows((doubt.to_dict() for doubt in page), output, _DOUBT_COLUMNS)
    elif as_json:
        print_json([doubt.to_dict() for doubt in page])
    else:
        for doubt in page:
            _print_doubt(doubt)
    say(f"{total_of(page, 'item')} to review.")


def _print_doubt(doubt: "ReviewItem") -> None:
    from samestory.stories.headlines import headline_of

    story = f"{doubt.story.id} ({counted(doubt.story.size, 'article')})"
    if doubt.other:
        other = f"{doubt.other.id} ({counted(doubt.other.size, 'article')})"
        question = f"Are stories {story} and {other} one story?"
    elif doubt.kind == "member":
        question = f"Does the first belong in story {story}?"
    else:
        question = f"Do both belong in story {story}? They are not linked."
    print(f"{doubt.id:>6}  {question} Link {doubt.link:.2f}")
    for article in (doubt.a, doubt.b):
        print(printable(f"{'':8}{headline_of(article)} ({article.ref})"))


def _export(store: "Store", pairs_file: Path | None, articles_file: Path | None) -> None:
    from samestory.outputs.writing import write_rows
    from samestory.sources.tables.columns import RECORD_COLUMNS
    from samestory.sources.tables.records import to_record
    from samestory.store.review.history import PAIR_COLUMNS

    pairs = store.labelled_pairs()
    ids = dict.fromkeys(pair[side] for pair in pairs for side in ("id1", "id2"))
    if pairs_file:
        write_rows(pairs, pairs_file, PAIR_COLUMNS)
    if articles_file:
        write_rows(
            (to_record(store.article(id_)) | {"id": id_} for id_ in ids),
            articles_file,
            RECORD_COLUMNS,
        )
    say(f"The decisions make {counted(len(pairs), 'pair')} of {counted(len(ids), 'article')}.")


def _review_labels(path: Path, top: int, as_json: bool, output: Path | None) -> None:
    from samestory.evaluation.contradictions import Rating, contradictions
    from samestory.evaluation.labels import read_labelled_pairs
    from samestory.outputs.writing import write_rows

    ratings = [Rating(p.id1, p.id2, p.overall, p.origin) for p in read_labelled_pairs(path)]
    found = contradictions(ratings)
    rows = [
        dict(zip(_CONTRADICTION_COLUMNS, cells, strict=True))
        for c in found
        for cells in [(*vars(c.rating).values(), round(c.gap, 2), "; ".join(map(str, c.against)))]
    ]
    if output:
        write_rows(rows, output, _CONTRADICTION_COLUMNS)
    elif as_json:
        print_json(rows)
    else:
        for contradiction in found[:top]:
            print(printable(f"{contradiction.rating}, but"))
            for rating in contradiction.against:
                print(printable(f"    {rating}"))
    say(f"{counted(len(found), 'contradiction')} among {counted(len(ratings), 'label')}.")
