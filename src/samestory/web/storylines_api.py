"""The API's routes for storylines."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from samestory.store.results import Decision, Page
from samestory.store.storylines import results
from samestory.web import api, schemas
from samestory.web.queries import Count, Filters, Id
from samestory.web.site import CurrentSite

router = APIRouter(prefix=api.router.prefix, responses=api.router.responses)


class StorylineQuery(Filters, schemas.Paging):
    min_stories: Count = 1
    order: Literal["size", "recent"] = "size"


class Move(schemas.Strict):
    story: Id
    storyline: Id | None = Field(description="With null, the story begins one of its own.")
    seen: Count | None = None


class Storyline(BaseModel):
    id: int
    label: str
    story_count: int
    size: int = Field(description="In articles.")
    first: datetime
    last: datetime
    dated: bool = Field(description="If false, `first` and `last` are times of adding.")
    largest: results.Entry


class StorylineDetail(Storyline):
    stories: list[results.Entry] = Field(description="The earliest first.")
    volume: list[results.Volume]
    fragments: list[tuple[int, int]] = Field(description="Stories that look like one event.")


class Context(BaseModel):
    storyline: Storyline
    before: list[results.Entry]
    after: list[results.Entry]
    by_hand: bool


@router.get("/storylines", response_model=schemas.Page[Storyline])
def storylines(
    query: Annotated[StorylineQuery, Query()], site: CurrentSite
) -> Page[results.Storyline]:
    """The largest or the latest storylines."""
    own = query.model_dump(include={"min_stories", "order", "limit", "offset"})
    return site.store.storylines(**own, **query.where())


@router.get("/storylines/{id}", response_model=StorylineDetail)
def storyline(id: Id, site: CurrentSite) -> results.StorylineDetail:
    """One storyline in full. The id of one that was merged away gives the one it is now in."""
    return site.store.storyline(id)


@router.get("/stories/{id}/context", response_model=Context)
def context(id: Id, site: CurrentSite) -> results.Context:
    """A story's storyline, and what came before and after it there."""
    return site.store.context(id)


@router.post("/review/move", response_model=schemas.Decision)
def move(asked: Move, site: CurrentSite) -> Decision:
    """Move a story into a storyline, or out of its own, for good."""
    return site.store.move(asked.story, asked.storyline, seen=asked.seen)
