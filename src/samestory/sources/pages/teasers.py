"""Text that belongs to links to other articles. A section page holds little else."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from lxml.etree import XPath
from lxml.html import HtmlElement

from samestory.sources.pages.markup import squeezed

FEWEST_TEASERS = 3
SHORTEST_HEADLINE_BYTES = 18
LONGEST_TEASER = 700
LONGEST_LINK = 200
LONGEST_INTRODUCTION = 400
SHORTEST_BRIEF = 120
LONGEST_BLURB = 350
LONGEST_LABEL_BYTES = 60
LAST_LINES = 200
_SITE = re.compile(r"(?:https?:)?//(?:[\w-]+\.)*?([\w-]+\.\w+)(?![\w.-])")
_TEXT_BEFORE = XPath("normalize-space(preceding-sibling::text()[1])")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")


class _Teaser(NamedTuple):
    text: str
    """Its headline and blurb, squeezed."""
    headline: str
    is_card: bool
    """Whether an element of its own holds both."""


def is_section_page(links: list[HtmlElement], title: str, body: str, url: str | None) -> bool:
    """Whether the extracted body is teasers, with at most a short introduction."""
    teasers = list(_teasers(_within_site(links, url), squeezed(title)))
    if len(teasers) < FEWEST_TEASERS:
        return False
    teased = "".join(teaser.text for teaser in teasers)
    lines = [squeezed(line) for line in body.splitlines()]
    own = sum(len(line) for line in lines if line not in teased and line != squeezed(title))
    # A section's name is a few words. Under a real headline, a short text is a news brief.
    introduction = LONGEST_INTRODUCTION if len(title.split()) < 5 else SHORTEST_BRIEF
    return own <= min(introduction, sum(map(len, lines)) / 3)


def without_teasers(links: list[HtmlElement], title: str, body: str) -> str:
    """The body without the teasers for other articles at its end, and their label."""
    teasers = [
        teaser
        for teaser in _teasers(links, squeezed(title))
        if len(teaser.text) - len(teaser.headline) <= LONGEST_BLURB
    ]
    lines, found = body.splitlines(), set[_Teaser]()
    end = len(lines)
    for index in reversed(range(end)[-LAST_LINES:]):
        line = squeezed(lines[index])
        teaser = next((teaser for teaser in teasers if line in teaser.text), None)
        if teaser is None and not _is_label(lines[index]):
            break
        if teaser and len(line.encode()) >= SHORTEST_HEADLINE_BYTES:
            found.add(teaser)
            end = index
    has_label = end > 0 and _is_label(lines[end - 1])
    # Links that stand between an article's own paragraphs come with neither cards nor a label.
    signs = has_label + all(teaser.is_card for teaser in found) + (len(found) > 1)
    kept = "\n".join(lines[: end - has_label])
    return kept if found and signs >= 2 and len(kept.encode()) >= 2 * SHORTEST_BRIEF else body


def _is_label(line: str) -> bool:
    return len(line.encode()) <= LONGEST_LABEL_BYTES and not line.endswith(tuple('.。।۔"”»」'))


def without_links(tree: HtmlElement, title: str, body: str) -> str:
    """The body without the lines that are only a link: other stories' headlines, tags, buttons."""
    lines = body.splitlines()
    if all(len(line) > LONGEST_LINK for line in lines):
        return "\n".join(lines)
    links = tree.xpath('//a[@href and not(starts-with(@href, "#"))]')
    texts = set(map(squeezed, {link.text_content() for link in links})) - {"", squeezed(title)}
    return "\n".join(t for t in lines if len(t) > LONGEST_LINK or squeezed(t) not in texts)


def headline_links(tree: HtmlElement) -> list[HtmlElement]:
    """One link for each page whose headline this one shows."""
    links = {link.get("href"): link for link in tree.iterfind(".//a") if _is_headline(link)}
    return list(links.values())


def _within_site(links: list[HtmlElement], url: str | None) -> list[HtmlElement]:
    """A round-up of other sites' news is an article."""
    sites = [_site(link.get("href", "")) for link in links]
    own = _site(url) if url else max(sites, key=Counter(sites).__getitem__, default="")
    return [link for link, site in zip(links, sites, strict=True) if site in ("", own)]


def _site(url: str) -> str:
    match = _SITE.match(url)
    return match[1].lower() if match else ""


def _teasers(links: list[HtmlElement], title: str) -> Iterator[_Teaser]:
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
        has_blurb = len(squeezed(box.text_content())) > len(headline) + SHORTEST_HEADLINE_BYTES
        # A paragraph of the article may start with a link too.
        is_card = has_blurb and not (link.tail or "").strip()
        yield _Teaser(text if len(text) <= LONGEST_TEASER else headline, headline, is_card)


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
