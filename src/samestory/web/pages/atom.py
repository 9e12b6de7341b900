"""Alerts and stories for feed readers."""

from typing import Any

from fastapi import APIRouter, Request, Response

from samestory.monitor.alerts import item_of, reach_of
from samestory.monitor.atom import Entry, atom
from samestory.monitor.messages import Item
from samestory.store.alerts.bulletins import bulletins
from samestory.stories.headlines import reader_language
from samestory.web.queries import Id, Words
from samestory.web.rendering import address
from samestory.web.site import CurrentSite

_ENTRIES = 100

router = APIRouter()


@router.api_route("/alerts.atom", methods=["GET", "HEAD"])
def alerts(request: Request, site: CurrentSite, alert: Id | None = None) -> Response:
    entries = [
        Entry(f"{request.base_url}alerts#notice-{each.id}", each.made, item_of(each, each.alert))
        for each in site.monitor.notices(alert, limit=_ENTRIES)
    ]
    names = (each.name for each in site.monitor.alerts() if each.id == alert)
    return _feed(request, next(names, "Alerts"), entries, alert=alert)


@router.api_route("/stories.atom", methods=["GET", "HEAD"])
def stories(
    request: Request, site: CurrentSite, q: Words = "", min_size: Id = 1, reader: Words = ""
) -> Response:
    """The latest stories, of all or of a query. Each stays one entry as it grows."""
    language = reader_language(reader) if reader else None
    asked: dict[str, Any] = {"order": "recent", "limit": _ENTRIES, "min_size": min_size}
    if q.strip():
        hits = site.store.search(q, loose=False, **asked)
        found = [hit.story for hit in hits]
    else:
        found = site.store.stories(**asked).items
    keys = [story.lead.key for story in found]
    entries = [
        Entry(
            f"{request.base_url}stories/{story.story}",
            story.first,
            Item(story, [reach_of(len(story.outlets), story.size)]),
        )
        for story in site.store.engine.read(bulletins, keys, language)
    ]
    return _feed(request, q.strip() or "Stories", entries, q=q, min_size=min_size)


def _feed(request: Request, title: str, entries: list[Entry], **named_by: Any) -> Response:
    """The feed's key stays out of it, since readers pass entries on."""
    site = str(request.base_url)
    id_ = site + address(request.scope["path"][1:], named_by)
    body = atom(f"{title} · samestory", id_, site, entries)
    return Response(body, media_type="application/atom+xml")
