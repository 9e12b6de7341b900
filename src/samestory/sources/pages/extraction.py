"""Turn a page's bytes into an article."""

from dataclasses import dataclass

from lxml.html import HtmlElement

from samestory.article import Article
from samestory.cleaning.notices import is_headline
from samestory.sources.pages.body import find_body, parse
from samestory.sources.pages.headline import find_headline
from samestory.sources.pages.markup import decode, line_of, text_of
from samestory.sources.pages.metadata import Metadata
from samestory.sources.pages.published import dates_in, find_date, first_date
from samestory.sources.pages.rules import SiteRules, rule_for
from samestory.sources.pages.teasers import (
    headline_links,
    is_section_page,
    without_links,
    without_teasers,
)
from samestory.sources.pages.trees import PastLimitError
from samestory.sources.web.options import MAX_PAGE_BYTES, OBTAINED, TOO_LARGE

SECTION_PAGE = "a section page of teasers, not an article"
NO_TEXT = "the page holds no text"


@dataclass(frozen=True, slots=True)
class Page:
    """A page that is yet to be extracted. Its article takes over `id`, `origin` and `problem`."""

    html: bytes
    url: str | None = None
    content_type: str | None = None
    id: str | int = ""
    origin: str = ""
    problem: str | None = None


def extract_page(
    html: bytes,
    url: str | None = None,
    content_type: str | None = None,
    rules: SiteRules | None = None,
) -> Article:
    """The article on a page, not yet cleaned; it has a `problem` if there is none."""
    if len(html) > MAX_PAGE_BYTES:
        return Article(url=url, problem=TOO_LARGE)
    markup = decode(html, content_type)
    try:
        if markup is None or markup.startswith("%PDF") or (tree := parse(markup)) is None:
            return Article(url=url, problem="not an HTML page")
    except PastLimitError as error:
        return Article(url=url, problem=f"the page is {error}")
    article = _article(tree, url, rules or {})
    if article.title and not (article.text or article.description or is_headline(article.title)):
        # A page that scripts fill in has only its site's name.
        article.problem = article.problem or NO_TEXT
    return article


def _article(tree: HtmlElement, url: str | None, rules: SiteRules) -> Article:
    metadata = Metadata(tree)
    own_urls = [*tree.xpath('head/link[@rel="canonical"]/@href'), *metadata.tags("og:url")]
    url = url or next((str(u) for u in own_urls if u.startswith(("http://", "https://"))), None)

    rule = rule_for(url, rules)
    title = next(filter(None, map(line_of, _select(tree, rule.title))), "")
    text = "\n".join(filter(None, map(text_of, _select(tree, rule.body))))
    shown = _select(tree, rule.date)[:1]
    ruled = first_date(value for e in shown for value in (*dates_in(e), line_of(e)))
    headline = title or find_headline(tree, metadata)
    published, date_only = ruled if ruled.moment else find_date(tree, metadata, url, headline)

    article = Article(
        title=headline,
        description=metadata.description,
        text=text or find_body(tree),
        lang=tree.get("lang") or None,
        published=published,
        date_only=date_only,
        url=url,
        source=metadata.site_name,
        extra={OBTAINED: "site rule"} if title or text or ruled.moment else {},
    )
    if text:
        return article
    declared = metadata.article.get("datePublished") or metadata.tags("article:published_time")
    links = headline_links(tree)
    if not declared and is_section_page(links, headline, article.text, url):
        return Article(title=article.title, url=url, source=article.source, problem=SECTION_PAGE)
    article.text = without_links(tree, headline, without_teasers(links, headline, article.text))
    return article


def _select(tree: HtmlElement, selector: str | None) -> list[HtmlElement]:
    """The matches, without those that lie inside another."""
    matches = tree.cssselect(selector) if selector else []
    matched = set(matches)
    return [element for element in matches if matched.isdisjoint(element.iterancestors())]
