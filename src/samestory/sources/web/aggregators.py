"""Take an aggregator's wrapping off a feed item, so that it reads as the outlet's own."""

import re
from dataclasses import replace

from samestory.article import Article
from samestory.sources.identity import site_of
from samestory.sources.web.item_links import redirect_target

_OUTLET_SUFFIX = re.compile(r"(.{15,}) [-–] (.{2,50})")
_CUT = re.compile(r"\s*(?:\.\.\.|…)$")


def unwrapped(item: Article) -> Article:
    site = site_of(item.url or "") or ""
    if site == "news.google.com":
        # Its description repeats the headline, or lists the headlines of other outlets.
        item = replace(item, description="", text="")
        if item.source:
            item.title = item.title.removesuffix(f" - {item.source}")
    if target := redirect_target(item.url or ""):
        # What stands as the content is a search result's snippet.
        snippet = _CUT.sub("", item.description or item.text)
        item = replace(item, url=target, description=snippet, text="")
        if "google." in site:
            item.title = _without_outlet(item.title)
    return item


def _without_outlet(title: str) -> str:
    """Google ends a title with the outlet, unless it is too long. "- minister says" is none."""
    match = _OUTLET_SUFFIX.fullmatch(title)
    if not match or len(match[2].split()) > 6 or _CUT.search(title):
        return title
    return title if match[2].islower() and "." not in match[2] else match[1]
