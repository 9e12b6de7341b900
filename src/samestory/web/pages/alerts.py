"""Alerts: what they found, making and removing them, and the chart of a query's mentions."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from samestory.errors import InputError
from samestory.monitor.alerts import LONGEST_NAME, Rule, item_of
from samestory.monitor.messages import one_line
from samestory.web.pages.listing import Pager, window
from samestory.web.queries import Id, PageNumber, Words
from samestory.web.reader import Reader, reader_of
from samestory.web.rendering import render
from samestory.web.responses import page, see
from samestory.web.site import CurrentSite, Site

_DAYS_CHARTED = range(7, 91)
_LONGEST_OWN_NAME = 80

router = APIRouter()


class NewAlert(BaseModel):
    q: Words = ""
    storyline: Id | None = None
    name: Words = ""
    min_outlets: Id = 1


@router.get("/alerts")
def listing(
    request: Request,
    site: CurrentSite,
    alert: Id | None = None,
    unread: bool = False,
    page: PageNumber = 1,
) -> Response:
    return _page(request, site, alert, unread, page)


@router.post("/alerts")
def add(
    request: Request, sent: Annotated[NewAlert, Form()], site: CurrentSite, reader: Reader
) -> Response:
    rule = Rule(one_line(sent.q, len(sent.q)), sent.storyline, sent.min_outlets, reader)
    alerts = site.monitor.alerts()
    name = one_line(sent.name or sent.q, _LONGEST_OWN_NAME if sent.storyline else LONGEST_NAME - 9)
    if same := next((alert for alert in alerts if alert.rule == rule), None):
        return see("/alerts", alert=same.id)
    taken = {alert.name for alert in alerts}
    names = (f"{name} ({n})" if n > 1 else name for n in range(1, len(taken) + 2))
    try:
        made = site.monitor.add_alert(
            next(each for each in names if each not in taken),
            rule.query,
            storyline=rule.storyline,
            min_outlets=rule.min_outlets,
            reader=reader,
        )
    except InputError as error:
        return _page(request, site, sent=sent, cause=str(error))
    return see("/alerts", alert=made.id)


@router.post("/alerts/read")
def mark_read(
    site: CurrentSite, up_to: Annotated[Id, Form()], alert: Annotated[Id | None, Form()] = None
) -> Response:
    site.monitor.mark_read(alert, up_to=up_to)
    return see("/alerts", alert=alert)


@router.post("/alerts/{id}/remove")
def remove(id: Id, site: CurrentSite) -> Response:
    site.monitor.remove_alert(id)
    return see("/alerts")


@router.get("/mentions.svg")
def mentions(q: Words, site: CurrentSite) -> Response:
    """An image, so that the results never wait for the count."""
    totals, found, days = site.store.totals(), site.store.mentions(q), []
    if totals.first and totals.last:
        end = totals.last.date()
        if found and (end - max(found)).days >= _DAYS_CHARTED[-1]:
            end = max(found)
        count = min(max((end - totals.first.date()).days + 1, _DAYS_CHARTED[0]), _DAYS_CHARTED[-1])
        days = [end - timedelta(days=n) for n in reversed(range(min(count, end.toordinal())))]
    chart = render("mentions.svg", days={day: found.get(day, 0) for day in days})
    return Response(chart, media_type="image/svg+xml")


def _page(
    request: Request,
    site: Site,
    chosen: int | None = None,
    unread: bool = False,
    number: int = 1,
    sent: NewAlert | None = None,
    cause: str = "",
) -> Response:
    found = site.monitor.notices(chosen, unread=unread, reader=reader_of(request), **window(number))
    alerts = site.monitor.alerts()
    return page(
        request,
        "alerts.html",
        400 if cause else 200,
        alerts=alerts,
        chosen=next((alert for alert in alerts if alert.id == chosen), None),
        notices=[(notice, item_of(notice)) for notice in found],
        pager=Pager.of(number, found),
        only_unread=unread,
        destinations=site.monitor.destinations(),
        sent=sent or NewAlert(),
        cause=cause,
    )
