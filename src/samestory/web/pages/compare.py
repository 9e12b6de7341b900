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
from samestory.web.rendering import paragraphs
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
    given = [text_or_url(typed.strip().replace("\r\n", "\n")) for typed in (a, b)]
    try:
        return _result(request, site, site.insisting(*given), (a, b))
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
        shown = paragraphs(article, _CHARACTERS_SHOWN)
        sides.append(
            {
                "article": article,
                "title": mark(article.title[:_CHARACTERS_SHOWN], found),
                "paragraphs": [mark(paragraph, found) for paragraph in shown],
                "cut": shown != paragraphs(article),
            }
        )
    return page(request, "compare.html", typed=typed, result=result, sides=sides)
