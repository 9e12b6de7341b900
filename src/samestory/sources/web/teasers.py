"""Recognise a section page: its text belongs to links to other articles."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from lxml.html import HtmlElement

from samestory.sources.web.markup import squeezed

FEWEST_TEASERS = 3
SHORTEST_HEADLINE_BYTES = 18
LONGEST_TEASER = 700
MOST_OWN_TEXT = 400
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")


def is_section_page(tree: HtmlElement, title: str, body: str) -> bool:
    """Whether the extracted body is teasers, with at most a short introduction."""
    teasers = list(_teasers(tree, squeezed(title)))
    if len(teasers) < FEWEST_TEASERS:
        return False
    teased = "".join(teasers)
    lines = [squeezed(line) for line in body.splitlines()]
    own = sum(len(line) for line in lines if line not in teased and line != squeezed(title))
    return own <= min(MOST_OWN_TEXT, sum(map(len, lines)) / 3)


def _teasers(tree: HtmlElement, title: str) -> Iterator[str]:
    """The text around each linked headline, as far as it belongs to that link alone."""
    links = {link.get("href"): link for link in tree.iterfind(".//a[@href]") if _is_headline(link)}
    targets: dict[HtmlElement, int] = defaultdict(int)
    for link in links.values():
        for element in (link, *link.iterancestors()):
            targets[element] += 1
    for link in links.values():
        # Blogs link an article's own headline.
        if squeezed(link.text_content()) in title:
            continue
        *_, box = link, *takewhile(lambda parent: targets[parent] == 1, link.iterancestors())
        rest = takewhile(lambda sibling: not targets[sibling], box.itersiblings())
        text = squeezed("".join(e.text_content() + (e.tail or "") for e in (box, *rest)))
        yield text if len(text) <= LONGEST_TEASER else squeezed(link.text_content())


def _is_headline(link: HtmlElement) -> bool:
    # In bytes, a headline is about as long in Chinese as in English.
    text = link.text_content().strip()
    if len(text.encode()) < SHORTEST_HEADLINE_BYTES or link.get("href", "").startswith("#"):
        return False
    if any(True for _ in link.iterancestors("nav", "footer")):
        return False
    if any(True for _ in (*link.iterancestors(*_HEADINGS), *link.iter(*_HEADINGS))):
        return True
    # Outside a heading it has to be longer, and must not stand within a sentence.
    before = link.xpath("string(preceding-sibling::text())")
    return len(text.encode()) >= 2 * SHORTEST_HEADLINE_BYTES and not before.strip()
