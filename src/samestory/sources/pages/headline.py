"""Choose the headline among the titles that a page offers."""

import re
from difflib import SequenceMatcher
from itertools import islice

from lxml.html import HtmlElement

from samestory.sources.pages.markup import line_of, squeezed
from samestory.sources.pages.metadata import Metadata, as_text

_SEPARATOR = re.compile(r"\s*[|｜]\s*|\s[-–—»•·:/]+\s|(?<=[^\x00-\u2e7f])[_：-]")
LONGEST_HEADLINE = 300
# Sites cut the declared headline to fit the 110 characters that search engines once took.
CUT_HEADLINE = 100


def find_headline(tree: HtmlElement, metadata: Metadata) -> str:
    """The headline declared for search engines or for sharing, else the h1, else the tab's."""
    site = squeezed(metadata.site_name or "")

    def usable(titles: list[str]) -> list[str]:
        return [t for t in titles if len(t) <= LONGEST_HEADLINE and squeezed(t) not in ("", site)]

    declared = usable([as_text(metadata.article.get("headline"))])
    tab = as_text(tree.findtext("head/title"))
    shared = usable(metadata.tags("og:title", "twitter:title", "dc.title", "title"))
    named = shared + usable([tab])
    shown = usable([line_of(heading) for heading in islice(tree.iter("h1"), 10)])
    # An h1 may be a logo and a meta tag a slogan, so one kind has to vouch for the other.
    vouched = [title for title in shared if any(_alike(heading, title) for heading in shown)]
    vouched += [heading for heading in shown if any(_alike(heading, title) for title in named)]
    # Some sites give every page the same short title.
    if named == [tab]:
        vouched += [heading for heading in shown if len(heading) > len(tab)]
    title = next(iter(declared + vouched + named + shown), tab)
    if declared and len(title) >= CUT_HEADLINE:
        title = next((h for h in shown if squeezed(h).startswith(squeezed(title))), title)
    lesser = usable([line_of(heading) for heading in islice(tree.iter("h2", "h3"), 20)])
    headings = {squeezed(heading) for heading in shown + lesser}
    if not declared and title not in shown and squeezed(_main_part(title)) in headings:
        return _main_part(title)
    return _without_trimmings(title, headings)


def _main_part(title: str) -> str:
    return max(_SEPARATOR.split(title), key=len)


def _alike(heading: str, title: str) -> bool:
    """Whether the heading shares most of the title's longest part."""
    heading, part = squeezed(heading), squeezed(_main_part(title))
    if heading == part:
        return True
    matcher = SequenceMatcher(None, heading, part, autojunk=False)
    return matcher.quick_ratio() > 0.6 and matcher.ratio() > 0.6


def _without_trimmings(title: str, headings: set[str]) -> str:
    """Of "Headline | Section | Outlet", the part that the page shows as a heading."""
    if squeezed(title) in headings:
        return title
    for separator in reversed(list(_SEPARATOR.finditer(title))):
        start = title[: separator.start()]
        if squeezed(start) in headings and 3 * len(start) > len(title):
            return start
    return title
