"""Passwords and tokens in URLs. Light to import."""

import re
from itertools import pairwise

HIDDEN = "***"
_PARTS = re.compile(r"([^/?#]*//[^/?#]*)?([^?#]*)(\??)([^#]*)")
# A password typed with a bare / ? or # shows as a port that is no number.
_LOGIN = re.compile(
    r"^(\s*\w+://)(?:(?:[^/?#]*@)?[^/?#@:\[]*:(?!\d+[/?#])[^/?#@]*[/?#].*|[^/?#]*)@", re.DOTALL
)
_SECRET_NAME = (
    r"[\w.-]*(?:token|secret|passw(?:or)?d|signature|credentials?|session_?id|sessid|api_?key"
    r"|access_?key)|(?:[\w.-]*[_.-])?(?:key|sig|auth|pass|pwd|jwt|session)"
)
_SECRET_PARAMETER = re.compile(rf"[?&;#](?:{_SECRET_NAME})=", re.IGNORECASE)
_BEFORE_SECRET = re.compile(r"(?:\w*token|secret|(?:api_?)?key|auth|private)s?", re.IGNORECASE)
# A token can go by any name, so a feed's parameters are shown only where they are known.
_PLAIN_PARAMETER = re.compile(
    r"(?:q|s|query|search|keywords?|hl|gl|ceid|lang(?:uage)?|locale|edition|mkt|feed|format|type"
    r"|output(?:type)?|view|cat(?:egory)?|section|tags?|topic|sort|channel_id|utm_\w+)=.*"
    r"|(?:\w*id|p|page|n|limit|count|from|size)=\d{1,9}|rss|atom|feed|",
    re.IGNORECASE,
)
_RANDOM = re.compile(
    r"[A-Za-z\d]{20}|(?=[A-Za-z]{0,14}\d)[A-Za-z\d]{15}|(?:[A-Za-z]\d+[A-Za-z][^/]{0,8}?){2}"
    r"|[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}|^(?=.*[a-z][A-Z].*[a-z][A-Z])[\w=~-]{12,}$"
)
_ESCAPE = re.compile(r"%[\dA-Fa-f]{2}")
_EXTENSION = re.compile(r"(?:\.(?:xml|rss|atom|json|gz|html?|php))*$")
_FEED_LIKE = re.compile(r"[/.](?:feeds?|rss\d?|atom|xml|json)(?:[/.]|$)", re.IGNORECASE)


def without_password(url: str) -> str:
    """An article's URL as it may appear in messages and outputs."""
    return _LOGIN.sub(r"\1", url)


def without_secrets_of(feed: str, link: str) -> str:
    """An item's link without its feed's password or token. A relative link inherits them, and some
    feeds write theirs into every link."""
    link = without_password(link)
    feed_site, feed_path, _, feed_query = _parts(feed)
    site, path, mark, query = _parts(link)
    fragment = link[len(site + path + mark + query) :]
    is_feed = (site, path) == (feed_site, feed_path)
    tokens = {
        parameter
        for parameter in feed_query.split("&")
        if _shown_parameter(parameter) != parameter
        and (is_feed or _SECRET_PARAMETER.match(f"&{parameter}") or _RANDOM.search(parameter))
    }
    if tokens.intersection(parameters := query.split("&")):
        query = "&".join(each for each in parameters if each not in tokens)
        mark = query and mark
    # An unnamed segment that a feed shares with its pages is mostly a blog's or an author's id.
    named = {pair for pair in pairwise(feed_path.split("/")) if pair[1] and _is_named(*pair)}
    pairs = pairwise(["", *path.split("/")])
    path = "/".join(HIDDEN if pair in named else pair[1] for pair in pairs)
    return site + (_shown_path(path) if is_feed else path) + mark + query + fragment


def safe_url(url: str) -> str:
    """A feed's URL as it may be shown or logged: no password, and nothing that may be a token."""
    site, path, mark, query = _parts(url)
    query = "&".join(map(_shown_parameter, re.split("[&;]", query)))
    return site + _shown_path(path) + mark + query


def has_secret(url: str) -> bool:
    """Whether a feed's URL holds a password, or what may be a token."""
    return HIDDEN in safe_url(url) or without_password(url) != url


def has_credentials(url: str) -> bool:
    """Whether a page's URL plainly holds a password or token. Most hold ids that look like one."""
    if without_password(url) != url or _SECRET_PARAMETER.search(url):
        return True
    return bool(_FEED_LIKE.search(url.partition("?")[0])) and has_secret(url)


def _parts(url: str) -> tuple[str, ...]:
    parts = _PARTS.match(without_password(url))
    assert parts  # every part is optional
    return parts.groups("")


def _shown_path(path: str) -> str:
    segments = path.split("/")
    return "/".join(map(_shown_segment, ["", *segments], segments))


def _is_named(before: str, segment: str) -> bool:
    return bool(_BEFORE_SECRET.fullmatch(before) or _SECRET_PARAMETER.search(f";{segment}"))


def _shown_segment(before: str, segment: str) -> str:
    stem = _EXTENSION.sub("", segment)
    if stem and (_is_named(before, stem) or _RANDOM.search(_ESCAPE.sub("-", stem))):
        return HIDDEN + segment[len(stem) :]
    return segment


def _shown_parameter(parameter: str) -> str:
    # Even a known parameter may carry another feed's URL, with its token.
    is_suspect = _SECRET_PARAMETER.match(f"&{parameter}") or re.search("(?i)://|%3A%2F", parameter)
    if _PLAIN_PARAMETER.fullmatch(parameter) and not is_suspect:
        return parameter
    name, _, value = parameter.partition("=")
    return f"{name}={HIDDEN}" if value.strip("=") else HIDDEN
