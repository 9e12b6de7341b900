"""The list of storylines, one storyline, and the form that moves a story."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel

from samestory.errors import InputError
from samestory.store.results import Page
from samestory.store.storylines.results import Entry, StorylineDetail
from samestory.web.pages.listing import Pager, window
from samestory.web.pages.review import decision_named
from samestory.web.queries import Count, Filters, Id, PageNumber, Words
from samestory.web.reader import Reader
from samestory.web.responses import page, see
from samestory.web.site import CurrentSite
from samestory.web.timeline import Axis

_TIME_SLOTS = 200
_LANGUAGES_CHARTED = 8
_FOLDED_LISTED = 30
_STORIES_IN_A_PAGE = 200
_FRAGMENTS_OFFERED = 6

router = APIRouter()


class ListQuery(Filters):
    order: Literal["size", "recent"] = "size"
    page: PageNumber = 1


class StorylineQuery(BaseModel):
    view: Literal["turning", "all"] = "turning"
    page: PageNumber = 1
    decided: Id | None = None


class Choice(BaseModel):
    """`story` and `storyline` are typed or pasted, as a number or as the address of its page."""

    story: Words = ""
    storyline: Words = ""
    other: Id | None = None
    decision: Id | None = None
    seen: Count | None = None
    shown: Id | None = None
    """The storyline whose page to go back to. Without one, it is the story's page."""


@router.get("/storylines")
def storylines(
    request: Request, query: Annotated[ListQuery, Query()], site: CurrentSite, reader: Reader
) -> Response:
    found = site.store.storylines(
        min_stories=2, order=query.order, reader=reader, **query.where(), **window(query.page)
    )
    if not found.items and query.page > 1:
        return see("/storylines", **dict(request.query_params) | {"page": None})
    pager = Pager.of(query.page, found)
    return page(request, "storylines.html", query=query, found=found, pager=pager)


@router.get("/storylines/{id}")
def storyline(
    request: Request,
    id: Id,
    query: Annotated[StorylineQuery, Query()],
    site: CurrentSite,
    reader: Reader,
) -> Response:
    store = site.store
    seen, found = store.revision, store.storyline(id, reader=reader)
    entries = {entry.story: entry for entry in found.stories}
    pages = -(-found.story_count // _STORIES_IN_A_PAGE)
    number = min(query.page, pages)
    return page(
        request,
        "storyline.html",
        storyline=found,
        view=query.view,
        chart=_chart(found),
        languages=found.languages.most_common(),
        stages=_stages(found.stories),
        listed=found.stories[(number - 1) * _STORIES_IN_A_PAGE :][:_STORIES_IN_A_PAGE],
        pager=Pager(number, pages),
        fragments=Page(
            [[entries[story] for story in pair] for pair in found.fragments[:_FRAGMENTS_OFFERED]],
            len(found.fragments),
        ),
        seen=seen,
        decided=decision_named(store, query.decided),
    )


@router.post("/storylines/{action}")
def decide(
    action: Literal["move-in", "move-out", "merge", "undo"],
    choice: Annotated[Choice, Form()],
    site: CurrentSite,
) -> Response:
    store, seen, shown = site.store, choice.seen, choice.shown
    if action == "undo":
        decision = store.undo(choice.decision, seen=seen)
    elif action == "merge":
        decision = store.merge(_number(choice.story, "story"), choice.other or 0, seen=seen)
    else:
        target = _number(choice.storyline, "storyline") if action == "move-in" else None
        decision = store.move(_number(choice.story, "story"), target, seen=seen)
    path = f"/storylines/{shown}" if shown else f"/stories/{decision.story}"
    return see(path, decided=None if action == "undo" else decision.id)


def _number(text: str, noun: Literal["story", "storyline"]) -> int:
    folder = "stories" if noun == "story" else "storylines"
    if found := re.fullmatch(
        rf"(?:\S*/{folder}/|{noun} |#)?(\d{{1,15}})([?#]\S*)?", text.strip().lower()
    ):
        return int(found[1])
    raise InputError(f"Give the {noun} by its number, or by the address of its page.")


@dataclass(frozen=True, slots=True)
class _Stage:
    """A turning point, and the stories up to the next one. The first stage may have none."""

    turning_point: Entry | None
    others: list[Entry] = field(default_factory=list)

    @property
    def listed(self) -> list[Entry]:
        largest = sorted(self.others, key=lambda entry: -entry.size)[:_FOLDED_LISTED]
        return sorted(largest, key=lambda entry: (entry.first, entry.story))


def _stages(entries: list[Entry]) -> list[_Stage]:
    stages = [] if entries[0].turning_point else [_Stage(None)]
    for entry in entries:
        if entry.turning_point:
            stages.append(_Stage(entry))
        else:
            stages[-1].others.append(entry)
    return stages


@dataclass(frozen=True, slots=True)
class _Chart:
    axis: Axis
    counts: list[int]
    languages: dict[str | None, list[int]]
    """The largest first."""
    marks: dict[int, list[int]]
    """The numbers of the turning points in each slot that has any."""


def _chart(storyline: StorylineDetail) -> _Chart | None:
    days = [datetime.combine(cell.day, time(), UTC) for cell in storyline.volume]
    if len(set(days)) < 2:
        return None
    axis = Axis.spanning(days, _TIME_SLOTS)

    def slot(moment: datetime) -> int:
        return int((moment.timestamp() - axis.start) // axis.step)

    languages = {lang: [0] * axis.slots for lang, _ in storyline.languages.most_common()}
    for day, cell in zip(days, storyline.volume, strict=True):
        languages[cell.lang][slot(day)] += cell.articles
    marks: dict[int, list[int]] = {}
    for number, entry in enumerate(storyline.turning_points, 1):
        if entry.dated:
            marks.setdefault(slot(entry.first), []).append(number)
    counts = list(map(sum, zip(*languages.values(), strict=True)))
    return _Chart(axis, counts, dict([*languages.items()][:_LANGUAGES_CHARTED]), marks)
