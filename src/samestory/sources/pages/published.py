"""Find when an article was published. No date is better than a guessed one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from lxml.html import HtmlElement

from samestory.sources.pages.markup import line_of
from samestory.sources.pages.metadata import Metadata
from samestory.sources.tables.dates import DateColumn

_TAGS = """article:published_time og:article:published_time og:published_time datepublished
article:published published_time publishdate publish-date publish_date pubdate publication_date
parsely-pub-date sailthru.date cxenseparse:recs:publishtime citation_publication_date
dc.date.issued dcterms.issued dcterms.created originalpublicationdate dc.date date"""
_IN_URL = re.compile(r"(?<=[/_-])((?:19|20)\d\d)([/-]?)([01]\d)\2([0-3]\d)(?=[/_.-])")
_IN_TEXT = re.compile(
    r"(?<!\d)(?:\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}"
    r"|\d\d?(?:\.|st|nd|rd|th| de)? [^\W\d]{3,12}\.?(?:,| de)? \d{4}"
    r"|[A-Z][a-z]{2,8}\.? \d\d?(?:st|nd|rd|th)?, \d{4})(?!\d)"
)
_NEEDLESS_Z = re.compile(r"(?:(?<=[-+]\d{4})|(?<=[-+]\d\d:\d\d))Z$")
_TAG = re.compile(r"</?\w+>")
_BESIDE_ARTICLE = "ancestor::aside or ancestor::nav or ancestor::footer[not(ancestor::article)]"
_DATE_CLASS = re.compile(r"date|time|publi|posted|byline", re.IGNORECASE)
LONGEST_BYLINE = 120
ELEMENTS_NEAR_HEADLINE = 40


def find_date(tree: HtmlElement, metadata: Metadata, url: str | None) -> datetime | None:
    return first_date(_candidates(tree, metadata, url))


def first_date(values: Iterable[object]) -> datetime | None:
    """The first value that is a whole, unambiguous date, and no placeholder."""
    for value in values:
        if isinstance(value, str) and value.strip():
            with suppress(ValueError):
                moment = DateColumn().read(_NEEDLESS_Z.sub("", _TAG.sub("", value).strip()))
                if moment.timestamp() // 86_400 not in (-1, 0) and (
                    moment < datetime.now(UTC) + timedelta(days=366)
                ):
                    return moment
    return None


def dates_in(element: HtmlElement) -> Iterator[object]:
    """The readings of an element that shows a date, best first."""
    yield element.get("datetime") or element.get("content")
    text = line_of(element)
    if len(text) <= LONGEST_BYLINE and (match := _IN_TEXT.search(text)):
        yield re.sub(r" ?[年년月월] ?", "-", match[0])


def _candidates(tree: HtmlElement, metadata: Metadata, url: str | None) -> Iterator[object]:
    yield metadata.article.get("datePublished")
    yield from metadata.tags(*_TAGS.split())
    yield metadata.page.get("datePublished")
    marked = '//*[@itemprop="datePublished" or @pubdate]'
    for element in tree.xpath(f"{marked}[not({_BESIDE_ARTICLE})]")[:1]:
        yield from dates_in(element)
    if match := _IN_URL.search(url or ""):
        yield f"{match[1]}-{match[3]}-{match[4]}"
    # Elsewhere on a page, a date is today's, a comment's or another article's.
    for element in _near_headline(tree):
        if element.tag == "time" or _DATE_CLASS.search(element.get("class", "")):
            yield from dates_in(element)


def _near_headline(tree: HtmlElement) -> Iterator[HtmlElement]:
    for heading in tree.xpath("(//article//h1 | //main//h1)[1]") or tree.xpath("(//h1)[last()]"):
        after = f"following::*[position() <= {ELEMENTS_NEAR_HEADLINE}]"
        yield from heading.xpath(f"{after}[not({_BESIDE_ARTICLE})]")
        yield from heading.xpath("ancestor::article[1]//time")[:1]
