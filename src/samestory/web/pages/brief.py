"""The brief, on the site and as a file."""

from datetime import timedelta
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from samestory.errors import InputError
from samestory.monitor.brief import Brief, period_of
from samestory.web.queries import Filters, Words
from samestory.web.reader import Reader
from samestory.web.responses import page
from samestory.web.site import CurrentSite, Site

router = APIRouter()


class Asked(Filters):
    q: Words = ""
    days: int = Field(1, ge=1, le=366)

    def brief(self, site: Site, reader: str) -> Brief:
        period = self.period()
        _, until = period_of(site.store, period.get("since"), period.get("until"))
        since = period.get("since") or until - timedelta(days=min(self.days, until.toordinal() - 1))
        where: dict[str, Any] = self.where() | {"since": since, "until": until}
        return site.monitor.brief(query=self.q, reader=reader, **where)


@router.get("/brief")
def brief(
    request: Request, asked: Annotated[Asked, Query()], site: CurrentSite, reader: Reader
) -> Response:
    try:
        message, cause = asked.brief(site, reader).message(), ""
    except InputError as error:
        message, cause = None, str(error)
    daily = [alert for alert in site.monitor.alerts() if alert.rule.daily]
    values = {"message": message, "asked": asked, "cause": cause, "daily": daily}
    return page(request, "brief.html", 400 if cause else 200, **values)


@router.get("/brief.{format}")
def download(
    format: Literal["html", "md"],
    asked: Annotated[Asked, Query()],
    site: CurrentSite,
    reader: Reader,
) -> Response:
    made = asked.brief(site, reader)
    text, kind = (made.html(), "html") if format == "html" else (made.markdown(), "markdown")
    name = f"brief-{made.until.date()}.{format}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text, headers=headers, media_type=f"text/{kind}")
