"""Find when an article was published. No date is better than a guessed one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from samestory.sources.pages.markup import line_of, squeezed, text_of
from samestory.sources.pages.metadata import Metadata
from samestory.sources.tables.dates import DateColumn

_TAGS = """article:published_time og:article:published_time og:published_time datepublished
article:published published_time publishdate publish-date publish_date pubdate publication_date
parsely-pub-date sailthru.date cxenseparse:recs:publishtime citation_publication_date
dc.date.issued dcterms.issued dcterms.created originalpublicationdate dc.date date"""
_IN_URL = re.compile(r"(?<=[/_-])((?:19|20)\d\d)([/-]?)([01]\d)\2([0-3]\d)(?=[/_.-])")
_IN_TEXT = re.compile(
    r"(?<!\d)(?:\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}"
    r"|\d\d?(?:\.|st|nd|rd|th|er|º)?(?: de| of)? [^\s\d.,:/|]{3,12}\.?(?:,| del?)? \d{4}"
    r"|[A-Z][a-z]{2,8}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})(?!\d)"
)
# A time of day without its zone could be hours off, so only the day is taken then.
_ZONED_CLOCK = re.compile(
    r"[T, ]+(?:at )?(\d\d?:\d\d(?::\d\d)? ?(?:(?:GMT|UTC|Z)(?![-+\w])|[-+]\d\d:?00))"
)
_BYLINE_PARTS = re.compile(r"[|·•,:：/–—()]| - ")
_BY = re.compile(r"(?:by|von|par|por|door|di|av|af|od) ", re.IGNORECASE)
_NO_BYLINE = "self::h2 | self::aside | self::nav | self::footer | self::figure | self::blockquote"
_WORD = re.compile(r"[\u2e80-\ud7ff]{1,3}|[^\s\d\u2e80-\ud7ff]{2,}")
_NEEDLESS_Z = re.compile(r"(?:(?<=[-+]\d{4})|(?<=[-+]\d\d:\d\d))Z$")
_TAG = re.compile(r"</?\w+>")
_BESIDE_ARTICLE = "ancestor::aside or ancestor::nav or ancestor::footer[not(ancestor::article)]"
_DATE_CLASS = re.compile(r"date|time|publi|posted|byline", re.IGNORECASE)
LONGEST_BYLINE = 120
ELEMENTS_NEAR_HEADLINE = 40
LINES_NEAR_HEADLINE = 6


class Published(NamedTuple):
    moment: datetime | None = None
    date_only: bool = False


def find_date(tree: HtmlElement, metadata: Metadata, url: str | None, title: str) -> Published:
    return first_date(_candidates(tree, metadata, url, title))


def first_date(values: Iterable[object]) -> Published:
    """The first value that is a whole, unambiguous date, and no placeholder."""
    for value in values:
        if isinstance(value, str) and value.strip():
            with suppress(ValueError):
                when = DateColumn().read_as_given(_NEEDLESS_Z.sub("", _TAG.sub("", value).strip()))
                moment = when if isinstance(when, datetime) else datetime.combine(when, time(), UTC)
                if moment.timestamp() // 86_400 not in (-1, 0) and (
                    moment < datetime.now(UTC) + timedelta(days=366)
                ):
                    return Published(moment, date_only=moment is not when)
    return Published()


def dates_in(element: HtmlElement) -> Iterator[object]:
    """The readings of an element that shows a date, best first."""
    yield element.get("datetime") or element.get("content")
    yield from _dates_in_line(line_of(element))


def _dates_in_line(line: str) -> Iterator[str]:
    if len(line) <= LONGEST_BYLINE and (match := _IN_TEXT.search(line)):
        day = re.sub(r" ?[年년月월] ?", "-", match[0])
        if clock := _ZONED_CLOCK.match(line, match.end()):
            yield f"{day} {clock[1]}"
        yield day


def _candidates(
    tree: HtmlElement, metadata: Metadata, url: str | None, title: str
) -> Iterator[object]:
    yield metadata.article.get("datePublished")
    yield from metadata.tags(*_TAGS.split())
    yield metadata.page.get("datePublished")
    marked = '//*[@itemprop="datePublished" or @pubdate]'
    for element in tree.xpath(f"{marked}[not({_BESIDE_ARTICLE})]")[:1]:
        yield from dates_in(element)
    if match := _IN_URL.search(url or ""):
        yield f"{match[1]}-{match[3]}-{match[4]}"
    # Elsewhere on a page, a date is today's, a comment's or another article's.
    for heading in _heading(tree, title):
        after = f"following::*[position() <= {ELEMENTS_NEAR_HEADLINE}][not({_BESIDE_ARTICLE})]"
        for element in heading.xpath(after) + heading.xpath("ancestor::article[1]//time")[:1]:
            if element.tag == "time" or _DATE_CLASS.search(element.get("class", "")):
                yield from dates_in(element)
        for line in islice(_lines_under(heading), LINES_NEAR_HEADLINE):
            if _is_dateline(line):
                yield from _dates_in_line(line)


def _heading(tree: HtmlElement, title: str) -> list[HtmlElement]:
    title = squeezed(title)
    headings = islice(tree.iter("h1", "h2", "h3"), 100)
    same = [heading for heading in headings if squeezed(heading.text_content()) == title]
    first = tree.xpath("(//article//h1 | //main//h1)[1]") or tree.xpath("(//h1)[last()]")
    return list(dict.fromkeys(first + same[-1:]))


def _lines_under(heading: HtmlElement) -> Iterator[str]:
    """The lines between the headline and the body. One long line may be a standfirst."""
    paragraphs = 0
    for outer in (heading, *islice(heading.iterancestors(), 3)):
        texts = [outer.tail or ""]
        for element in islice(outer.itersiblings("*"), LINES_NEAR_HEADLINE):
            if not element.xpath(_NO_BYLINE):
                texts += text_of(element).splitlines()
            texts.append(element.tail or "")
        for line in filter(None, (" ".join(text.split()) for text in texts)):
            paragraphs += len(line) > LONGEST_BYLINE
            if paragraphs > 1:
                return
            yield line


def _is_dateline(line: str) -> bool:
    """Whether a line's date stands alone or in a byline, rather than in a sentence."""
    if len(line) > LONGEST_BYLINE or not (match := _IN_TEXT.search(line)):
        return False
    before = _BYLINE_PARTS.split(line[: match.start()])[-1].strip()
    after = _BYLINE_PARTS.split(line[match.end() :])[0]
    is_labelled = len(_WORD.findall(before)) <= 2 or bool(_BY.match(before))
    is_sentence = len(_WORD.findall(line)) > 4 and line.endswith((".", "。")) and "m." not in after
    return is_labelled and len(_WORD.findall(after)) <= 3 and not is_sentence
