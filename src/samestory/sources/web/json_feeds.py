"""Read a JSON Feed (jsonfeed.org), version 1 or 1.1."""

import json
from typing import Any

from samestory.article import Article
from samestory.errors import InputError
from samestory.sources.identity import is_url
from samestory.sources.pages.markup import strip_markup
from samestory.sources.pages.published import first_date
from samestory.sources.pages.trees import PastLimitError
from samestory.sources.web.feed_kinds import FeedContent
from samestory.sources.web.item_links import absolute


def parse_json_feed(text: str, url: str | None, name: str) -> FeedContent:
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: the feed is damaged or cut short ({error}).") from error
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise InputError(f"{name}: the feed has no list of items.")
    base = url or _first(feed, "home_page_url", "feed_url")
    items = []
    for number, item in enumerate(feed["items"], 1):
        origin = f"{name}, item {number}"
        try:
            items.append(_article(item, base, _first(feed, "language"), origin))
        except PastLimitError as error:
            items.append(Article(origin=origin, problem=f"the item is {error}"))
    return FeedContent(_first(feed, "title"), items)


def _article(item: Any, base: str, lang: str, origin: str) -> Article:
    if not isinstance(item, dict):
        return Article(origin=origin, problem="the item is no JSON object")
    text = max(_first(item, "content_text"), strip_markup(_first(item, "content_html")), key=len)
    summary, item_id = _first(item, "summary"), _first(item, "id")
    link = _first(item, "url", "external_url") or (item_id if is_url(item_id) else "")
    published, date_only = first_date(map(item.get, ("date_published", "date_modified")))
    return Article(
        title=" ".join(_first(item, "title").split()),
        description="" if summary == text else summary,
        text=text,
        lang=_first(item, "language") or lang or None,
        published=published,
        date_only=date_only,
        url=absolute(link, base),
        origin=origin,
    )


def _first(fields: dict[str, Any], *keys: str) -> str:
    values = (value.strip() for value in map(fields.get, keys) if isinstance(value, str))
    # JSON can spell half a surrogate pair, which nothing can store.
    return next(filter(None, values), "").encode(errors="replace").decode()
