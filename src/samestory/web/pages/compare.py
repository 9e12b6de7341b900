"""Two articles side by side, with the verdict and its evidence."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.cleaning.language import detect_language
from samestory.comparison import compare_pair
from samestory.errors import InputError
from samestory.sources.reading import read_articles
from samestory.web.examples import examples_file
from samestory.web.marking import Side, findings, mark
from samestory.web.responses import page
from samestory.web.site import CurrentSite, Site, text_or_url

_CHARACTERS_SHOWN = 12_000
_SIDES: tuple[Side, Side] = ("a", "b")

router = APIRouter()


@router.get("/compare")
def stored(request: Request, site: CurrentSite, a: str = "", b: str = "") -> Response:
    if a and b:
        return _result(request, site, [site.store.article(a), site.store.article(b)])
    return page(request, "compare.html", typed=("", ""))


@router.get("/compare/example")
def example(request: Request, site: CurrentSite) -> Response:
    return _result(request, site, list(islice(read_articles([examples_file()]), 2)))


@router.post("/compare")
def pasted(
    request: Request,
    site: CurrentSite,
    a: Annotated[str, Form()] = "",
    b: Annotated[str, Form()] = "",
) -> Response:
    try:
        return _result(request, site, site.insisting(text_or_url(a), text_or_url(b)), (a, b))
    except InputError as error:
        return page(request, "compare.html", 400, typed=(a, b), cause=str(error))
    except HTTPException as error:
        return page(request, "compare.html", error.status_code, typed=(a, b), cause=error.detail)


def _result(
    request: Request, site: Site, articles: list[Article], typed: tuple[str, str] = ("", "")
) -> Response:
    result = compare_pair(articles[0], articles[1], site.store.model)
    if result.problem:
        return page(request, "compare.html", typed=typed, cause=f"{result.verdict}.")
    sides = []
    for side, article in zip(_SIDES, map(clean, articles), strict=True):
        article.lang = detect_language(article)
        found = findings(result.evidence, side)
        lead = "" if article.description[:60] in article.text else article.description
        body = f"{lead}\n{article.text}"
        paragraphs = filter(str.strip, body[:_CHARACTERS_SHOWN].split("\n"))
        sides.append(
            {
                "article": article,
                "title": mark(article.title[:_CHARACTERS_SHOWN], found),
                "paragraphs": [mark(paragraph, found) for paragraph in paragraphs],
                "cut": len(body) > _CHARACTERS_SHOWN,
            }
        )
    return page(request, "compare.html", typed=typed, result=result, sides=sides)
