"""The feeds that the store follows."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response, UploadFile

from samestory.errors import InputError
from samestory.monitor import feeds
from samestory.monitor.feeds import Feed
from samestory.sources.identity import is_url
from samestory.sources.web.failures import PRIVATE_ADDRESS
from samestory.sources.web.subscriptions import read_opml
from samestory.web.queries import Count, Id, Words
from samestory.web.responses import page, see
from samestory.web.site import OFFLINE, CurrentSite, Site

router = APIRouter()


@router.get("/feeds")
def listing(request: Request, site: CurrentSite, added: Count | None = None) -> Response:
    return _page(request, site, added=added)


@router.post("/feeds")
def add(
    request: Request,
    site: CurrentSite,
    address: Annotated[Words, Form()] = "",
    opml: Annotated[UploadFile | str, Form()] = "",
) -> Response:
    # The form is never filled in again, since the address may hold a password.
    data = opml.file.read() if not isinstance(opml, str) and opml.filename else None
    try:
        return see("/feeds", added=len(add_feeds(site, address, data)))
    except InputError as error:
        return _page(request, site, 400, cause=str(error))
    except HTTPException as error:
        return _page(request, site, error.status_code, cause=error.detail)


@router.post("/feeds/{id}/remove")
def remove(id: Id, site: CurrentSite) -> Response:
    site.monitor.remove_feed(id)
    return see("/feeds")


@router.get("/feeds.opml")
def export(site: CurrentSite) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="feeds.opml"'}
    return Response(site.monitor.opml(), headers=headers, media_type="text/x-opml")


def add_feeds(site: Site, address: str, opml: bytes | None) -> list[Feed]:
    """Whatever process polls them later keeps them from private addresses, as this one would."""
    if site.reading.offline:
        raise HTTPException(403, OFFLINE)
    if not address.strip() and opml is None:
        raise InputError("Give an address or an OPML file first.")
    # To the poller, anything but a URL would be a path on this machine.
    listed = [feed for feed in read_opml(opml or b"") if is_url(feed.url)]
    if opml is not None and not listed:
        raise InputError("That is no OPML file with feeds in it.")
    try:
        new = site.monitor.add_feeds(address) if address.strip() else []
    except InputError as error:
        if PRIVATE_ADDRESS not in str(error):
            raise
        advice = "Add it with `samestory feeds add`, or start the server with --allow-private."
        raise HTTPException(403, f"{error} {advice}") from error
    return new + feeds.add(site.store.database, listed, site.settings.allow_private)


def _page(
    request: Request, site: Site, status: int = 200, cause: str = "", added: int | None = None
) -> Response:
    found = sorted(site.monitor.feeds(), key=lambda feed: (not feed.failures, feed.title.lower()))
    return page(
        request,
        "feeds.html",
        status,
        feeds=found,
        cause=cause,
        added=added,
        every=site.settings.every,
        offline=site.reading.offline,
    )
