"""Passwords and tokens in URLs. Light to import."""

import re

HIDDEN = "***"
_PARTS = re.compile(r"([^/?#]*//[^/?#]*)?([^?#]*)(\??)([^#]*)")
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
    return re.sub(r"^(\s*\w+://)[^/?#]*@", r"\1", url)


def safe_url(url: str) -> str:
    """A feed's URL as it may be shown or logged: no password, and nothing that may be a token."""
    parts = _PARTS.match(without_password(url))
    assert parts  # every part is optional
    site, path, mark, query = parts.groups("")
    segments = path.split("/")
    path = "/".join(map(_shown_segment, ["", *segments], segments))
    return site + path + mark + "&".join(map(_shown_parameter, re.split("[&;]", query)))


def has_secret(url: str) -> bool:
    """Whether a feed's URL holds a password, or what may be a token."""
    return HIDDEN in safe_url(url) or without_password(url) != url


def has_credentials(url: str) -> bool:
    """Whether a page's URL plainly holds a password or token. Most hold ids that look like one."""
    if without_password(url) != url or _SECRET_PARAMETER.search(url):
        return True
    return bool(_FEED_LIKE.search(url.partition("?")[0])) and has_secret(url)


def _shown_segment(before: str, segment: str) -> str:
    stem = _EXTENSION.sub("", segment)
    is_named = _BEFORE_SECRET.fullmatch(before) or _SECRET_PARAMETER.search(f";{stem}")
    if stem and (is_named or _RANDOM.search(_ESCAPE.sub("-", stem))):
        return HIDDEN + segment[len(stem) :]
    return segment


def _shown_parameter(parameter: str) -> str:
    # Even a known parameter may carry another feed's URL, with its token.
    is_suspect = _SECRET_PARAMETER.match(f"&{parameter}") or re.search("(?i)://|%3A%2F", parameter)
    if _PLAIN_PARAMETER.fullmatch(parameter) and not is_suspect:
        return parameter
    name, _, value = parameter.partition("=")
    return f"{name}={HIDDEN}" if value.strip("=") else HIDDEN
