"""One stored article, to read even where it has no URL or its page is gone."""

from fastapi import APIRouter, Request, Response

from samestory.web.responses import page
from samestory.web.site import CurrentSite

router = APIRouter()


@router.get("/article")
def read(request: Request, id: str, site: CurrentSite) -> Response:
    store = site.store
    return page(request, "article.html", article=store.article(id), story=store.member(id).story)
