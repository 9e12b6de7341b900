"""The near-miss queue, and the forms that merge, split, detach and undo."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel

from samestory.errors import InputError
from samestory.store.results import Decision, ReviewKind
from samestory.store.review.history import PAIR_COLUMNS
from samestory.store.store import Store
from samestory.web.pages.listing import Pager, window
from samestory.web.queries import Count, Id, PageNumber
from samestory.web.responses import Format, page, see, table_file
from samestory.web.settings import MAX_BATCH
from samestory.web.site import CurrentSite

_DECISIONS_SHOWN = 8

router = APIRouter()


class Place(BaseModel):
    """Where in the queue the user is, so that a decision leads back there."""

    kind: ReviewKind | None = None
    page: PageNumber = 1
    at: Count = 0


class QueueQuery(Place):
    decided: Id | None = None
    undone: bool = False


class Choice(Place):
    back: Literal["queue", "story"] = "queue"
    story: Id | None = None
    other: Id | None = None
    item: Id | None = None
    decision: Id | None = None
    article: list[str] = []


@router.get("/review")
def queue(request: Request, query: Annotated[QueueQuery, Query()], site: CurrentSite) -> Response:
    store = site.store
    doubts = store.review(kind=query.kind, **window(query.page))
    pager = Pager.of(query.page, doubts)
    if not doubts.items and query.page > pager.pages:
        return see("/review", **query.model_dump(exclude_defaults=True) | {"page": pager.pages})
    return page(
        request,
        "review.html",
        query=query,
        doubts=doubts,
        pager=pager,
        decisions=store.decisions(limit=_DECISIONS_SHOWN),
        decided=decision_named(store, query.decided),
    )


@router.post("/review/{action}", form_limits={"max_fields": MAX_BATCH})
def decide(
    action: Literal["merge", "split", "detach", "confirm", "undo"],
    choice: Annotated[Choice, Form()],
    site: CurrentSite,
) -> Response:
    store = site.store
    if action == "merge" and choice.story and choice.other:
        decision = store.merge(choice.story, choice.other)
    elif action == "split" and choice.story and choice.article:
        decision = store.split(choice.story, choice.article)
    elif action == "detach" and choice.article:
        decision = store.detach(choice.article[0])
    elif action == "confirm" and choice.item:
        decision = store.confirm(choice.item)
    elif action == "undo":
        decision = store.undo(choice.decision)
    else:
        raise InputError(f"Choose what to {action} first.")
    decided = None if action == "undo" else decision.id
    if choice.back == "story":
        return see(f"/stories/{decision.story}", decided=decided)
    place = choice.model_dump(include=set(Place.model_fields), exclude_defaults=True)
    return see("/review", **place, decided=decided, undone=None if decided else 1)


@router.get("/download/decisions.{format}")
def download(format: Format, site: CurrentSite) -> Response:
    return table_file(f"decisions.{format}", site.store.labelled_pairs(), PAIR_COLUMNS)


def decision_named(store: Store, id: int | None) -> Decision | None:
    """The decision just made, unless it has been undone since."""
    latest = store.decisions(limit=_DECISIONS_SHOWN) if id else []
    return next((decision for decision in latest if decision.id == id), None)
