"""Text that belongs to links to other articles. A section page holds little else."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from lxml.etree import XPath
from lxml.html import HtmlElement

from samestory.sources.pages.markup import squeezed

FEWEST_TEASERS = 3
SHORTEST_HEADLINE_BYTES = 18
LONGEST_TEASER = 700
LONGEST_LINK = 200
LONGEST_INTRODUCTION = 400
SHORTEST_BRIEF = 120
_SITE = re.compile(r"(?:https?:)?//(?:[\w-]+\.)*?([\w-]+\.\w+)(?![\w.-])")
_TEXT_BEFORE = XPath("normalize-space(preceding-sibling::text()[1])")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")


def is_section_page(tree: HtmlElement, title: str, body: str, url: str | None) -> bool:
    """Whether the extracted body is teasers, with at most a short introduction."""
    teasers = list(_teasers(_headline_links(tree, url), squeezed(title)))
    if len(teasers) < FEWEST_TEASERS:
        return False
    teased = "".join(teasers)
    lines = [squeezed(line) for line in body.splitlines()]
    own = sum(len(line) for line in lines if line not in teased and line != squeezed(title))
    # A section's name is a few words. Under a real headline, a short text is a news brief.
    introduction = LONGEST_INTRODUCTION if len(title.split()) < 5 else SHORTEST_BRIEF
    return own <= min(introduction, sum(map(len, lines)) / 3)


def without_links(tree: HtmlElement, title: str, body: str) -> str:
    """The body without the lines that are only a link: other stories' headlines, tags, buttons."""
    lines = body.splitlines()
    if all(len(line) > LONGEST_LINK for line in lines):
        return "\n".join(lines)
    links = tree.xpath('//a[@href and not(starts-with(@href, "#"))]')
    texts = set(map(squeezed, {link.text_content() for link in links})) - {"", squeezed(title)}
    return "\n".join(t for t in lines if len(t) > LONGEST_LINK or squeezed(t) not in texts)


def _headline_links(tree: HtmlElement, url: str | None) -> list[HtmlElement]:
    """One link for each page of this site. A round-up of other sites' news is an article."""
    links = {link.get("href", ""): link for link in tree.iterfind(".//a") if _is_headline(link)}
    hosts = Counter(map(_site, links))
    own = _site(url) if url else max(hosts, key=hosts.__getitem__, default="")
    return [link for href, link in links.items() if _site(href) in ("", own)]


def _site(url: str) -> str:
    match = _SITE.match(url)
    return match[1].lower() if match else ""


def _teasers(links: list[HtmlElement], title: str) -> Iterator[str]:
    """The text around each linked headline, as far as it belongs to that link alone."""
    targets = Counter(element for link in links for element in (link, *link.iterancestors()))
    for link in links:
        headline = squeezed(link.text_content())
        # Blogs link an article's own headline.
        if headline[:SHORTEST_HEADLINE_BYTES] in title:
            continue
        *_, box = link, *takewhile(lambda parent: targets[parent] == 1, link.iterancestors())
        rest = takewhile(lambda sibling: not targets[sibling], box.itersiblings())
        text = squeezed("".join(e.text_content() + (e.tail or "") for e in (box, *rest)))
        yield text if len(text) <= LONGEST_TEASER else headline


def _is_headline(link: HtmlElement) -> bool:
    # In bytes, a headline is about as long in Chinese as in English.
    text = link.text_content().strip()
    if len(text.encode()) < SHORTEST_HEADLINE_BYTES or link.get("href", "#").startswith("#"):
        return False
    if list(link.iterancestors("nav", "footer")):
        return False
    if [*link.iterancestors(*_HEADINGS), *link.iter(*_HEADINGS)]:
        return True
    # Outside a heading it has to be longer, and must not stand within a sentence.
    return len(text.encode()) >= 2 * SHORTEST_HEADLINE_BYTES and not _TEXT_BEFORE(link)
