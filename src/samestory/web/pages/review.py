"""The near-miss queue, and the forms that merge, split, detach and undo."""

from dataclasses import dataclass
from threading import Lock
from typing import Annotated, Any, Literal

from cachetools import LRUCache, cached
from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel

from samestory.article import Article
from samestory.errors import ConflictError, InputError, NotFoundError
from samestory.models.evidence import Clash, Match
from samestory.models.protocol import Model
from samestory.store.results import Decision, ReviewKind, StoredArticle
from samestory.store.review.history import PAIR_COLUMNS
from samestory.store.store import Store
from samestory.stories.headlines import Headline, evidence_glosses
from samestory.web.pages.listing import PER_PAGE, Pager, window
from samestory.web.queries import Count, Id, PageNumber
from samestory.web.reader import Reader
from samestory.web.rendering import address
from samestory.web.responses import Format, page, see, table_file
from samestory.web.settings import MAX_BATCH
from samestory.web.site import CurrentSite

Action = Literal["merge", "split", "detach", "confirm", "undo"]

_DECISIONS_SHOWN = 8
_DECISIONS_SEARCHED = 100
_SHARED_SHOWN = 6

router = APIRouter()


class Place(BaseModel):
    """Where in the queue the reader is. Rows shift with each decision, so it is an item."""

    kind: ReviewKind | None = None
    at: Id | None = None


class Outcome(BaseModel):
    """What the reader has just done."""

    decided: Id | None = None
    undone: bool = False
    repeated: bool = False


class QueueQuery(Place, Outcome):
    page: PageNumber = 1


class Choice(Place):
    origin: Literal["queue", "story"] = "queue"
    seen: Count | None = None
    story: Id | None = None
    other: Id | None = None
    item: Id | None = None
    decision: Id | None = None
    article: list[str] = []

    def way_back(self, story: int | None, **outcome: Any) -> str:
        if self.origin == "story" and story:
            return address(f"/stories/{story}", outcome)
        return address("/review", outcome, kind=self.kind, at=self.at) + "#here"


@dataclass(frozen=True, slots=True)
class Findings:
    """The evidence about two articles, short enough for a card."""

    shared: list[Match]
    clashes: dict[str, Clash]
    days_apart: float | None
    glosses: dict[str, str]

    @classmethod
    def of(cls, store: Store, a: StoredArticle, b: StoredArticle, reader: str) -> "Findings":
        return _findings(store.model, store.article(a.ref), store.article(b.ref), reader)


# After each decision, the queue shows nearly the same pairs again.
@cached(LRUCache(1000), lambda model, *asked: (model.fingerprint, hash(repr(asked))), Lock())
def _findings(model: Model, a: Article, b: Article, reader: str) -> Findings:
    evidence = model.explain(a, b)
    # The two weightiest of each kind, before the third of any.
    ranked = [entry for found in evidence.shared.values() for entry in enumerate(found)]
    ranked.sort(key=lambda entry: entry[0] // 2)
    shared = [match for _, match in ranked[:_SHARED_SHOWN]]
    glosses = evidence_glosses(evidence, [a, b], model, reader)
    return Findings(shared, evidence.clashes, evidence.days_apart, glosses)


@router.get("/review")
def queue(
    request: Request, query: Annotated[QueueQuery, Query()], site: CurrentSite, reader: Reader
) -> Response:
    store = site.store
    seen, place = store.revision, (query.page - 1) * PER_PAGE
    if query.at:
        place = store.review_place(query.at, kind=query.kind)
    items = store.review(kind=query.kind, **window(place // PER_PAGE + 1))
    if place >= items.total > 0:
        place = items.total - 1
        items = store.review(kind=query.kind, **window(place // PER_PAGE + 1))
    return page(
        request,
        "review.html",
        query=query,
        seen=seen,
        items=items,
        glossed=glossed(store, [article for i in items for article in (i.a, i.b)], reader),
        here=place % PER_PAGE,
        findings=[Findings.of(store, item.a, item.b, reader) for item in items],
        pager=Pager.of(place // PER_PAGE + 1 if items.items else 1, items),
        decisions=store.decisions(limit=_DECISIONS_SHOWN),
        decided=decision_named(store, query.decided),
    )


@router.post("/review/{action}", form_limits={"max_fields": MAX_BATCH})
def decide(
    request: Request, action: Action, choice: Annotated[Choice, Form()], site: CurrentSite
) -> Response:
    try:
        decision = _carry_out(site.store, action, choice)
    except InputError as error:
        status = {ConflictError: 409, NotFoundError: 404}.get(type(error), 400)
        back = choice.way_back(choice.story), "Back to where you were"
        heading = "Nothing was changed"
        return page(request, "refusal.html", status, heading=heading, cause=error, back=back)
    outcome = {"undone": 1} if action == "undo" else {"decided": decision.id}
    return see(choice.way_back(decision.story, **outcome, repeated=decision.repeated or None))


@router.get("/download/decisions.{format}")
def download(format: Format, site: CurrentSite) -> Response:
    return table_file(f"decisions.{format}", site.store.labelled_pairs(), PAIR_COLUMNS)


def decision_named(store: Store, id: int | None) -> Decision | None:
    """The decision just made, unless it has been undone since."""
    latest = store.decisions(limit=_DECISIONS_SEARCHED) if id else []
    return next((decision for decision in latest if decision.id == id), None)


def glossed(store: Store, articles: list[StoredArticle], reader: str) -> dict[int, Headline]:
    """Each article's headline for the reader, by its key."""
    return dict(zip((a.key for a in articles), store.headlines(articles, reader), strict=True))


def _carry_out(store: Store, action: Action, choice: Choice) -> Decision:
    seen = choice.seen
    if action == "merge" and choice.story and choice.other:
        return store.merge(choice.story, choice.other, seen=seen)
    if action == "split" and choice.story and choice.article:
        return store.split(choice.story, choice.article, seen=seen)
    if action == "detach" and choice.article:
        return store.detach(choice.article[0], seen=seen)
    if action == "confirm" and choice.item:
        return store.confirm(choice.item, seen=seen)
    if action == "undo":
        return store.undo(choice.decision, seen=seen)
    raise InputError(f"Choose what to {action} first.")
