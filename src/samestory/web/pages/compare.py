"""Two articles side by side, with the verdict and its evidence."""

from datetime import date
from itertools import islice
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, HTTPException, Request, Response

from samestory.article import Article
from samestory.cleaning.language import detect_language
from samestory.comparison import as_compared, compare_pair
from samestory.errors import InputError
from samestory.sources.reading import read_articles
from samestory.sources.tables.dates import set_published
from samestory.stories.headlines import evidence_glosses
from samestory.web.examples import examples_file
from samestory.web.marking import Side, findings, mark
from samestory.web.reader import reader_of
from samestory.web.rendering import paragraphs
from samestory.web.responses import page
from samestory.web.site import CurrentSite, Site, text_or_url

_CHARACTERS_SHOWN = 12_000
_SIDES: tuple[Side, Side] = ("a", "b")


class _Typed(NamedTuple):
    """What the form holds for each side."""

    texts: tuple[str, str] = ("", "")
    dates: tuple[str, str] = ("", "")


_NOTHING = _Typed()

router = APIRouter()


@router.get("/compare")
def stored(request: Request, site: CurrentSite, a: str = "", b: str = "") -> Response:
    if a and b:
        return _result(request, site, [site.store.article(a), site.store.article(b)])
    return page(request, "compare.html", typed=_NOTHING)


@router.get("/compare/example")
def example(request: Request, site: CurrentSite) -> Response:
    return _result(request, site, list(islice(read_articles([examples_file()]), 2)))


@router.post("/compare")
def pasted(
    request: Request,
    site: CurrentSite,
    a: Annotated[str, Form()] = "",
    b: Annotated[str, Form()] = "",
    a_date: Annotated[str, Form()] = "",
    b_date: Annotated[str, Form()] = "",
) -> Response:
    given = [text_or_url(typed.strip().replace("\r\n", "\n")) for typed in (a, b)]
    typed = _Typed((a, b), (a_date, b_date))
    try:
        articles = site.insisting(*given)
        for article, day in zip(articles, typed.dates, strict=True):
            if day:
                set_published(article, _day(day))
        return _result(request, site, articles, typed)
    except InputError as error:
        return page(request, "compare.html", 400, typed=typed, cause=str(error))
    except HTTPException as error:
        return page(request, "compare.html", error.status_code, typed=typed, cause=error.detail)


def _day(typed: str) -> date:
    try:
        return date.fromisoformat(typed.strip())
    except ValueError:
        raise InputError(f"'{typed[:40]}' is not a date such as 2026-07-20.") from None


def _result(
    request: Request, site: Site, articles: list[Article], typed: _Typed = _NOTHING
) -> Response:
    result = compare_pair(articles[0], articles[1], site.store.model)
    if result.problem:
        return page(request, "compare.html", typed=typed, cause=f"{result.verdict}.")
    sides, compared = [], list(map(as_compared, articles))
    for side, article in zip(_SIDES, compared, strict=True):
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
    glosses = evidence_glosses(result.evidence, compared, site.store.model, reader_of(request))
    return page(request, "compare.html", typed=typed, result=result, sides=sides, glosses=glosses)
