"""One stored article, to read even where it has no URL or its page is gone."""

from fastapi import APIRouter, Request, Response

from samestory.article import Article
from samestory.cleaning.characters import repair
from samestory.web.rendering import paragraphs
from samestory.web.responses import page
from samestory.web.site import CurrentSite

_VERSIONS_SHOWN = 10

router = APIRouter()


@router.get("/article")
def read(request: Request, id: str, site: CurrentSite) -> Response:
    store = site.store
    article = store.article(id)
    # Rows that differ only in their other columns read the same.
    versions = {_wording(version): version for version in store.versions(id)}
    differs = bool(versions.keys() - {_wording(article)})
    return page(
        request,
        "article.html",
        article=article,
        story=store.member(id).story,
        versions=list(versions.values())[::-1][:_VERSIONS_SHOWN] if differs else [],
        version_count=len(versions),
    )


def _wording(article: Article) -> str:
    return "".join(repair("\n".join([article.title, *paragraphs(article)])).split())
