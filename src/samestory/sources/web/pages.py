"""Turn a page's bytes into an article."""

from dataclasses import dataclass

import trafilatura

from samestory.article import Article
from samestory.sources.web.rules import SiteRules

SECTION_PAGE = "a section page of teasers, not an article"


@dataclass(frozen=True, slots=True)
class Page:
    """A page that is yet to be extracted. Its article takes over `id` and `origin`."""

    html: bytes
    url: str | None = None
    content_type: str | None = None
    id: str | int = ""
    origin: str = ""


def extract_page(
    html: bytes,
    url: str | None = None,
    content_type: str | None = None,
    rules: SiteRules | None = None,
) -> Article:
    """The article on a page, not yet cleaned; it has a `problem` if there is none."""
    found = trafilatura.extract_with_metadata(html, url=url, favor_precision=True)
    if found is None:
        return Article(url=url, problem="the page holds no article")
    return Article(title=found.title or "", text=found.raw_text or "", url=url)
