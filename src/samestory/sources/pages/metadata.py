"""What a page says about itself in meta tags and JSON-LD."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from typing import Any

from lxml.html import HtmlElement

_ARTICLE_TYPE = re.compile(r"Article|Posting|Review|Report", re.IGNORECASE)
_PAGE_TYPE = re.compile(r"WebPage|VideoObject|Recipe")


class Metadata:
    def __init__(self, tree: HtmlElement) -> None:
        self._tags: dict[str, str] = {}
        for tag in tree.iter("meta"):
            content = tag.get("content", "").strip()
            for key in map(tag.get, ("property", "name", "itemprop", "http-equiv")):
                if key and content:
                    self._tags.setdefault(key.strip().lower(), content)
        self._nodes = list(_linked_data(tree))
        self.article = self._node(_ARTICLE_TYPE)
        """The page's schema.org article, or an empty dict."""
        self.page = self._node(_PAGE_TYPE)

    def tags(self, *names: str) -> list[str]:
        """The contents of those of the meta tags that the page has, in the order asked for."""
        return [as_text(self._tags[name]) for name in names if name in self._tags]

    @property
    def description(self) -> str:
        tags = self.tags("og:description", "description", "twitter:description", "dc.description")
        return tags[0] if tags else as_text(self.article.get("description"))

    @property
    def site_name(self) -> str | None:
        publisher = self.article.get("publisher")
        names = [
            *self.tags("og:site_name"),
            as_text(publisher.get("name")) if isinstance(publisher, dict) else "",
            as_text(self._node(re.compile("WebSite|NewsMediaOrganization")).get("name")),
            *self.tags("application-name", "dc.publisher"),
        ]
        return next((name for name in names if name and "://" not in name), None)

    def _node(self, kind: re.Pattern[str]) -> dict[str, Any]:
        return next((node for node in self._nodes if kind.search(str(node.get("@type")))), {})


def as_text(value: object) -> str:
    """Sites escape these values once more than they should, and put anything in JSON-LD."""
    return " ".join(unescape(value).split()) if isinstance(value, str) else ""


def _linked_data(tree: HtmlElement) -> Iterator[dict[str, Any]]:
    for script in tree.iterfind('.//script[@type="application/ld+json"]'):
        with suppress(ValueError, RecursionError):
            yield from _nodes(json.loads(script.text or "", strict=False))


def _nodes(value: object) -> Iterator[dict[str, Any]]:
    """The things that the page is about, leaving out those that it only lists or links."""
    if isinstance(value, list):
        for item in value:
            yield from _nodes(item)
    elif isinstance(value, dict):
        yield value
        yield from _nodes([value[key] for key in ("@graph", "mainEntity") if key in value])
