"""The templates, and the ways in which they write values."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

from babel import Locale
from babel.dates import format_timedelta
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from samestory.article import Article
from samestory.monitor.messages import outlet_of
from samestory.plurals import counted
from samestory.sources.identity import is_url
from samestory.sources.web.secrets import without_password
from samestory.stories.headlines import headline_of
from samestory.web.access import feed_address
from samestory.web.timeline import bars

STATIC = Path(__file__).with_name("static")


def render(template: str, **values: Any) -> bytes:
    # Half an emoji, left by an export that cut a text, cannot be written as UTF-8.
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace")


@lru_cache(maxsize=1024)
def _language_name(code: str | None) -> str:
    return str(Locale("en").languages.get(code, code)) if code else "Unknown"


def _moment(time: datetime) -> str:
    """A bare date is read as midnight, which is then no time of day worth showing."""
    time = time.astimezone(UTC)
    clock = f", {time:%H:%M}" if time.hour or time.minute else ""
    return f"{time.day} {time:%b} {time.year}{clock}"


def _duration(span: timedelta, length: Literal["long", "short"] = "long") -> str:
    return format_timedelta(span, "minute", threshold=1.5, format=length, locale="en")


def _web_link(url: str | None) -> str | None:
    return without_password(url) if url and is_url(url) else None


def paragraphs(article: Article, most_characters: int | None = None) -> list[str]:
    """The description comes first, unless the text repeats it."""
    lead = "" if article.description[:60] in article.text else article.description
    return list(filter(str.strip, f"{lead}\n{article.text}"[:most_characters].split("\n")))


def address(path: str, query: Mapping[str, Any] | None = None, **changes: Any) -> str:
    """A link within the app. Empty parameters are left out."""
    given = {name: v for name, v in {**(query or {}), **changes}.items() if v not in (None, "", [])}
    return f"{path}?{urlencode(given, doseq=True, errors='replace')}" if given else path


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals["address"] = address
_TEMPLATES.globals["feed_address"] = feed_address
_TEMPLATES.filters |= {
    "bars": bars,
    "counted": counted,
    "duration": _duration,
    "headline": headline_of,
    "language": _language_name,
    "moment": _moment,
    "number": "{:,}".format,
    "outlet": outlet_of,
    "paragraphs": paragraphs,
    "web_link": _web_link,
    "zip": zip,
}
