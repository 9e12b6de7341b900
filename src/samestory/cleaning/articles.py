"""Clean one article, knowing nothing of any other."""

from samestory.article import Article
from samestory.cleaning.bodies import trim_body
from samestory.cleaning.characters import repair, repair_line
from samestory.cleaning.cues import size
from samestory.cleaning.notices import is_headline, stock_title_problem
from samestory.cleaning.sections import is_tag_page, is_teaser_list
from samestory.cleaning.titles import (
    first_sentence,
    is_outlet,
    is_section,
    trim_title,
)

_WITHDRAWN = ("[Removed]", "[removed]", "[deleted]")
_SECTION_PAGE = "a section page that lists other articles, not an article"
_TAG_PAGE = "a tag, topic or search page, not an article"
_SHORT_TITLE = 60
_SHORT_TEXT = 200


def clean(article: Article) -> Article:
    """A cleaned copy of the article, with `problem` set where there is no article."""
    title, description, text = (
        repair_line(article.title),
        article.description and repair(article.description),
        article.text and repair(article.text),
    )
    problem = article.problem
    if not problem:
        title, description, text, problem = _trim(
            title, description, text, article.source, article.url
        )
    return Article(
        id=article.id,
        title=title,
        description=description,
        text=text,
        lang=article.lang,
        published=article.published,
        url=article.url,
        source=article.source,
        problem=problem,
        extra=article.extra,
        origin=article.origin,
        date_only=article.date_only,
        row=article.row,
    )


def _trim(
    title: str, description: str, text: str, source: str | None, url: str | None
) -> tuple[str, str, str, str | None]:
    title = trim_title(title, source, url)
    if title in _WITHDRAWN or (not title and text in _WITHDRAWN):
        return title, description, text, "withdrawn by its publisher"
    # Under such a title there may be a live report, but a description is the site's own.
    if is_tag_page(title) and (size(text) < _SHORT_TEXT or is_teaser_list(text, True)):
        return title, description, text, _TAG_PAGE
    short = 0 < len(title) < _SHORT_TITLE
    outlet = short and is_outlet(title, source, url)
    generic = outlet or (short and is_section(title))
    blocked = None
    if description:
        description, blocked = trim_body(description, title)
    if text:
        if len(title) < _SHORT_TITLE and is_teaser_list(text, generic):
            return title, description, text, _SECTION_PAGE
        # A description that the page itself shows is its lead, whatever else is on it.
        has_lead = bool(description) and description[:_SHORT_TITLE] in text
        text, blocked = trim_body(text, title)
        blocked = None if has_lead else blocked
        if description in _WITHDRAWN or text in _WITHDRAWN:
            description, text = ("" if part in _WITHDRAWN else part for part in (description, text))

    # Under a block page with no headline, a description is the site's own and no lead.
    if blocked and not text and (generic or not is_headline(title)):
        return title, description, text, blocked
    if short and len(text) < 200 and (blocked := stock_title_problem(title)):
        return title, description, text, blocked
    if not (text or description):
        if generic:
            return title, "", "", "only the name of a site or section, not an article"
        if not any(map(str.isalnum, title)):
            lacking = (
                "no words in the title, and no text" if title else "no title, description or text"
            )
            return title, "", "", f"nothing to read: {lacking}"
    elif outlet:
        stand_in = trim_title(first_sentence(description or text), source, url)
        if not is_outlet(stand_in, source, url):
            return _trim(stand_in, description, text, source, url)
    return title, description, text, None
