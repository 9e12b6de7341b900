"""From the link in a feed to the article's own address. Light to import."""

import re
from urllib.parse import unquote, urljoin

from samestory.sources.identity import is_url

_REDIRECT = re.compile(
    r"https?://(?:(?:www\.|news\.)?google(?:\.\w{2,3}){1,2}/(?:news/)?url"
    r"|(?:www\.)?bing\.com/news/apiclick\.aspx)\?(?:[^#]*?&)??(?:url|q)=(https?(?::|%3A)[^&#]+)",
    re.IGNORECASE,
)


def absolute(link: str, base: str | None) -> str | None:
    if not link:
        return None
    try:
        return urljoin(base or "", link)
    except ValueError:
        return link


def redirect_target(url: str) -> str | None:
    """Where a link of Google Alerts or Bing News leads. None for any other link."""
    match = _REDIRECT.match(url)
    return target if match and is_url(target := unquote(match[1])) else None
