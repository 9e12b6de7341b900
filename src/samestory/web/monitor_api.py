"""The HTTP API of feeds, alerts and the brief. It never takes or gives a destination's URL."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from samestory.monitor.alerts import Alert
from samestory.monitor.brief import MOST_STORIES, STORIES, Brief
from samestory.monitor.feeds import Feed
from samestory.store.alerts.notices import Notice
from samestory.store.results import Page
from samestory.web import api, schemas
from samestory.web.pages import feeds as feeds_page
from samestory.web.queries import Filters, Id, Words
from samestory.web.site import CurrentSite

router = APIRouter(prefix=api.router.prefix, responses=api.router.responses)


class NewFeeds(schemas.Strict):
    address: Words = Field("", description="Of a feed, a news sitemap or a site.")
    opml: str | None = Field(None, description="The text of an OPML file.")


class NewAlert(schemas.Strict):
    name: Words
    query: Words = ""
    storyline: Id | None = Field(None, description="To follow, in place of a query.")
    min_outlets: Id = 1
    reader: Words | None = Field(None, description="The language for its headlines.")


class NoticeQuery(schemas.Paging):
    alert: Id | None = None
    unread: bool = False


class Read(schemas.Strict):
    alert: Id | None = None
    up_to: Id | None = Field(None, description="The id of the latest notice that was seen.")


class BriefQuery(Filters, schemas.Strict):
    q: Words = ""
    reader: Words | None = None
    zone: Words | None = None
    top: int = Field(STORIES, ge=1, le=MOST_STORIES)


@router.get("/feeds")
def feeds(site: CurrentSite) -> list[Feed]:
    """The feeds that the store follows, without any password or token."""
    return site.monitor.feeds()


@router.post("/feeds")
def add_feeds(asked: NewFeeds, site: CurrentSite) -> list[Feed]:
    """Follow feeds. The answer has those that are new."""
    opml = None if asked.opml is None else asked.opml.encode(errors="replace")
    return feeds_page.add_feeds(site, asked.address, opml)


@router.delete("/feeds/{id}")
def remove_feed(id: Id, site: CurrentSite) -> Feed:
    """Stop following a feed. Its articles stay."""
    return site.monitor.remove_feed(id)


@router.get("/alerts")
def alerts(site: CurrentSite) -> list[Alert]:
    """The alerts and daily briefs."""
    return site.monitor.alerts()


@router.post("/alerts")
def add_alert(asked: NewAlert, site: CurrentSite) -> Alert:
    """Add an alert. It fires once for each story that comes to meet it."""
    return site.monitor.add_alert(**asked.model_dump())


@router.delete("/alerts/{id}", status_code=204)
def remove_alert(id: Id, site: CurrentSite) -> None:
    """Remove an alert, with what it found."""
    site.monitor.remove_alert(id)


@router.get("/notices", response_model=schemas.Page[Notice])
def notices(query: Annotated[NoticeQuery, Query()], site: CurrentSite) -> Page[Notice]:
    """What the alerts have found, the latest first."""
    return site.monitor.notices(**query.model_dump())


@router.post("/notices/read")
def mark_read(site: CurrentSite, asked: Read | None = None) -> int:
    """Mark notices as read. The answer is how many were unread."""
    return site.monitor.mark_read(**asked.model_dump() if asked else {})


@router.get("/mentions")
def mentions(q: Words, site: CurrentSite) -> dict[date, int]:
    """How many articles match a query, by day."""
    return site.store.mentions(q)


@router.get("/brief")
def brief(query: Annotated[BriefQuery, Query()], site: CurrentSite) -> Brief:
    """A period's top stories. `/brief.md` and `/brief.html` give them as text."""
    asked = query.model_dump(include={"reader", "zone", "top"})
    return site.monitor.brief(query=query.q, **query.where(), **asked)
