"""Find the body of the article on a page, with trafilatura."""

import warnings
from copy import deepcopy

from lxml.etree import strip_elements
from lxml.html import HtmlElement

from samestory.article import Article
from samestory.cleaning.articles import clean
from samestory.sources.pages.markup import squeezed
from samestory.sources.pages.trees import whole_tree

# Its downloader, which is not used here, warns of a missing SOCKS library on import.
with warnings.catch_warnings(action="ignore"):
    from trafilatura import bare_extraction, load_html
    from trafilatura.settings import Document

LONGEST_NOTICE = 4000
SHORTEST_BODY = 150
SHORTEST_PARAGRAPH = 100
SHORTEST_PLAIN_ARTICLE = 750
# A smaller gain is usually readers' comments.
FULLER_BY = 6


def parse(markup: str) -> HtmlElement | None:
    tree = whole_tree(markup, _load)
    if tree is not None:
        # These are most of a page's bytes, and trafilatura copies the tree several times.
        for script in tree.xpath('//script[not(@type="application/ld+json")]'):
            script.text = None
        strip_elements(tree, "style", "svg", with_tail=False)
    return tree


def _load(markup: str) -> HtmlElement | None:
    # trafilatura rejects a small page that does not say "html" at its start.
    return load_html(markup if "html" in markup[:50].lower() else f"<!DOCTYPE html>\n{markup}")


def find_body(tree: HtmlElement) -> str:
    prose = _prose_length(tree)
    text = _extract_plain_article(tree, prose) or _extract(tree, precise=True)
    # Favouring precision now and then keeps only the first part of an article.
    if (FULLER_BY - 1) * len(text) < prose:
        fuller = _extract(tree, precise=False)
        if len(fuller) > FULLER_BY * len(text):
            text = fuller
    if len(text) < LONGEST_NOTICE and (not text or _is_notice(text)):
        # If nothing lies behind it, the notice stays, for cleaning to name as the problem.
        behind = _extract(_without(tree, text), precise=True)
        if len(behind) >= SHORTEST_BODY and not _is_notice(behind):
            return behind
    return text


def _extract_plain_article(tree: HtmlElement, prose: int) -> str:
    """The body of a page whose prose is mostly its article; nothing for any other page.

    A third of trafilatura's time goes to a second extractor, which has the last word only where it
    finds twice as much as the first, or where the first finds tables and no paragraphs.
    """
    if prose < SHORTEST_PLAIN_ARTICLE:
        return ""
    found = bare_extraction(tree, fast=True, favor_precision=True, include_comments=False)
    if not isinstance(found, Document) or not found.text:
        return ""
    paragraphs, tables = (len(found.body.findall(f".//{tag}")) for tag in ("p", "table"))
    is_whole = len(found.text) >= max(SHORTEST_PLAIN_ARTICLE, prose / 2)
    return found.text if is_whole and paragraphs >= max(tables, 1) else ""


def _extract(tree: HtmlElement, precise: bool) -> str:
    found = bare_extraction(tree, favor_precision=precise, include_comments=False)
    return found.text or "" if isinstance(found, Document) else ""


def _prose_length(tree: HtmlElement) -> int:
    lengths = (len(" ".join(p.text_content().split())) for p in tree.iter("p"))
    return sum(length for length in lengths if length >= SHORTEST_PARAGRAPH)


def _is_notice(text: str) -> bool:
    return clean(Article(text=text)).problem is not None


def _without(tree: HtmlElement, notice: str) -> HtmlElement:
    """A copy without the notice, in which the headline's surroundings count as content."""
    tree, notice = deepcopy(tree), squeezed(notice)
    for element in list(tree.iter("p", "div", "li", "span", "h2", "h3")):
        text = squeezed(element.text_content())
        if len(text) > 20 and text in notice and element.getparent() is not None:
            element.drop_tree()
    for element in tree.xpath("//h1/ancestor::*[ancestor::body]"):
        element.attrib.clear()
        if element.tag in ("aside", "footer", "nav", "form", "dialog"):
            element.tag = "article"
    return tree
